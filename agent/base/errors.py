"""Errors whose messages are meant for the user. Anything else that is raised is a bug."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from profile_store.errors import StoreError


class Failure(Exception):
    """The work could not be done. The message names the cause and what to do next.

    `on_page` words it for a web page, where the message speaks of commands or files. `fields` has
    a message for each field of a form that is at fault, by the field's name.
    """

    exit_status = 1

    def __init__(
        self, message: str, *, on_page: str = "", fields: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.on_page = on_page or message
        self.fields = fields or {}


class BadUsage(Failure):
    """An argument or a setting is wrong."""

    exit_status = 2


EXPECTED = (Failure, StoreError)


@contextmanager
def in_field(name: str) -> Iterator[None]:
    """Lays bad usage within the block at one field of the form."""
    try:
        yield
    except BadUsage as error:
        error.fields = {name: error.on_page}
        raise


def page_message(error: Exception) -> str:
    return error.on_page if isinstance(error, Failure) else str(error)
