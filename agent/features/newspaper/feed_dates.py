"""The dates of a feed's items, which are often not written as the standards ask."""

import calendar
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from agent.base.addresses import path_of
from agent.text.terms import language_code
from profile_store.records import DAY

UNREAD_AGE = 30 * DAY
REPOSTED_AFTER = 90 * DAY  # An address may date from a draft, some weeks before publication.
LONGEST_DATE = 80  # Characters.
MAX_SECONDS = 10  # Of processor time. Trying every language on one odd date can take a second.

_RFC_822 = re.compile(
    r"((Mon|Tue|Wed|Thu|Fri|Sat|Sun), ?)?\d\d? (Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
    r" \d{2,4} \d\d?:\d\d(:\d\d)?( ([+-]\d{4}|GMT|UTC?|Z|[ECMP][SD]T))?"
)
_IN_ADDRESS = re.compile(r"/(199\d|20\d\d)[/-](0[1-9]|1[0-2])[/-](?:(0[1-9]|[12]\d|3[01])\b)?")
_YEAR_LAST = re.compile(r"(?<![\d./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b")
_YEAR_FIRST = re.compile(r"\d{4} ?[./年년-]")
# A day's name says nothing, and may be taken for a month: "mar" is Tuesday in Spanish.
_WEEKDAY = re.compile(r"^[^\d\s,]+, *(?=\d)|[(（][^\d)）]*[)）]")


def published(dates: Sequence[str], language: str, now: float) -> list[float]:
    """The time of each item of one feed. A time with no zone is UTC.

    An item with no date is new to us, and one from the future must not stay on top, so both get
    `now`. One whose date cannot be read may be of any age, so it comes after all the others.
    """
    written = [" ".join(date[:LONGEST_DATE].split()) for date in dates]
    order, deadline = _order(written, language), time.process_time() + MAX_SECONDS
    times: dict[str, float | None] = {"": now}
    for date in written:
        if date not in times:
            moment = _standard(date)
            if moment is None and time.process_time() < deadline:
                moment = _informal(date, order, language)
            times[date] = None if moment is None else _timestamp(moment, now)
    oldest = min([now - UNREAD_AGE, *filter(None, times.values())])
    return [times[date] or oldest for date in written]


def by_address(url: str, claimed: float) -> float:
    """The claimed time, unless the address names a much earlier month, as that of a repost does.

    >>> time.gmtime(by_address("https://a.example/2018/10/09/vote", 2e9))[:3]
    (2018, 10, 9)
    >>> by_address("https://a.example/2018/10567", 2e9)
    2000000000.0
    """
    if found := _IN_ADDRESS.search(path_of(url)):
        year, month, day = (int(part or 1) for part in found.groups())
        if (named := calendar.timegm((year, month, day, 0, 0, 0))) < claimed - REPOSTED_AFTER:
            return named
    return claimed


def _timestamp(moment: datetime, now: float) -> float:
    """Programs write the year 1 or 1970 where they have no date."""
    if moment.year <= 1970 or moment.year > datetime.fromtimestamp(now, UTC).year + 1:
        return now
    return min(calendar.timegm(moment.utctimetuple()), now)


def _standard(date: str) -> datetime | None:
    with suppress(ValueError):
        return (
            parsedate_to_datetime(date)
            if _RFC_822.fullmatch(date)
            else datetime.fromisoformat(date)
        )
    return None


def _informal(date: str, order: str, language: str) -> datetime | None:
    import dateparser

    date = _WEEKDAY.sub(" ", date).strip()
    settings = {
        "PARSERS": ["timestamp", "absolute-time"],
        "STRICT_PARSING": True,
        "TIMEZONE": "UTC",
        "DATE_ORDER": "YMD"
        if _YEAR_FIRST.match(date)
        else order
        if _YEAR_LAST.search(date)
        else "DMY",
    }
    # The declared language is often a template's, so every other is tried after it.
    for languages in ([language_code(language) or "en"], None):
        with suppress(ValueError, OverflowError):
            moment: datetime | None = dateparser.parse(date, languages=languages, settings=settings)
            if moment:
                return moment
    return None


def _order(dates: Sequence[str], language: str) -> str:
    """Which comes first in 03/09/2024. The feed's other dates tell, or else its language."""
    for date in filter(None, map(_YEAR_LAST.search, dates)):
        if int(date[3]) > 12:
            return "MDY"
        if int(date[1]) > 12 or date[2] == ".":
            return "DMY"
    return "MDY" if language.lower().replace("_", "-") in ("", "en", "en-us") else "DMY"
