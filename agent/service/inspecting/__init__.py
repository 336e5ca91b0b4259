"""Reading, correcting and sharing the profile."""
