"""The running agent: the learner, the scorer and what is built on them."""
