"""Errors whose messages are meant for the user. Anything else that is raised is a bug."""

from profile_store.errors import StoreError


class Failure(Exception):
    """The work could not be done. The message names the cause and what to do next."""

    exit_status = 1


class BadUsage(Failure):
    """An argument or a setting is wrong."""

    exit_status = 2


EXPECTED = (Failure, StoreError)
