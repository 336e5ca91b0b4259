"""The one ranker of search results: it settles the meaning, then orders by quality within it."""
