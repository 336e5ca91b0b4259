"""Searching the engines and the user's own reading."""
