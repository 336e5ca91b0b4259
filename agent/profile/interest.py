"""Implicit feedback: how interesting a page was, judged by how it was read.

The paper's indicators are reading time against length, scrolling and bookmarking. A proxy cannot
see a bookmark being made, so selecting, copying and printing stand in for it.
"""

import math

THRESHOLD = 0.5
"""A view with at least this much interest becomes an experience."""

GLANCE_SECONDS = 5.0
"""A shorter view is never interesting, whatever was done in it."""

# People skim long pages, so the time that shows interest grows with the root of the length:
# 12 s for 300 words, 22 s for 1,000.
_SECONDS_PER_ROOT_WORD = 0.7
_LEAST_SECONDS, _MOST_SECONDS = 8.0, 45.0
_UNKNOWN_LENGTH_SECONDS = 30.0

# Each sign of engagement adds this much to the multiplier of the reading time.
_SCROLLING, _SELECTING, _COPYING, _PRINTING = 0.75, 0.75, 1.5, 8.0


def estimate(
    seconds: float,
    words: int | None = None,
    *,
    depth: float = 0.0,
    selected: bool = False,
    copied: bool = False,
    printed: bool = False,
) -> float:
    """Interest from 0 to 1, to be compared with `THRESHOLD`.

    `seconds` is active reading time, `words` the length if it is known, and `depth` the share of
    the page that was reached by scrolling.

    >>> estimate(30), estimate(2, 50, copied=True)
    (0.5, 0.0)
    """
    if seconds < GLANCE_SECONDS:
        return 0.0
    attention = seconds * (
        1 + _SCROLLING * depth + _SELECTING * selected + _COPYING * copied + _PRINTING * printed
    )
    return attention / (attention + _seconds_needed(words))


def _seconds_needed(words: int | None) -> float:
    """How long a page of this length must be read for time alone to show interest."""
    if words is None:
        return _UNKNOWN_LENGTH_SECONDS
    return min(max(_SECONDS_PER_ROOT_WORD * math.sqrt(words), _LEAST_SECONDS), _MOST_SECONDS)
