"""The hierarchy of topics: finding them, naming them and keeping the user's edits."""
