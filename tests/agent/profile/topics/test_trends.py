import pytest

from agent.profile.forgetting import LONG_TERM_HALF_LIFE
from agent.profile.topics.trends import weights
from tests.support.subjects import Reader


def test_recent_reading_rises_and_old_reading_fades():
    reader = Reader()
    old, new = reader.read(*["chess"] * 20), reader.read(*["birds"] * 5)
    reader.cases.read_at[reader.cases.rows(old)] = 0
    reader.cases.read_at[reader.cases.rows(new)] = LONG_TERM_HALF_LIFE
    found = weights(reader.tree, LONG_TERM_HALF_LIFE)
    chess, birds = found[reader.topic("chess")], found[reader.topic("birds")]
    assert (chess.trend, birds.trend) == ("fading", "rising")
    assert (chess.long_term, birds.long_term) == pytest.approx((2 / 3, 1 / 3))
    assert birds.short_term > 0.9
    assert weights(reader.tree, 100 * LONG_TERM_HALF_LIFE) == found


def test_a_history_from_years_ago_keeps_a_long_term_share():
    reader = Reader()
    old, new = reader.read(*["chess"] * 25), reader.read(*["birds"] * 3)
    reader.cases.read_at[reader.cases.rows(old)] = 0
    reader.cases.read_at[reader.cases.rows(new)] = 100 * LONG_TERM_HALF_LIFE
    chess = weights(reader.tree, 100 * LONG_TERM_HALF_LIFE)[reader.topic("chess")]
    assert (chess.short_term, chess.long_term) == pytest.approx((0, 1 / 13))


def test_an_empty_profile_has_no_weights():
    assert weights(Reader().tree, 0) == {}
