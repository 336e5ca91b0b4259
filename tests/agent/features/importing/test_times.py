from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

from hypothesis import given
from hypothesis import strategies as st

from agent.features.importing.times import EARLIEST, LATEST, from_text

PIECES = [*"0123456789/-.:, +TZ²", "2024", "31", "May", "PM", "GMT", "9" * 11, "nan"]


@given(st.integers(EARLIEST + 1, LATEST - 1), st.integers(-48, 56))
def test_every_spelling_of_a_time_gives_that_time(at, quarter_hours):
    moment = datetime.fromtimestamp(at, UTC).astimezone(
        timezone(timedelta(minutes=15 * quarter_hours))
    )
    spellings = [at, at * 1000, at * 10**6, moment.isoformat(), format_datetime(moment)]
    spellings += map(moment.strftime, ["%a %b %d %Y %T GMT%z (Zone)", "%d/%b/%Y:%T %z"])
    assert {from_text(spelling) for spelling in spellings} == {at}


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_text_is_a_likely_time_or_none_or_is_refused_with_advice(written):
    try:
        at = from_text(written)
    except ValueError as error:
        assert "2024-01-31" in str(error)
    else:
        assert at is None or EARLIEST < at < LATEST
