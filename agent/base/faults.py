"""Describing our own bugs for the log."""

import traceback


def describe(error: BaseException) -> str:
    """Where an error arose, without its message: that can hold an address or a query."""
    return f"Unexpected {type(error).__name__} at:\n" + "".join(
        traceback.format_tb(error.__traceback__)
    )
