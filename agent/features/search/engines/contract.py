"""What an engine's module provides: a request, and a reading of the response.

Deadlines, pacing, caching, failures and merging are shared, so an adapter has none of them.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from enum import StrEnum
from typing import Any

import httpx

from agent.features.search.engines.dates import day_of
from agent.text.document import Document
from agent.text.query import Query, one_line

OPENING = 200  # characters
TIME_RANGES = {"day": 1, "week": 7, "month": 31, "year": 366}  # in days


class Status(StrEnum):
    OK = "ok"
    EMPTY = "empty"
    BLOCKED = "blocked"
    TIMEOUT = "timeout"
    UNRELATED = "unrelated"
    UNRECOGNISED = "unrecognised"
    ERROR = "error"


class Kind(StrEnum):
    """How far an engine's order can be trusted, which the ranker has learned for each kind."""

    GENERAL = "general"  # It covers the whole web.
    ENCYCLOPEDIA = "encyclopedia"
    SMALL_INDEX = "small index"  # It answers any query, though it knows only some of the web.


class NoAnswer(Exception):
    """An engine gave no list of results. `detail` is a clause for the user to read."""

    def __init__(
        self, status: Status, detail: str, rest: float = 0, *, in_settings: bool = False
    ) -> None:
        super().__init__(detail)
        self.status = status
        self.detail = one_line(detail)[:200]
        self.rest = rest  # seconds for which the engine asked to be left alone
        self.in_settings = in_settings  # whether the user can mend it there


@dataclass(frozen=True)
class Question:
    """All that an engine may be told. Nothing in it comes from the profile."""

    query: Query
    language: str = "en"
    region: str = ""  # a country's two letters in lower case, or none
    safe: str = "moderate"  # or "off" or "strict"
    page: int = 1
    cursor: tuple[tuple[str, str], ...] = ()  # from the listing of the page before
    key: str = ""
    contact: str = ""
    time: str = ""  # one of the engine's `time_ranges`, or none
    since: date | None = None  # the first day of that range

    @property
    def since_seconds(self) -> int:
        """`since` as Unix time."""
        since = self.since
        return int(datetime(*since.timetuple()[:3], tzinfo=UTC).timestamp()) if since else 0

    @property
    def without_bangs(self) -> str:
        """For engines that would send a query with "!g" or a lone "!" on to another site."""
        words = self.query.text.split()
        return " ".join(word if word.startswith("!=") else word.strip("!") for word in words)

    @property
    def locale(self) -> str:
        return f"{self.language}-{self.region.upper()}" if self.region else self.language


@dataclass(frozen=True)
class Hit:
    """One result as an engine gave it, in plain text."""

    url: str
    title: str
    snippet: str = ""
    published: date | None = None

    def obeys(self, query: Query) -> bool:
        return query.admits(self.url, f"{self.title} {self.snippet}")

    @property
    def opening(self) -> Document:
        """As much as is embedded, which bounds the time that a long snippet takes."""
        return Document(self.url, self.title, self.snippet[: max(OPENING - len(self.title), 60)])


@dataclass(frozen=True)
class Listing:
    hits: list[Hit]
    more: bool = False  # whether there is a further page
    cursor: tuple[tuple[str, str], ...] = ()  # what the engine wants back with a request for it
    rest: float = 0  # seconds for which the engine asked to be left alone
    correction: str = ""  # the query as the engine would spell it


@dataclass(frozen=True)
class Engine:
    name: str
    title: str
    recipient: str  # who receives the query, and anything that the user should know of that
    request: Callable[[Question], httpx.Request]
    # May raise NoAnswer. A missing field or a wrong type need not be caught: it is "unrecognised".
    read: Callable[[httpx.Response, Question], Listing]
    index: str = ""  # named by engines that draw on the same one
    kind: Kind = Kind.GENERAL
    interval: float = 1  # seconds between requests, once the burst is spent
    needs: str = ""  # the setting that it cannot work without: "key" or "url"
    sends_decoys: bool = False  # known to answer for the first word alone
    blocks_by_looping: bool = False  # refuses a client by redirecting it for ever
    advice: tuple[tuple[int, str], ...] = ()  # HTTP statuses that mean a fault the user can mend
    time_ranges: Collection[str] = field(default=(), compare=False)  # those that it can keep to


def hits_in(items: Iterable[Mapping[str, Any]], snippet: str, published: str = "") -> list[Hit]:
    """Hits from JSON objects that have a `url`, a `title`, and the named fields."""
    return [
        Hit(
            item.get("url") or "",
            item.get("title") or "",
            item.get(snippet) or "",
            day_of(item.get(published)),
        )
        for item in items
    ]
