"""How the weight of a reading falls with its age. An old case is never deleted for its age."""

import numpy as np
from numpy.typing import NDArray

from profile_store.records import DAY, HOUR

PRESENT_HALF_LIFE = HOUR  # One sitting.
SHORT_TERM_HALF_LIFE = 7 * DAY
LONG_TERM_HALF_LIFE = 45 * DAY
PRESENT_LIFT = 2.0
REMAINDER = 0.01  # The least weight, which lets an old interest count when no newer one applies.

type Times = NDArray[np.float64]


def short_term(read_at: Times, now: float) -> Times:
    """From 1 down to 0: what the user is busy with these weeks."""
    return _halved(read_at, now, SHORT_TERM_HALF_LIFE)


def long_term(read_at: Times, now: float) -> Times:
    """From 1 down to 0: what the user cares about over the seasons."""
    return _halved(read_at, now, LONG_TERM_HALF_LIFE)


def weights(read_at: Times, now: float) -> Times:
    """What each reading still counts for: about 1 when recent, more today, and never nothing.

    Ages run from the latest reading, so that a month's holiday forgets nothing. Only the lift for
    what is being read right now follows the clock.
    """
    latest = min(now, read_at.max(initial=0))
    lasting = 0.3 * short_term(read_at, latest) + long_term(read_at, latest) + REMAINDER
    return lasting + PRESENT_LIFT * _halved(read_at, now, PRESENT_HALF_LIFE)


def _halved(read_at: Times, now: float, half_life: float) -> Times:
    return np.exp2(-np.maximum(now - read_at, 0) / half_life)
