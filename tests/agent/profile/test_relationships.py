import random
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from agent.profile.relationships import (
    MIN_ODDS,
    MIN_SURPRISE,
    WINDOW,
    Relationship,
    Thresholds,
    discover,
    mine,
    prune,
    transactions,
)
from agent.profile.routines import Readings
from profile_store.records import DAY

SPORT, FOOTBALL, BASKETBALL, TENNIS, MONEY, TAXES, SHARES, WEATHER = range(8)
LINEAGES = {
    **{topic: (topic,) for topic in range(20)},
    **{topic: (SPORT, topic) for topic in (FOOTBALL, BASKETBALL, TENNIS)},
    **{topic: (MONEY, topic) for topic in (TAXES, SHARES)},
}
NOISE = [BASKETBALL, TENNIS, TAXES, SHARES, *range(8, 20), *[WEATHER] * 6]


def browsing(seed, planted, days=range(100)):
    """Six sittings a day of random topics. One in six begins with a planted pair."""
    chance = random.Random(seed)
    for day in days:
        for sitting in range(6):
            topics = chance.choices(NOISE, k=chance.choice([1, 1, 2, 3, 5]))
            if chance.random() < 1 / 6:
                first, then = chance.choice(planted)
                topics = [first, *[then] * (chance.random() < 0.85), *topics[2:]]
            for place, topic in enumerate(topics):
                yield day * DAY + sitting * 7200 + place * 200, topic


def found(visits, lineages=LINEAGES):
    at, topics = np.array(list(visits), np.int64).reshape(-1, 2).T
    return {(r.antecedent, r.consequent): r for r in discover(Readings(at, at, topics), lineages)}


@pytest.mark.parametrize("seed", range(20))
def test_the_planted_rules_are_found_and_no_others(seed):
    lineages = LINEAGES | {20: (20,)}
    rules = found(browsing(seed, [(FOOTBALL, BASKETBALL), (20, 8)]), lineages)
    planted = {(FOOTBALL, BASKETBALL), (20, 8)}
    assert {pair for pair, rule in rules.items() if rule.afterwards} == planted
    # By the paper's measures, a planted pair can also hold when it is read backwards.
    assert set(rules) <= planted | {pair[::-1] for pair in planted}


def test_a_rule_is_given_at_the_level_at_which_it_holds():
    alone = [[topic] for topic in [TAXES, SHARES, WEATHER] * 30]
    runs = [[sport, money] for sport in (FOOTBALL, TENNIS) for money in (TAXES, SHARES)] * 10
    rules = prune(mine(runs + alone, LINEAGES, Thresholds()), LINEAGES)
    assert rules == [Relationship(SPORT, MONEY, 40 / 130, 1.0, afterwards=True)]


@pytest.mark.parametrize("after_football, antecedents", [(26, {SPORT}), (40, {SPORT, FOOTBALL})])
def test_a_subtopic_has_its_own_rule_only_if_chance_cannot_explain_it(after_football, antecedents):
    runs = [[FOOTBALL, WEATHER]] * after_football + [[FOOTBALL]] * (40 - after_football)
    runs += [[TENNIS, WEATHER]] * 22 + [[TENNIS]] * 18 + [[TAXES]] * 80
    rules = found((hour * 3600, topic) for hour, run in enumerate(runs) for topic in run)
    assert {first for first, then in rules if then == WEATHER} == antecedents


def test_a_rule_that_stops_holding_goes_away():
    before = list(browsing(0, [(FOOTBALL, BASKETBALL)], range(200)))
    after = list(browsing(1, [(FOOTBALL, FOOTBALL)], range(200, 280)))
    assert (FOOTBALL, BASKETBALL) in found(before)
    assert found(before + after) == {}


def test_only_the_topic_read_second_comes_afterwards():
    runs = [[FOOTBALL, TENNIS]] * 10 + [[WEATHER]] * 10
    order = {(r.antecedent, r.afterwards) for r in mine(runs, LINEAGES, Thresholds())}
    assert order == {(FOOTBALL, True), (TENNIS, False)}


def test_no_readings_give_no_rules():
    assert found([]) == {}


def test_a_transaction_ends_with_its_window_however_steady_the_reading():
    visits = [(WINDOW + 1, 4), (0, 1), (WINDOW / 2, 2), (WINDOW, 3), (9 * WINDOW, 5)]
    assert transactions(visits) == [[1, 2, 3], [4], [5]]


def brute_force(runs, lineages, least):
    """The paper's four steps, word for word, with SciPy's G-test."""
    sets = [{above for topic in run for above in lineages[topic]} for run in runs]
    rules = {}
    for x, y in permutations(lineages, 2):
        table = [
            [sum((x in s, y in s) == (has_x, has_y) for s in sets) for has_y in (True, False)]
            for has_x in (True, False)
        ]
        (both, only_x), (only_y, neither) = table
        if x in lineages[y] or y in lineages[x] or both < least.transactions or not neither:
            continue
        support, confidence = both / len(sets), both / (both + only_x)
        g = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
        lifted = both * neither > MIN_ODDS * only_y * only_x
        enough = support >= least.support and confidence >= least.confidence
        if enough and lifted and g / 2 >= MIN_SURPRISE:
            rules[x, y] = support, confidence
    return {
        (x, y): (support, confidence)
        for (x, y), (support, confidence) in rules.items()
        if not any(
            (a, b) != (x, y) and a in lineages[x] and b in lineages[y]
            for (a, b), (s, c) in rules.items()
            if s >= support and c >= confidence
        )
    }


@st.composite
def forests(draw):
    lineages = {}
    for topic in range(7):
        parent = draw(st.sampled_from([None, None, *lineages]))
        lineages[topic] = (*lineages.get(parent, ()), topic)
    return lineages


kinds_of_run = st.tuples(st.lists(st.integers(0, 6), min_size=1, max_size=3), st.integers(1, 25))
thresholds = st.builds(
    Thresholds, st.sampled_from([0, 0.125, 0.25]), st.sampled_from([0.25, 0.5]), st.integers(1, 8)
)


@given(st.lists(kinds_of_run, min_size=3, max_size=8), forests(), thresholds)
def test_support_confidence_and_pruning_agree_with_brute_force(kinds, lineages, least):
    runs = [run for run, times in kinds for _ in range(times)]
    rules = prune(mine(runs, lineages, least), lineages)
    figures = {(r.antecedent, r.consequent): (r.support, r.confidence) for r in rules}
    assert figures == brute_force(runs, lineages, least)
