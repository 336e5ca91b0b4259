"""Learning from what the user already has."""
