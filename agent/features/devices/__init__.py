"""Gives each browser, extension and phone a key of its own."""
