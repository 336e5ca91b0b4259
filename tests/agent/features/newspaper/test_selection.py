from collections import Counter
from itertools import islice, repeat
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.features.newspaper.schedule import Moment, wait
from agent.features.newspaper.selection import (
    apportion,
    in_proportion,
    order_sections,
    pick_items,
)
from profile_store.habits import QuietHours
from profile_store.records import DAY


def items(stories, source_id=0):
    return [SimpleNamespace(story=story, source_id=source_id, series=None) for story in stories]


@given(st.floats(0.01, 0.99), st.integers(1, 60))
def test_any_number_of_places_is_shared_to_within_a_half(share, places):
    taken = list(islice(in_proportion([(share, repeat("a")), (1 - share, repeat("b"))]), places))
    assert abs(taken.count("a") - share * places) <= 0.5 + 1e-9


def test_space_is_shared_down_the_tree_and_what_is_unused_stays_in_the_family():
    lineages = {1: (1,), 2: (1, 2), 3: (1, 3), 4: (1, 4), 5: (5,)}
    shares = {1: 0.75, 2: 0.2, 3: 0.1, 4: 0.45, 5: 0.25}
    taken = apportion([2, 3, 5], lineages, shares, lambda topic: repeat(topic) if topic else [])
    assert Counter(islice(taken, 12)) == {2: 6, 3: 3, 5: 3}


def test_a_topic_that_runs_out_leaves_its_room_to_others():
    taken = apportion([1, 2], {1: (1,), 2: (2,)}, {1: 1.0}, lambda topic: [topic] * (topic or 0))
    assert list(taken) == [1, 2, 2]


def test_a_little_room_goes_to_the_new_from_several_sources_and_no_story_comes_twice():
    unknown = items([0, 50, 51, 52], source_id=1) + items([60, 61], source_id=2)
    familiar, new = pick_items(items([0, 0, *range(1, 40)]), unknown, 16, 16)
    assert [item.story for item in familiar] == list(range(14))
    assert [item.story for item in new] == [60, 50]


def test_each_kind_takes_the_room_only_when_the_other_has_nothing():
    assert [len(kind) for kind in pick_items(items(range(40)), [], 16, 16)] == [16, 0]
    assert [len(kind) for kind in pick_items([], items(range(40)), 16, 16)] == [0, 16]
    assert [len(kind) for kind in pick_items(items([99]), items(range(40)), 16, 16)] == [1, 2]


@given(
    st.lists(st.integers(0, 4)), st.lists(st.integers(0, 4)), st.integers(1, 24), st.integers(1, 8)
)
def test_no_source_passes_its_limit_and_no_room_is_wasted(wanted, unknown, size, limit):
    made = [items([story], source)[0] for story, source in enumerate(wanted + unknown)]
    familiar, new = pick_items(made[: len(wanted)], made[len(wanted) :], size, limit)
    taken = Counter(item.source_id for item in familiar + new)
    assert taken.total() <= size and (not wanted or max(taken.values()) <= limit)
    assert taken.total() >= min(size, sum(min(n, limit) for n in Counter(wanted).values()))


def test_related_sections_stand_together():
    assert order_sections([1, 2, 3, 4], [(1, 4), (4, 1), (2, 9)]) == [1, 4, 2, 3]


def moment(weekday, hour):
    return Moment((4 + weekday) * DAY + hour * 3600 + 59, offset=3600)


@pytest.mark.parametrize(
    ("hour", "edition", "hours_ago"), [(4, "morning", 0), (17, "afternoon", 5), (1, "evening", 7)]
)
def test_an_edition_lasts_until_the_next(hour, edition, hours_ago):
    now = moment(2, hour)
    assert now.edition == edition
    assert now.edition_began == now.local - now.offset - hours_ago * 3600 - 59


def test_quiet_hours_can_cross_midnight_and_spare_the_weekend():
    nights = QuietHours(1, 22, 2, workdays_only=True)
    quiet = {(d, h) for d in range(7) for h in range(24) if moment(d, h).is_within(nights)}
    assert quiet == {(d + (h < 2), h) for d in range(5) for h in (22, 23, 0, 1)}
    assert all(moment(6, hour).is_within(QuietHours(1, 0, 0)) for hour in range(24))


def test_failures_double_the_wait_up_to_a_day_unless_the_server_asks_for_more():
    assert [wait(3600, failures) / 3600 for failures in (0, 1, 2, 5, 5000)] == [1, 2, 4, 24, 24]
    assert [wait(3600, 1, asked) / DAY for asked in (2 * DAY, 1e99)] == [2, 7]
