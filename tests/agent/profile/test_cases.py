import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.profile.cases import SHORTLIST, CaseBase, pack
from agent.text.encoder import unit
from profile_store.records import Case

VECTORS = unit(np.random.default_rng(0).normal(size=(3 * SHORTLIST, 384)))


def case(number):
    return Case(number, "a.example", number, 0.8, 0, 0, 0, None, pack(VECTORS[number]))


def case_base(stored):
    return CaseBase(lambda ids: {number: stored[number] for number in ids})


@given(st.lists(st.tuples(st.integers(0, 25), st.sampled_from([None, "rye", "图书"])), max_size=60))
def test_the_columns_follow_any_additions_and_removals(steps):
    cases = case_base(stored := {})
    for number, term in steps:
        if term:
            stored[number] = {term: 1.0, f"own{number}": 3.2}
            cases.add([case(number)])
        else:
            stored.pop(number, None)
            cases.remove([number])
        assert cases.terms(list(stored)) == list(stored.values())
    assert sorted(cases.ids) == sorted(cases.read_at) == sorted(stored)
    for number in stored:
        assert cases.nearest(VECTORS[number], 1) == [(number, pytest.approx(1, abs=0.001))]
        assert cases.rough_cosines(VECTORS[[number]])[cases.rows([number])] > 0.99
    with_rye = sum("rye" in terms for terms in stored.values())
    assert cases.idf("rye") == pytest.approx(np.log((1 + len(stored)) / (1 + with_rye)) + 1)


def test_rarity_follows_the_profile_as_it_grows_past_the_sample():
    cases = case_base({number: {"rye" if number < 300 else "oat": 1} for number in range(3000)})
    cases.add([case(number) for number in range(300)])
    assert cases.idf("rye") == 1
    cases.add([case(number) for number in range(300, 3000)])
    assert cases.idf("rye") == pytest.approx(np.log(10) + 1, abs=0.05)


def test_the_first_pass_keeps_the_near_cases():
    cases = case_base({})
    cases.add([case(number) for number in range(len(VECTORS))])
    wanted = [5, 1500, 2900]
    assert sorted(number for number, _ in cases.nearest(unit(VECTORS[wanted].sum(0)), 3)) == wanted
