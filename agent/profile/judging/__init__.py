"""How relevant a document is to the profile. `relevance` is the way in."""
