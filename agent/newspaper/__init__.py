"""The recommender's own parts, without I/O: feeds, polling, stories, editions and safe links."""
