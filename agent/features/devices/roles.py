"""What each kind of key may ask for."""

from enum import StrEnum

# All that an extension's key opens. None of these may return, export or erase the history.
OBSERVING_CALLS = frozenset(
    {
        "/bridge/document",
        "/bridge/followed",
        "/bridge/links",
        "/bridge/open",
        "/bridge/report",
        "/bridge/restricted",
        "/bridge/results",
    }
)


class Role(StrEnum):
    OBSERVE = "observe"
