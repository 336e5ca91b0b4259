"""Reading what the user already has: histories, bookmarks and the exports of other services."""
