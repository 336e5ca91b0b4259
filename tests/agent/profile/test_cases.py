import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.profile.cases import SHORTLIST, CaseBase, pack
from agent.text.encoder import unit
from profile_store.records import Case

VECTORS = unit(np.random.default_rng(0).normal(size=(3 * SHORTLIST, 384)))


def case(number, terms=None):
    return Case(number, "a.example", number, 0.8, 0, 0, 0, None, terms or {}, pack(VECTORS[number]))


@given(st.lists(st.tuples(st.integers(0, 25), st.sampled_from([None, "rye", "图书"])), max_size=60))
def test_the_columns_follow_any_additions_and_removals(steps):
    cases, expected = CaseBase(), {}
    for number, term in steps:
        if term:
            expected[number] = {term: 1.0, f"own{number}": 3.2}
            cases.add(case(number, expected[number]))
        else:
            expected.pop(number, None)
            cases.remove([number])
    assert sorted(cases.ids) == sorted(cases.read_at) == sorted(expected)
    for number, terms in expected.items():
        assert cases.terms(number) == terms
        assert cases.nearest(VECTORS[number], 1) == [(number, pytest.approx(1, abs=0.001))]
        assert cases.rough_cosines(VECTORS[[number]])[cases.rows([number])] > 0.99
    with_rye = sum("rye" in terms for terms in expected.values())
    assert cases.idf("rye") == pytest.approx(np.log((1 + len(expected)) / (1 + with_rye)) + 1)


def test_the_first_pass_keeps_the_near_cases():
    cases = CaseBase(map(case, range(len(VECTORS))))
    wanted = [5, 1500, 2900]
    assert sorted(number for number, _ in cases.nearest(unit(VECTORS[wanted].sum(0)), 3)) == wanted
