import math
from collections import Counter

import numpy as np
import pytest

from agent.profile import routines
from agent.profile.routines import CYCLES, DAYS, HOURS, MONTHS, WEEKDAYS, Forecast, Readings
from tests.support.reader import FINANCE, SHOPPING, SPORT, TOPICS, TRAVEL, forecast_losses, simulate

FLAT = {topic: (topic,) for topic in TOPICS}


def local(text):
    return int(np.datetime64(text, "s").astype(np.int64))


def test_positions_follow_the_calendar():
    leap_day = np.array([local("2024-02-29T23:59:59")])  # A Thursday.
    assert [int(cycle.position(leap_day)[0]) for cycle in CYCLES] == [23, 3, 28, 1]


@pytest.mark.parametrize("seed", range(10))
def test_the_planted_routines_are_found_and_no_others(seed):
    times = routines.by_topic(simulate(seed, days=800), FLAT)
    found = {
        (topic, cycle): habit.positions
        for topic in TOPICS
        for cycle in CYCLES
        if (habit := routines.habit(times[topic], cycle))
    }
    assert found == {
        (SPORT, HOURS): (22, 23, 0),
        (FINANCE, HOURS): tuple(range(9, 17)),
        (FINANCE, WEEKDAYS): (0, 1, 2, 3, 4),
        (SHOPPING, DAYS): (0, 1, 2, 3),
        (TRAVEL, MONTHS): (0,),
    }


def test_a_binge_is_not_a_routine():
    one_evening = local("2026-03-07T20:00") + 30 * np.arange(300)
    one_month = local("2026-03-01T00:00") + 7 * 3600 * np.arange(100)
    for times in (one_evening, one_month, np.append(one_month, local("2026-11-05T12:00"))):
        assert [routines.habit(times, cycle) for cycle in CYCLES] == [None] * 4


@pytest.mark.parametrize("weeks", [3, 12, 60])
def test_the_forecast_beats_a_constant_share_on_later_weeks(weeks):
    ours, constant = forecast_losses(seed=weeks, weeks=weeks)
    assert ours < 0.9 * constant


def test_the_forecast_invents_little_where_there_is_no_routine():
    ours, constant = forecast_losses(seed=1, weeks=12, habits=False)
    assert ours < 1.03 * constant


def test_a_topic_counts_the_readings_below_it():
    at = np.array([local("2026-01-05T08:10"), local("2026-01-06T08:50"), local("2026-01-06T21:00")])
    lineages = {1: (1,), 2: (1, 2), 3: (1, 3), 4: (4,)}
    times = routines.by_topic(Readings(at, at, np.array([2, 1, 3])), lineages)
    hours = {topic: Counter(HOURS.position(times[topic]).tolist()) for topic in lineages}
    assert hours == {1: {8: 2, 21: 1}, 2: {8: 1}, 3: {21: 1}, 4: {}}
    shares = Forecast(times, tops=[1, 4]).shares(local("2026-01-07T08:00"))
    assert math.isclose(shares[1], 1)
    assert shares[2] > shares[3] > shares[4] == 0


def test_an_empty_profile_has_an_empty_forecast():
    assert Forecast({}, []).shares(0) == {}
