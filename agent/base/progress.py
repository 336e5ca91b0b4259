"""The callback by which slow work reports its progress."""

from collections.abc import Callable

type Progress = Callable[[str, int, int], None]  # What is being done, how much, and out of what.


def no_progress(what: str, done: int, total: int) -> None:
    """For work that nobody watches."""
