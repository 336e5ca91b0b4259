"""Learning from the results that the user opens, and from those above them that they did not."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from agent.base.addresses import site_of
from agent.base.lru import LRUDict
from agent.base.privacy import exclusion
from agent.core import feedback
from agent.core.agent import Agent
from agent.features.search.results import Result
from profile_store import clicks

REMEMBERED = 50  # result pages, which may stay open in tabs for a long while


@dataclass
class ShownPage:
    """The results that one page has held, by the numbers that its links carry."""

    id: str = field(default_factory=secrets.token_urlsafe)
    numbers: dict[str, int] = field(default_factory=dict)
    results: dict[int, Result] = field(default_factory=dict)
    clicked: set[int] = field(default_factory=set)

    def numbered(self, results: Iterable[Result]) -> list[tuple[int, Result]]:
        """A result keeps its number from one draft of the page to the next."""
        listed = [(self.numbers.setdefault(r.key, len(self.numbers) + 1), r) for r in results]
        self.results.update(listed)
        return listed


class ClickTracker:
    """The latest pages, in memory only, so that a click need send nothing but numbers."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._pages: LRUDict[str, ShownPage] = LRUDict(REMEMBERED)
        agent.on_forget.add(lambda _: self._pages.clear())

    def new(self) -> ShownPage:
        page = ShownPage()
        self._pages[page.id] = page
        return page

    def click(self, page_id: str, numbers: Sequence[int]) -> None:
        """The last of these results was opened, and the others stood above it. Blocks."""
        agent, page = self._agent, self._pages.get(page_id)
        if not (page and numbers and page.results.keys() >= set(numbers)):
            return
        *above, opened = numbers
        result = page.results[opened]
        if opened in page.clicked or agent.home.paused:
            return
        page.clicked.add(opened)
        if exclusion(result.url, agent.settings.privacy):
            return
        click = clicks.Click(
            result.key, site_of(result.url), agent.now(), len(numbers), result.plain_rank
        )
        with agent.store.writing() as db:
            clicks.add(db, click)
        feedback.followed(agent, _cases(result))
        for passed in (page.results[number] for number in set(above) - page.clicked):
            if passed.shown and passed.because:
                feedback.passed_over(agent, passed.key, _cases(passed))


def _cases(result: Result) -> Sequence[int]:
    return [page.id for page in result.because]
