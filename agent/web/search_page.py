"""The page of results, sent in pieces as engines answer.

Pieces are only ever appended, so nothing moves and no script is needed. While engines are still
to answer, only the best few results are placed, which keeps good places free for the others.
"""

import asyncio
import re
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urlencode
from zlib import crc32

from markupsafe import Markup
from starlette.requests import Request

from agent.addresses import path_of, site_of
from agent.errors import EXPECTED
from agent.search.query import one_line
from agent.search.refinements import wider
from agent.search.senses import spelled_stems
from agent.service.agent import Agent
from agent.service.searching import history
from agent.service.searching.clicks import Showing, Showings
from agent.service.searching.engines import Engines
from agent.service.searching.search import MAX_PAGE, Outcome, unfold
from agent.service.searching.search_ranking import Result, Search, narrower_queries
from agent.text.terms import stem
from agent.web.rendering import agent_of, page_context, templates

SEAM = "<!-- pieces -->"  # where search/web.html is cut
EARLY_PLACES = 5  # for each full-weight engine that has answered
PATIENCE = 1.0  # seconds without an answer, after which nothing more is held back
READ_PAGES = 3
LITTLE_LEFT = 3
TOP = 3  # "Sort again" is offered when one of this many best results came too late for its place
HUES = 8  # of the sites' initials, in search.css


@dataclass
class View:
    """What the templates need to know of the search, and their helpers."""

    request: Request
    search: Search

    @property
    def agent(self) -> Agent:
        return agent_of(self.request)

    @property
    def sense(self) -> str:
        return self.request.query_params.get("sense", "")

    @cached_property
    def language(self) -> str:
        return self.agent.settings.profile.languages[0]

    def link(self, **changes: object) -> str:
        """This search with some of its parameters changed, or dropped where they are empty."""
        params = {**self.request.query_params, **changes}
        return "/search?" + urlencode({name: value for name, value in params.items() if value})

    def marked(self, text: str) -> Markup:
        """The text, escaped, with the query's words in <mark>."""
        return Markup().join(
            Markup("<mark>{}</mark>").format(piece)
            if stem(piece.lower(), self.language) in self._stems
            else piece
            for piece in re.split(r"(\w+)", text)
        )

    def is_named_in(self, title: str) -> bool:
        return self._stems <= spelled_stems(title, self.language).keys()

    @staticmethod
    def trail(url: str) -> str:
        return one_line(" › ".join(unquote(path_of(url)).rstrip("/").split("/")))

    @staticmethod
    def initial(url: str) -> str:
        """Of the site's longest name but its last: "w" for en.wikipedia.org."""
        return max(site_of(url).rsplit(".", 1)[0].split("."), key=len)[:1]

    @staticmethod
    def hue(url: str) -> int:
        return crc32(site_of(url).encode()) % HUES

    @cached_property
    def _stems(self) -> set[str]:
        return set(spelled_stems(self.search.query.plain, self.language))


async def stream(view: View, context: Mapping[str, Any]) -> AsyncIterator[str]:
    agent, search = view.agent, view.search
    asked = agent.part(Engines).start(
        search.query, search.page, again="again" in view.request.query_params
    )
    showing = agent.part(Showings).new()
    head, tail = _piece("search/web.html", view, showing=showing, **context).split(SEAM)
    yield head
    try:
        pages = []
        if search.page == 1 and not view.sense:
            pages = await asyncio.to_thread(
                history.find, agent, search.query, READ_PAGES, search.topic_id
            )
        yield _piece("search/opening.html", view, pages=pages)
        is_familiar = search.personal and sum(view.is_named_in(page.title) for page in pages) > 1
        # A sense is only known once every result is in.
        async for outcome in unfold(agent, search, asked, None if view.sense else PATIENCE):
            placed = _place(view, showing, outcome, is_familiar)
            yield _piece("search/results.html", view, placed=placed)
        ending = await _ending(view, showing, outcome)
        yield _piece("search/ending.html", view, **context, **ending)
    except EXPECTED as error:
        yield Markup('<p class="notice bad" role="alert">{}</p>').format(error)
    yield tail


def _place(
    view: View, showing: Showing, outcome: Outcome, is_familiar: bool
) -> list[tuple[int, Result]]:
    if chosen := [result for result in outcome.results if result.sense == view.sense]:
        return showing.place(chosen)
    shown = [result for result in outcome.results if result.shown]
    if outcome.complete or outcome.overdue:
        return showing.place(shown)
    if is_familiar and not outcome.personalised:
        # The user has read about this, and it seems that only other senses have come so far.
        return showing.place(shown, room=1)
    weight = sum(answer.engine.weight for answer in outcome.answers if answer.hits)
    return showing.place(shown, room=int(EARLY_PLACES * weight))


async def _ending(view: View, showing: Showing, outcome: Outcome) -> dict[str, Any]:
    query, results = view.search.query, outcome.results
    placed = [result.key for result in showing.results]
    best = [result.key for result in results if result.shown]
    senses = Counter(result.sense for result in results if result.sense)
    in_sense = view.sense in senses
    has_more = any(answer.hits and answer.listing.more for answer in outcome.answers)
    return {
        "outcome": outcome,
        "count": len(placed),
        "folded": [] if in_sense else showing.place(results),
        "senses": senses,
        "own_senses": _own_senses(outcome),
        "in_sense": in_sense,
        "unsorted": not in_sense
        and not (set(best[:TOP]) <= set(placed[: 2 * TOP]) and set(placed) <= set(best)),
        "has_more": has_more and view.search.page < MAX_PAGE,
        "narrower": await asyncio.to_thread(narrower_queries, view.agent, query, results),
        "wider": wider(query, view.language) if len(best) < LITTLE_LEFT else [],
    }


def _own_senses(outcome: Outcome) -> Counter[str | None]:
    """Those with more results shown than folded, when some others are folded."""
    shown = Counter(result.sense for result in outcome.results if result.shown)
    folded = Counter(result.sense for result in outcome.results if not result.shown)
    return shown - folded if folded else Counter()


def _piece(name: str, view: View, **context: Any) -> str:
    return templates.get_template(name).render(page_context(view.request), view=view, **context)
