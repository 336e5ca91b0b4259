"""What can go wrong with the database, apart from bugs."""


class StoreError(Exception):
    """The database cannot be used. The message names the cause and what to do next."""

    exit_status = 1
