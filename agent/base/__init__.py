"""Addresses, settings, the home, fetching and privacy rules. Light: the proxy imports it."""
