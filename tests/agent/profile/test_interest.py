import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.profile.interest import THRESHOLD, estimate


@pytest.mark.parametrize(
    ("seconds", "words", "signs", "is_interesting"),
    [
        (2, 40, {"depth": 1, "selected": True, "copied": True, "printed": True}, False),
        (10, 500, {"depth": 1}, True),
        (10, 500, {"selected": True}, True),
        (10, 500, {}, False),
        (10, 100, {}, True),
        (15, 5000, {"depth": 1}, False),
        (60, 50_000, {}, True),
        (6, 5000, {"printed": True}, True),
        (20, None, {}, False),
        (40, None, {}, True),
    ],
)
def test_time_counts_against_length(seconds, words, signs, is_interesting):
    assert (estimate(seconds, words, **signs) >= THRESHOLD) == is_interesting


@given(st.floats(0, 1e6), st.floats(0, 1e3), st.integers(0, 10**6), st.floats(0, 1))
def test_more_attention_never_means_less_interest(seconds, more, words, depth):
    plain = estimate(seconds, words)
    assert 0 <= estimate(seconds, words + 100) <= plain < 1
    assert estimate(seconds + more, words, depth=depth) >= plain - 1e-12
