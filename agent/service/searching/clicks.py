"""Learning from the results that the user opens, and from those above them that they did not."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from agent.addresses import site_of
from agent.privacy import exclusion
from agent.recent import Recent
from agent.service import feedback
from agent.service.agent import Agent
from agent.service.searching.search_ranking import Result
from profile_store import clicks

REMEMBERED = 50  # result pages, which may stay open in tabs for a long while


@dataclass
class Showing:
    """The results on one page, in the order in which they stand there."""

    id: str = field(default_factory=secrets.token_urlsafe)
    results: list[Result] = field(default_factory=list)
    clicked: set[int] = field(default_factory=set)

    def place(self, results: Iterable[Result], room: int | None = None) -> list[tuple[int, Result]]:
        """Add those that are new, up to `room` in all, and number them. None ever moves."""
        placed = {result.key for result in self.results}
        new = [result for result in results if result.key not in placed]
        self.results += new if room is None else new[: max(room - len(placed), 0)]
        return list(enumerate(self.results, start=1))[len(placed) :]


class Showings:
    """The latest pages, in memory only, so that a click need send nothing but its place."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._pages: Recent[str, Showing] = Recent(REMEMBERED)

    def new(self) -> Showing:
        page = Showing()
        self._pages[page.id] = page
        return page

    def click(self, page_id: str, rank: int) -> None:
        """Note that the result in this place, counted from 1, was opened. Blocks."""
        agent, page = self._agent, self._pages.get(page_id)
        if not page or rank in page.clicked or not 1 <= rank <= len(page.results):
            return
        page.clicked.add(rank)
        result = page.results[rank - 1]
        if agent.home.paused or exclusion(result.url, agent.settings.privacy):
            return
        if result.personalised:
            click = clicks.Click(
                result.key, site_of(result.url), agent.now(), rank, result.plain_rank
            )
            with agent.store.writing() as db:
                clicks.add(db, click)
        feedback.followed(agent, _cases(result))
        for place, above in enumerate(page.results[: rank - 1], start=1):
            if above.shown and above.because and place not in page.clicked:
                feedback.passed_over(agent, above.key, _cases(above))


def _cases(result: Result) -> Sequence[int]:
    return [page.id for page in result.because]
