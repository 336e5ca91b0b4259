"""Reading the part of a query that says when a page was read, in local time."""

import calendar
import math
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from agent.base.errors import BadUsage

type Days = tuple[date | None, date | None]  # The first day, and the day after the last.

MAX_YEARS_AGO = 5  # "In June 1944" is what a page is about, not when it was read.

_DAY = timedelta(days=1)
_EARLIEST = date(1971, 1, 1)  # Some systems have no local time before 1970.
_MONTHS = [
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_COUNT = rf"\d{{1,3}}|{'|'.join(_NUMBERS)}"
_UNIT = "day|week|month|year"
_PHRASE = rf"""(?:(?:from|read|seen)\ )?(?:
    (?P<day>today|yesterday)
    | (?:(?:in\ )?the\ (?:last|past)|past|last(?=\ (?:{_COUNT})\ ))
        \ (?:(?P<recent_count>{_COUNT})\ )?(?P<recent>{_UNIT})s?
    | (?P<which>this|last)\ (?P<period>week|month|year)
    | (?P<ago_count>{_COUNT})\ (?P<ago>{_UNIT})s?\ ago
    | (?:on|last)\ (?P<weekday>{"|".join(_WEEKDAYS)})
    | (?P<preposition>in|last|since)\ (?P<month>{"|".join(_MONTHS)})(?:\ (?P<year>\d{{4}}))?
)"""
# In the middle of a query, such words are usually part of a title or a sentence.
_AT_AN_END = [
    re.compile(pattern, re.IGNORECASE | re.VERBOSE | re.ASCII)
    for pattern in (
        rf"(?<!\S){_PHRASE}[?.!]?(?=(?:\ (?:-|site:)\S+)*$)",
        rf"^{_PHRASE},?(?!\S|\ of\ )",
    )
]
_OPERATOR = re.compile(r"(?<!\S)(after|before):(\S+)", re.IGNORECASE | re.ASCII)
_DATE = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?")


@dataclass(frozen=True)
class TimePhrase:
    phrase: str  # The words that were read as a time.
    rest: str  # The query without them.
    first_day: date | None
    last_day: date | None

    @property
    def since(self) -> float:
        return _midnight(self.first_day) if self.first_day else -math.inf

    @property
    def until(self) -> float:
        return _midnight(self.last_day + _DAY) if self.last_day else math.inf

    @property
    def description(self) -> str:
        """Such as "from 1 March 2026 to 31 March 2026"."""
        first, last = (
            day and f"{day.day} {calendar.month_name[day.month]} {day.year}"
            for day in (self.first_day, self.last_day)
        )
        if first and last:
            return f"on {first}" if first == last else f"from {first} to {last}"
        return f"on or after {first}" if first else f"on or before {last}"


def understood(query_text: str, now: float) -> TimePhrase | None:
    """The time that a query names, if it names one outside quotes.

    >>> found = understood("postgres in march", datetime(2027, 1, 4).timestamp())
    >>> found.rest, found.description
    ('postgres', 'from 1 March 2026 to 31 March 2026')
    """
    rest, today = " ".join(query_text.split()), datetime.fromtimestamp(now, UTC).astimezone().date()
    phrases: list[str] = []
    spans: list[Days] = []
    while match := next((m for m in _OPERATOR.finditer(rest) if not _is_quoted(m)), None):
        day = _date(match)
        spans.append((day, None) if match[1].lower() == "after" else (None, day))
        phrases.append(match[0])
        rest = _without(match)
    # "Who lives there today?" asks about the world, and "What did I read today?" about reading.
    is_about_the_world = rest.endswith("?") and "i" not in rest.lower().split()
    for pattern in () if is_about_the_world else _AT_AN_END:
        found = pattern.search(rest)
        if found and not _is_quoted(found) and (days := _days(found, today)):
            spans.append(days)
            phrases.append(found[0].rstrip("?.!,"))
            rest = _without(found)
            break
    if not spans:
        return None
    first = max((first for first, _ in spans if first), default=None)
    beyond = min((beyond for _, beyond in spans if beyond), default=None)
    return TimePhrase(" ".join(phrases), rest, first, beyond and beyond - _DAY)


def _days(match: re.Match[str], today: date) -> Days | None:
    said = {name: value.lower() for name, value in match.groupdict().items() if value}
    if "day" in said:
        day = today - _DAY * (said["day"] == "yesterday")
        return day, day + _DAY
    if "recent" in said:
        return _before(today, said.get("recent_count", "1"), said["recent"]), today + _DAY
    if "period" in said:
        return _period(today, said["period"], said["which"] == "last")
    if "ago" in said:
        # Nobody remembers such a time exactly, so it has some slack on both sides.
        day = _before(today, said["ago_count"], said["ago"])
        slack = _DAY * {"day": 1, "week": 5, "month": 20, "year": 183}[said["ago"]]
        return day - slack, min(day + slack, today) + _DAY
    if "weekday" in said:
        day = today - _DAY * ((today.weekday() - _WEEKDAYS.index(said["weekday"])) % 7 or 7)
        return day, day + _DAY
    month = _MONTHS.index(said["month"]) + 1
    is_last_year = month > today.month or (month == today.month and said["preposition"] == "last")
    year = int(said.get("year", today.year - is_last_year))
    if not (today.year - MAX_YEARS_AGO, 1) <= (year, month) <= (today.year, today.month):
        return None
    first = date(year, month, 1)
    return first, None if said["preposition"] == "since" else first + relativedelta(months=1)


def _period(today: date, unit: str, is_last: bool) -> Days:
    start = {
        "week": today - _DAY * today.weekday(),
        "month": today.replace(day=1),
        "year": today.replace(month=1, day=1),
    }[unit]
    if not is_last:
        return start, today + _DAY
    # "Last week" is the previous calendar week to some people, and the past seven days to others.
    return _before(start, "1", unit), today if unit == "week" else start


def _before(day: date, count: str, unit: str) -> date:
    number = _NUMBERS.get(count) or int(count)
    if unit in ("day", "week"):
        return day - _DAY * number * (7 if unit == "week" else 1)
    earlier: date = day - relativedelta(months=number * (12 if unit == "year" else 1))
    return earlier


def _date(operator: re.Match[str]) -> date:
    problem = BadUsage(f"{operator[0]!r:.40} is not a date; write it as {operator[1]}:2026-12-28.")
    if not (match := _DATE.fullmatch(operator[2])) or not _EARLIEST.year <= int(match[1]) < 3000:
        raise problem
    try:
        return date(*(int(part or 1) for part in match.groups()))
    except ValueError as error:
        raise problem from error


def _is_quoted(match: re.Match[str]) -> bool:
    return len(re.findall('["“”„«»]', match.string[: match.start()])) % 2 == 1


def _without(match: re.Match[str]) -> str:
    return f"{match.string[: match.start()]}{match.string[match.end() + 1 :]}".strip()


def _midnight(day: date) -> float:
    return datetime.combine(max(day, _EARLIEST), time()).timestamp()
