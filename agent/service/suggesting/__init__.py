"""Where the agent takes the initiative: habits, the newspaper and look-ahead."""
