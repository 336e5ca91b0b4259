"""Rules for sites: the user's own, and lists that they import or subscribe to."""
