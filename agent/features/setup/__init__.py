"""Preparing browsers, the settings, and `doctor`."""
