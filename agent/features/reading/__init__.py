"""Finding a page again among those that were read."""
