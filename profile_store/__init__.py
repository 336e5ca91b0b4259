"""The profile on disk: SQLite tables, their records and their queries."""
