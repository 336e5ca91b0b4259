"""Showing, editing and sharing the profile."""
