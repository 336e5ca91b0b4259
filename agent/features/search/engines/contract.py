"""What an engine's module provides: a request, and a reading of the response.

Deadlines, pacing, caching, failures and merging are shared, so an adapter has none of them.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import httpx

from agent.text.document import Document
from agent.text.query import Query, one_line

OPENING = 200  # characters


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

    def __init__(self, status: Status, detail: str, rest: float = 0) -> None:
        super().__init__(detail)
        self.status = status
        self.detail = one_line(detail)[:200]
        self.rest = rest  # seconds for which the engine asked to be left alone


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

    @property
    def locale(self) -> str:
        return f"{self.language}-{self.region.upper()}" if self.region else self.language


@dataclass(frozen=True)
class Hit:
    """One result as an engine gave it, in plain text."""

    url: str
    title: str
    snippet: str = ""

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


def hits_in(items: Iterable[Mapping[str, Any]], snippet: str, url: str = "url") -> list[Hit]:
    """Hits from JSON objects that have a `title`, and the named fields."""
    return [
        Hit(item.get(url) or "", item.get("title") or "", item.get(snippet) or "") for item in items
    ]
