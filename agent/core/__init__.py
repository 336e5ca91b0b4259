"""What every feature builds on: the agent, the learner, the scorer, jobs and feedback."""
