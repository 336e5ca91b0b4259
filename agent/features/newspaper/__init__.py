"""Feeds, followed topics, editions and look-ahead."""
