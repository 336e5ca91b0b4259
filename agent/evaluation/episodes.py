"""Episode files: JSON Lines of pages, then of episodes and of everyday searches."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from agent.base.addresses import host_of, path_of
from agent.base.errors import Failure
from agent.text import json_lines
from agent.text.document import Document
from agent.text.extraction import extract

PLACEHOLDER_HOST = "pages.example"
MAX_FILE = 1_000_000_000  # Characters. All of its pages are held in memory.
MAX_CANDIDATES = 10_000


class _Line(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class _Page(_Line):
    type: Literal["page"]
    id: str | None = None
    url: str
    title: str | None = None
    text: str | None = None
    html: str | None = None


class Reading(_Line):
    page: str
    days_ago: float = Field(0, ge=0, le=20_000)
    rating: Literal[1, 0, -1] | None = None


class Episode(_Line):
    """One reader. `relevant` and `topics` are the labels, which only the measures may see."""

    type: Literal["episode"]
    id: str
    group: str = "all"
    task: Literal["search", "links", "pages", "topics"]
    query: str | None = None
    read: list[Reading]
    candidates: list[str] = Field([], max_length=MAX_CANDIDATES)
    relevant: list[str] | None = None
    topics: list[list[str]] | None = None


class GradedResult(_Line):
    url: str
    title: str = ""
    snippet: str = ""
    grade: int | None = Field(None, ge=0, le=3)


class EverydaySearch(_Line):
    """Each engine's results for a query, whose reader has read every page that has no id."""

    type: Literal["search"]
    id: str = ""
    group: str = "all"
    query: str
    engines: dict[str, Annotated[list[GradedResult], Field(max_length=MAX_CANDIDATES)]]


_LINE: TypeAdapter[_Page | Episode | EverydaySearch] = TypeAdapter(
    Annotated[_Page | Episode | EverydaySearch, Field(discriminator="type")]
)


@dataclass(frozen=True)
class EpisodeFile:
    pages: dict[str, Document]
    episodes: list[Episode]
    searches: list[EverydaySearch] = field(default_factory=list)
    profile: list[str] = field(default_factory=list)
    """The pages that the searches' reader has read."""


def load(path: Path) -> EpisodeFile:
    loaded, size = EpisodeFile({}, []), 0
    for number, (place, line) in enumerate(json_lines.placed(path), start=1):
        if (size := size + len(line)) > MAX_FILE:
            raise Failure(f"{place}: a file may hold {MAX_FILE:,} characters.")
        entry = json_lines.parsed(_LINE, place, line)
        if isinstance(entry, _Page):
            if entry.id in loaded.pages:
                raise Failure(f"{place}: there is already a page {entry.id!r:.60}.")
            if entry.id is None:
                loaded.profile.append(place)
            loaded.pages[place if entry.id is None else entry.id] = _document(entry, number)
            continue
        if isinstance(entry, EverydaySearch):
            loaded.searches.append(entry)
            continue
        for page in (*(reading.page for reading in entry.read), *entry.candidates):
            if page not in loaded.pages:
                raise Failure(f"{place}: no page {page!r:.60} comes before this episode.")
        loaded.episodes.append(entry)
    if not (loaded.episodes or loaded.searches):
        raise Failure(f"{path} holds no episodes or searches.")
    return loaded


def _document(page: _Page, number: int) -> Document:
    url = page.url
    if host_of(url) == PLACEHOLDER_HOST:  # An unknown host: like no other, and under no cap.
        url = f"https://page-{number}.example{path_of(url)}"
    if page.html:
        return extract(page.html, url).document
    return Document(url, page.title or "", page.text or "")
