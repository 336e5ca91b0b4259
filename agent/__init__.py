"""A search agent that learns from what its user reads."""
