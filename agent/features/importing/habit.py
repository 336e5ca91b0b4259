"""Telling habit from interest: an inbox or a home page is opened often, whatever is on it."""

import re
from collections import defaultdict
from collections.abc import Iterable

from agent.base.addresses import path_of
from agent.features.importing.entries import HistoryEntry
from profile_store.records import DAY

# The top of a site, or a page whose content is whatever came in since the last look.
FRONT_PAGE = re.compile(
    r"([/#!]+(home|index(\.\w+)?|inbox|mail|feed|timeline|dashboard|notifications|messages|calendar"
    r"|newtab|u|\d|[a-z]{2}(-[a-z]{2})?))*/?",
    re.IGNORECASE,
)
SECTION = re.compile(r"(/[a-z]+){1,2}/?", re.IGNORECASE)

FRONT_PAGE_VISITS = 3
SECTION_VISITS = 15
# A reference page is often reopened too, but not on most days for this long.
DAILY_DAYS = 10


def habits(visits: Iterable[HistoryEntry]) -> set[str]:
    """The addresses that were opened out of routine."""
    times = defaultdict(list)
    for visit in visits:
        times[visit.url].append(visit.at or 0)
    return {url for url, at in times.items() if len(at) >= FRONT_PAGE_VISITS and _is_habit(url, at)}


def is_front_page(url: str) -> bool:
    return "?" not in url and bool(FRONT_PAGE.fullmatch(path_of(url)))


def _is_habit(url: str, times: list[float]) -> bool:
    # A query such as `?p=17` or `?v=abc` names one item, however short the path before it.
    if "?" not in url:
        path = path_of(url)
        if FRONT_PAGE.fullmatch(path) or (len(times) >= SECTION_VISITS and SECTION.fullmatch(path)):
            return True
    days = {at // DAY for at in times}
    return len(days) >= max(DAILY_DAYS, (max(days) - min(days) + 1) / 2)
