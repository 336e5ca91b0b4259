"""A simulated reader with the routines of the paper's section 3.5, and topics that have none."""

import numpy as np

from agent.profile import routines
from agent.profile.routines import CYCLES, Forecast, Readings
from profile_store.records import DAY, HOUR

SPORT, FINANCE, SHOPPING, TRAVEL = range(4)
TOPICS = range(10)
FIRST_DAY = 19_700 * DAY  # In December 2023.


def simulate(seed, days, habits=True):
    """Readings in bursts. Every topic is also read at random, at any waking hour."""
    chance = np.random.default_rng(seed)
    slots = FIRST_DAY + HOUR * np.arange(24 * days)
    hour, weekday, day, month = (cycle.position(slots) for cycle in CYCLES)
    awake = hour >= 8
    rates = np.outer([0.004, 0.004, 0.002, 0.001, 0.08, 0.05, 0.03, 0.02, 0.01, 0.003], awake)
    if habits:
        rates[SPORT] += 0.4 * np.isin(hour, (22, 23, 0))
        rates[FINANCE] += 0.3 * ((hour >= 9) & (hour < 17) & (weekday < 5))
        rates[SHOPPING] += 0.2 * (awake & (day < 4))
        rates[TRAVEL] += 0.15 * (awake & (month == 0))
    topics, sittings = np.nonzero(chance.random(rates.shape) < rates)
    pages = chance.geometric(0.5, len(topics))
    at = np.repeat(slots[sittings], pages) + chance.integers(HOUR, size=pages.sum())
    return Readings(at, at, np.repeat(topics, pages))


def forecast_losses(seed, weeks, habits=True):
    """Bits needed to name the topic of each reading in four later weeks: forecast, and constant."""
    readings = simulate(seed, 7 * (weeks + 4), habits)
    is_past = readings.at < FIRST_DAY + 7 * weeks * DAY
    past = Readings(readings.at[is_past], readings.local[is_past], readings.topics[is_past])
    forecast = Forecast(routines.by_topic(past, {topic: (topic,) for topic in TOPICS}), TOPICS)
    constant = np.bincount(past.topics, minlength=len(TOPICS)) / len(past.topics)
    later = zip(readings.local[~is_past], readings.topics[~is_past], strict=True)
    # Neither can foresee a topic that was never read.
    chances = [(forecast.shares(at)[t], constant[t]) for at, t in later if constant[t]]
    return -np.log2(chances).mean(axis=0)
