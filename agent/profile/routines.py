"""The temporal context manager (section 3.5): when each topic is read, and what is due now.

All calendar work uses *local* times: Unix seconds plus the offset from UTC that held where and when
the page was read. Breakfast therefore stays at eight across journeys and daylight saving.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from profile_store.records import DAY, HOUR

WAKING_HOURS = 16  # Readings with no routine are spread over this many hours, not 24.
MIN_SHARE = 0.7  # A habit's span must hold this share of the topic's readings.
MIN_SURPRISE = 8.0  # High, because some hundreds of spans are tried for each topic.
HALF_LIFE = 60 * DAY  # A reading's weight in the forecast halves in this time.
TINY = 1e-9

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Readings:
    """A column each for the Unix time, the local time and the topic of every reading."""

    at: Integers
    local: Integers
    topics: Integers


@dataclass(frozen=True)
class Cycle:
    """A calendar cycle, such as the hours of a day or the days of a week."""

    name: str
    size: int
    position: Callable[[Integers], Integers]  # Maps local times to positions, from 0.
    step: int  # Seconds. Readings within one step are one occasion: a binge is not a habit.
    longest: int  # The widest span that can be called a habit.
    turns: int  # In how many turns of the cycle a habit must have been seen.
    prior: float  # Pseudo-counts that follow no routine, which smooth the forecast.
    blur: float  # How much a reading says about the two positions beside its own.


def _months(local: Integers) -> NDArray[np.datetime64]:
    return local.astype("datetime64[s]").astype("datetime64[M]")


def _day_of_month(local: Integers) -> Integers:
    return local // DAY - _months(local).astype("datetime64[D]").astype(np.int64)


HOURS = Cycle("hours", 24, lambda t: t // HOUR % 24, HOUR, longest=9, turns=4, prior=1, blur=0.5)
# Monday is 0, and 1970 began on a Thursday.
WEEKDAYS = Cycle(
    "weekdays", 7, lambda t: (t // DAY + 3) % 7, DAY, longest=5, turns=3, prior=3, blur=0
)
DAYS = Cycle("days", 31, _day_of_month, DAY, longest=10, turns=3, prior=8, blur=0.8)
MONTHS = Cycle(
    "months",
    12,
    lambda t: _months(t).astype(np.int64) % 12,
    DAY,
    longest=3,
    turns=2,
    prior=15,
    blur=0,
)
CYCLES = (HOURS, WEEKDAYS, DAYS, MONTHS)


@dataclass(frozen=True)
class Habit:
    """The positions in a cycle at which a topic is mostly read, in order, and their share."""

    positions: tuple[int, ...]
    share: float


def surprise(hits: ArrayLike, trials: int, chance: ArrayLike) -> Floats:
    """The log-likelihood ratio of `hits` in `trials` against a rate of `chance`."""
    seen = np.clip(np.divide(hits, trials), TINY, 1 - TINY)
    rate = np.clip(np.asarray(chance), TINY, 1 - TINY)
    ratio: Floats = seen * np.log(seen / rate) + (1 - seen) * np.log((1 - seen) / (1 - rate))
    return trials * ratio


def counts(local: Integers, cycle: Cycle) -> Integers:
    """The number of readings at each position of the cycle."""
    return np.bincount(cycle.position(local), minlength=cycle.size)


def habit(local: Integers, cycle: Cycle) -> Habit | None:
    """The span of the cycle that holds most of a topic's readings, unless chance explains it."""
    occasions = np.unique(local // cycle.step) * cycle.step
    if len(occasions) < cycle.turns:
        return None
    spans = [
        np.arange(start, start + length) % cycle.size
        for length in range(1, cycle.longest + 1)
        for start in range(cycle.size)
    ]
    seen, chances = counts(occasions, cycle), _chances(occasions, cycle)
    hits = np.array([seen[span].sum() for span in spans])
    chance = np.array([chances[span].sum() for span in spans])
    shares = hits / len(occasions)
    strength = surprise(hits, len(occasions), chance) * (shares >= MIN_SHARE) * (shares > chance)
    best = int(strength.argmax())
    if strength[best] < MIN_SURPRISE or _turns(occasions, spans[best], cycle) < cycle.turns:
        return None
    return Habit(tuple(spans[best].tolist()), float(shares[best]))


def _chances(occasions: Integers, cycle: Cycle) -> Floats:
    """How likely each position is for a topic with no routine, over the time that it was read."""
    if cycle is HOURS:
        return np.full(cycle.size, 1 / WAKING_HOURS)
    calendar = np.arange(occasions[0], occasions[-1] + DAY, DAY)
    return counts(calendar, cycle) / len(calendar)


def _turns(occasions: Integers, span: Integers, cycle: Cycle) -> int:
    """In how many separate turns of the cycle there was a reading within the span."""
    steps = np.arange(occasions[0], occasions[-1] + cycle.step, cycle.step)
    turn = np.cumsum(~np.isin(cycle.position(steps), span))
    inside = occasions[np.isin(cycle.position(occasions), span)]
    return len(np.unique(turn[(inside - occasions[0]) // cycle.step]))


def by_topic(readings: Readings, lineages: Mapping[int, Sequence[int]]) -> dict[int, Integers]:
    """For each topic, the local times of the readings in or below it."""
    order = np.argsort(readings.topics)
    topics, starts = np.unique(readings.topics[order], return_index=True)
    parts: dict[int, list[Integers]] = {topic: [np.empty(0, np.int64)] for topic in lineages}
    for topic, local in zip(
        topics.tolist(), np.split(readings.local[order], starts)[1:], strict=True
    ):
        for above in lineages[topic]:
            parts[above].append(local)
    return {topic: np.concatenate(times) for topic, times in parts.items()}


class Forecast:
    """The share of reading that each topic is expected to have at a given local time.

    The paper takes the average of earlier readings in the same period. Few topics have enough for
    that, so a topic's recent share is multiplied by one smoothed factor for each cycle.
    """

    def __init__(self, times: Mapping[int, Integers], tops: Sequence[int]) -> None:
        latest = max((local.max(initial=0) for local in times.values()), default=0)
        self._topics = list(times)
        self._is_top = np.isin(self._topics, tops)
        self._levels = np.array([np.exp2((t - latest) / HALF_LIFE).sum() for t in times.values()])
        self._factors = [self._factor(list(times.values()), cycle) for cycle in CYCLES]

    def shares(self, local: float) -> dict[int, float]:
        """For each topic, the share in or below it. Those of the top topics add up to 1."""
        rates = self._levels.copy()
        for cycle, factor in zip(CYCLES, self._factors, strict=True):
            rates *= factor[:, cycle.position(np.array([int(local)]))[0]]
        shares = np.minimum(rates / (rates[self._is_top].sum() or 1), 1)
        return dict(zip(self._topics, shares.tolist(), strict=True))

    def _factor(self, times: Sequence[Integers], cycle: Cycle) -> Floats:
        """For each topic and position: occasions seen, over those expected from all topics."""
        seen = np.zeros((len(times), cycle.size))
        for row, local in enumerate(times):
            seen[row] = counts(np.unique(local // HOUR) * HOUR, cycle)
        overall = seen[self._is_top].sum(axis=0)
        expected = np.outer(seen.sum(axis=1), overall / (overall.sum() or 1))
        # James-Stein shrinkage: trust only the part of the scatter that chance would not give.
        scatter = ((seen - expected) ** 2 / expected.clip(min=TINY)).sum(axis=1)
        by_chance = (1 - seen.sum(axis=1) / (overall.sum() or 1)) * (np.count_nonzero(overall) - 1)
        trust = (1 - by_chance / scatter.clip(min=TINY)).clip(0, 1)

        def smoothed(table: Floats) -> Floats:
            beside: Floats = np.roll(table, 1, axis=1) + np.roll(table, -1, axis=1)
            return table + cycle.blur * beside + cycle.prior

        factor: Floats = (smoothed(seen) / smoothed(expected)) ** trust[:, None]
        return factor
