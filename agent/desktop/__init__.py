"""The user's computer: its browsers, its certificate stores and what it starts at login."""
