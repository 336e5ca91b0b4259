from datetime import datetime

import pytest

from agent.base.errors import BadUsage
from agent.features.reading.time_phrases import understood

WEDNESDAY = datetime(2027, 1, 6, 15).astimezone().timestamp()


@pytest.mark.parametrize(
    ("query", "rest", "first", "last"),
    [
        ("postgres yesterday", "postgres", "2027-01-05", "2027-01-05"),
        ("Today postgres", "postgres", "2027-01-06", "2027-01-06"),
        ("postgres from last week", "postgres", "2026-12-28", "2027-01-05"),
        ("postgres this week -mysql", "postgres -mysql", "2027-01-04", "2027-01-06"),
        ("postgres last month", "postgres", "2026-12-01", "2026-12-31"),
        ("postgres last year", "postgres", "2026-01-01", "2026-12-31"),
        ("postgres in the last 3 days", "postgres", "2027-01-03", "2027-01-06"),
        ("postgres two weeks ago", "postgres", "2026-12-18", "2026-12-28"),
        ("postgres on friday", "postgres", "2027-01-01", "2027-01-01"),
        ("postgres in march", "postgres", "2026-03-01", "2026-03-31"),
        ("postgres in January", "postgres", "2027-01-01", "2027-01-31"),
        ("postgres in may 2025", "postgres", "2025-05-01", "2025-05-31"),
        ("postgres since november", "postgres", "2026-11-01", "None"),
        ("after:2026-12-28 postgres", "postgres", "2026-12-28", "None"),
        ("a before:2026-12 b after:2026 c", "a b c", "2026-01-01", "2026-11-30"),
        ("yesterday", "", "2027-01-05", "2027-01-05"),
    ],
)
def test_a_time_is_read_and_taken_out_of_the_query(query, rest, first, last):
    found = understood(query, WEDNESDAY)
    assert (found.rest, str(found.first_day), str(found.last_day)) == (rest, first, last)


@pytest.mark.parametrize(
    "query",
    [
        '"last week" tonight',
        'beatles "yesterday"',
        "the last week of the war",
        "landings in june 1944",
        "Who lives in the castle today?",
        "march of the penguins",
        '"css after:hover"',
    ],
)
def test_words_about_a_subject_are_not_a_time(query):
    assert understood(query, WEDNESDAY) is None


@pytest.mark.parametrize("query", ["after:2026-13-01", "before:soon", "before:0001-01-01"])
def test_a_bad_date_is_refused_with_an_example(query):
    with pytest.raises(BadUsage, match="2026-12-28"):
        understood(query, WEDNESDAY)
