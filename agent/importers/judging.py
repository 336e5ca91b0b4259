"""What an imported visit, bookmark or page says about the user's interests.

Each function gives an observation for the learner, or the reason why there is none.
"""

import re
from collections.abc import Iterator, Sequence

from agent.addresses import is_search
from agent.importers import folders, habit
from agent.importers.entries import Bookmark, Visit
from agent.importers.pages_file import Line
from agent.observation import HISTORY, Observation
from agent.profile import interest
from agent.text.document import Document
from profile_store.records import DAY

BOOKMARK = "bookmark"
PAGES = "pages"

BOOKMARKED = 0.9
# Where no reading time was recorded, a visit counts, but for as little as one can.
UNTIMED = interest.THRESHOLD
LONGEST_STAY = DAY  # A damaged history can claim centuries.

# A history keeps the title of whatever stood in a page's way. Those would make a topic together.
_OBSTACLE = re.compile(
    r"(just a moment|one moment, please|please wait|loading|redirecting|untitled( document)?"
    r"|attention required! \| cloudflare|access denied|robot check|error|privacy error"
    r"|problem loading page|(error )?[45]\d\d|(error )?([45]\d\d\W+)?((page )?not found|forbidden"
    r"|bad gateway|internal server error|service unavailable|too many requests))\W*",
    re.IGNORECASE,
)


def newest_first(entries: Sequence[Visit | Bookmark], now: float) -> Iterator[Observation | str]:
    """Notes and summaries go in as emphasis, so that they never displace a page's own text."""
    habits = habit.habits(entry for entry in entries if isinstance(entry, Visit))
    for entry in sorted(entries, key=lambda entry: entry.at or 0, reverse=True):
        if isinstance(entry, Bookmark):
            yield _of_bookmark(entry, now)
        else:
            yield "habit" if entry.url in habits else _of_visit(entry, now)


def _of_bookmark(bookmark: Bookmark, now: float) -> Observation | str:
    if folders.is_preinstalled(bookmark):
        return "came with the browser"
    at, dated = _when(bookmark.at, now)
    folder = folders.subjects(bookmark.folder)
    reason = f"Bookmarked in {' / '.join(folder)}" if folder else "Bookmarked"
    return Observation(
        bookmark.url,
        at,
        _title(bookmark),
        emphasis=f"{bookmark.tags}\n{bookmark.note}",
        interest=UNTIMED if bookmark.only_read else BOOKMARKED,
        reason="Listed in a table of pages read" if bookmark.only_read else reason,
        source=BOOKMARK,
        rating=-bookmark.disliked,
        folder=folder,
        dated=dated,
    )


def of_line(line: Line, now: float) -> Observation | str:
    page = Document()
    if line.html:
        from agent.text.extraction import extract

        extracted = extract(line.html, line.url)
        if extracted.private:
            return extracted.private
        page = extracted.document
    at, dated = _when(line.at, now)
    return Observation(
        line.url,
        at,
        line.title or page.title,
        line.text or page.text,
        page.emphasis,
        page.language,
        reason="Rated in a pages file" if line.rating else "Listed in a pages file",
        source=PAGES,
        rating=line.rating,
        dated=dated,
    )


def _of_visit(visit: Visit, now: float) -> Observation | str:
    if is_search(visit.url):
        return "search results"
    if visit.routine:
        return "habit"
    seconds = min(visit.seconds or 0, LONGEST_STAY)
    if visit.seconds is None:
        worth, reason = UNTIMED, "In the browser's history"
    else:
        worth = interest.estimate(seconds, depth=float(visit.scrolled))
        scrolled = " and scrolled" if visit.scrolled else ""
        reason = f"Open for at least {seconds // 1:.0f} s{scrolled}, by the browser's history"
    if worth < interest.THRESHOLD:
        return "glance"
    at, dated = _when(visit.at, now)
    return Observation(
        visit.url,
        at,
        _title(visit),
        emphasis=visit.summary,
        interest=worth,
        reason=reason,
        source=HISTORY,
        seconds=seconds,
        dated=dated,
    )


def _when(at: float | None, now: float) -> tuple[float, bool]:
    """A time from a wrong clock would keep its page the newest for ever, so it counts as none."""
    return (now, False) if at is None or at > now + DAY else (at, True)


def _title(entry: Visit | Bookmark) -> str:
    # The address often stands in for a missing title, with any secrets that it holds.
    is_address = "/" in entry.title and entry.title in entry.url
    return "" if is_address or _OBSTACLE.fullmatch(entry.title) else entry.title
