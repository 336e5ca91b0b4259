"""The ways in which files spell a time, as Unix seconds. None means that it is not known."""

import re
import reprlib
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from dateutil import parser

# Exporters write 0, 1 or -1 for "unknown". Nobody browsed before 1990.
EARLIEST = 631_152_000
LATEST = 4_102_444_800
MICROSECONDS_FROM_1601_TO_1970 = 11_644_473_600_000_000

NUMBER = re.compile(r"-?\d{1,20}(\.\d+)?", re.ASCII)
YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b", re.ASCII)
MAX_CHARACTERS = 80
# A spreadsheet's date cell, when it is saved as a plain number, counts days in local time.
SPREADSHEET_DAYS = re.compile(r"[3-6]\d{4}([.,]\d+)?", re.ASCII)
SPREADSHEET_DAY_ZERO = datetime.fromisoformat("1899-12-30")


def from_unix(value: object) -> float | None:
    """A count since 1970, in seconds, milliseconds or microseconds: its size tells which."""
    number = _number(value)
    unit = 10**6 if number > 1e14 else 10**3 if number > 1e11 else 1
    return number / unit if EARLIEST * unit < number < LATEST * unit else None


def from_chromium(value: object) -> float | None:
    """Microseconds since 1601, subtracted as integers because they exceed a float's precision."""
    return from_unix(_number(value) - MICROSECONDS_FROM_1601_TO_1970)


def from_text(value: object, day_first: bool | None = None) -> float | None:
    """A time as a program or a person wrote it; local time unless it names a zone.

    Raises ValueError if it is no time, or if day and month could be either way round.
    """
    if isinstance(value, list | dict):
        raise ValueError("its time is neither text nor a number")
    written = "" if value is None else str(value).strip()
    if not written:
        return None
    if SPREADSHEET_DAYS.fullmatch(written):
        days = timedelta(days=float(written.replace(",", ".")))
        return from_unix(round((SPREADSHEET_DAY_ZERO + days).timestamp()))
    if NUMBER.fullmatch(written) and len(written) != len("20240131"):
        return from_unix(written)
    with suppress(ValueError, OverflowError, OSError):
        return from_unix(datetime.fromisoformat(written).timestamp())
    if (date := YEAR_LAST.match(written)) and day_first is None:
        day_first = is_day_first([written])
        if day_first is None and int(date[1]) != int(date[3]):
            raise ValueError(
                f"{reprlib.repr(written)} could have the day or the month first; "
                "write dates as 2024-01-31"
            )
    try:
        return from_unix(_parsed(written, bool(date and day_first)).timestamp())
    except (ValueError, ArithmeticError, OSError) as error:
        raise ValueError(
            f"{reprlib.repr(written)} is not a time that can be read; write it as 2024-01-31 09:15"
        ) from error


def is_day_first(column: Iterable[str]) -> bool | None:
    """Whether dates such as 01/02/2024 begin with the day, if those of one column settle it."""
    answers = set()
    for date in filter(None, map(YEAR_LAST.match, column)):
        if int(date[3]) > 12:
            answers.add(False)
        elif int(date[1]) > 12 or date[2] == ".":
            answers.add(True)
    return answers.pop() if len(answers) == 1 else None


def _number(value: object) -> float:
    if isinstance(value, str) and NUMBER.fullmatch(value):
        return float(value) if "." in value else int(value)
    return value if isinstance(value, (int, float)) else 0


def _parsed(written: str, day_first: bool) -> datetime:
    # Web servers' logs, and exporters that copy them, join the date and the time with a colon.
    written = re.sub(r"(?<=/\d{4}):", " ", written[:MAX_CHARACTERS])
    # The parser would read the "GMT+0100" of JavaScript as an hour behind, as POSIX has it.
    written = re.sub(r"(GMT|UTC)([+-][\d:]+).*", r"\2", written)
    # It also fills in what is missing, so it would take "May" or "12" for a whole date.
    one, other = (
        parser.parse(written, dayfirst=day_first, tzinfos=_offset, default=default)
        for default in map(datetime.fromisoformat, ("2000-01-01", "2004-03-03"))
    )
    if one != other:
        raise ValueError(written)
    moment: datetime = one
    return moment


def _offset(zone: str | None, seconds: int | None) -> int | None:
    """Abbreviations such as IST each name several zones, so only this machine's are accepted."""
    if seconds is None and zone not in (None, *time.tzname):
        raise ValueError(zone)
    return seconds
