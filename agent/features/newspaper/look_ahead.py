"""Look-ahead, after Lieberman's Letizia: exploring a page's best links before the user does.

Explorations are kept in memory only, and teach the profile nothing.
"""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from agent.base.addresses import host_of, is_private_host, is_web, key_of
from agent.base.config import whole_address
from agent.base.errors import BadUsage, Failure
from agent.base.lru import LRUDict
from agent.base.privacy import exclusion
from agent.base.progress import Progress, no_progress
from agent.core import sites
from agent.core.agent import Agent
from agent.core.events import Forgotten
from agent.core.fetched_pages import fetch_page
from agent.core.link_safety import is_download, may_change_state
from agent.core.rules import Page
from agent.core.scoring import judge
from agent.features.newspaper.feeds import shortened
from agent.profile.judging.relevance import Surface
from agent.text.document import Document
from profile_store import experiences

WAVES = 3  # The budget is split into this many rounds, so that deeper pages get a share.
MAX_DEPTH = 3
MAX_LINKS = 300  # Only a page's first links are judged.
PARENT_WEIGHT = 0.3  # A bland link on a good page is better than one on a bad page.
PAGES_KEPT = 20
MAX_SUMMARY = 240


@dataclass(frozen=True)
class QueuedLink:
    """A link that may be followed, and the titles of the pages on the way to it."""

    url: str
    priority: float
    via: tuple[str, ...]


@dataclass(frozen=True)
class Finding:
    url: str
    title: str
    summary: str
    relevance: float
    topic: str | None
    via: tuple[str, ...]


@dataclass
class Exploration:
    url: str
    budget: int
    tried: int = 0
    running: bool = True
    out_of_time: bool = False
    problem: str = ""
    finds: list[Finding] = field(default_factory=list)  # The best first.
    skipped: Counter[str] = field(default_factory=Counter)


class Explorer:
    """Runs explorations, and remembers the links of recently viewed pages."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self.links: LRUDict[str, Sequence[Document]] = LRUDict(PAGES_KEPT)
        self.explorations: LRUDict[str, Exploration] = LRUDict(PAGES_KEPT)
        self.in_view: str | None = None
        self._task: asyncio.Task[None] | None = None
        agent.on_view.add(self._note_view)
        agent.on_forget.add(self._forget)

    def start(self, url: str, progress: Progress = no_progress) -> asyncio.Task[None]:
        """Begin an exploration. There is one at a time: an earlier one ends with what it has."""
        if not is_web(url):
            raise BadUsage("Give the address of a page, such as https://example.com/.")
        if self._task:
            self._task.cancel()
        exploration = Exploration(url, self._agent.settings.look_ahead.pages)
        self.explorations[key_of(url)] = exploration
        crawl = _Crawl(self._agent, exploration, progress)
        self._task = asyncio.create_task(crawl.run(self.links.get(key_of(url))))
        self._task.add_done_callback(lambda _: setattr(exploration, "running", False))
        return self._task

    @property
    def is_busy(self) -> bool:
        return self._task is not None and not self._task.done()

    async def keep_ahead(self) -> None:
        """Explore from the page in view, if the user has switched that on."""
        if not self.is_busy:
            url, self.in_view = self.in_view, None
            is_on = self._agent.settings.look_ahead.always and not self._agent.home.paused
            if url and is_on and key_of(url) not in self.explorations:
                self.start(url)

    async def aclose(self) -> None:
        if self._task:
            self._task.cancel()

    def _note_view(self, url: str, links: Sequence[Document]) -> None:
        """Keep its links, so that looking ahead from it need not fetch it again."""
        self.links[key_of(url)] = links[:MAX_LINKS]
        self.in_view = url

    def _forget(self, _: Forgotten) -> None:
        """Clear everything, since any exploration may have passed through a forgotten page."""
        self.in_view = None
        self.links.clear()
        self.explorations.clear()
        if (task := self._task) and not task.done():
            task.get_loop().call_soon_threadsafe(task.cancel)


async def explore(explorer: Explorer, url: str, progress: Progress = no_progress) -> dict[str, Any]:
    url = whole_address(url)
    task = explorer.start(url, progress)
    exploration = explorer.explorations[key_of(url)]
    await asyncio.wait([task])
    if not task.cancelled():
        task.result()
    if exploration.problem:
        raise Failure(exploration.problem)
    return {
        "pages": [asdict(find) for find in exploration.finds],
        "tried": exploration.tried,
        "out_of_time": exploration.out_of_time,
        "skipped": dict(exploration.skipped),
    }


class _Crawl:
    """One exploration. Each round fetches the queued links with the highest priority."""

    def __init__(self, agent: Agent, exploration: Exploration, progress: Progress) -> None:
        self._agent = agent
        self._exploration = exploration
        self._progress = progress
        self._queue: list[QueuedLink] = []
        self._seen = {key_of(exploration.url)}

    async def run(self, links: Sequence[Document] | None) -> None:
        exploration = self._exploration
        with self._agent.store.reading() as db:
            if not experiences.count(db):
                exploration.problem = "The profile is empty, so no link is better than another."
                return
        try:
            async with asyncio.timeout(self._agent.settings.look_ahead.seconds):
                if links is None:
                    links = (await fetch_page(self._agent, exploration.url)).links
                await self._enqueue(links, via=(), parent_relevance=0)
                while self._queue and (left := exploration.budget - exploration.tried):
                    width = min(left, -(-exploration.budget // WAVES))
                    self._queue.sort(key=lambda queued: -queued.priority)
                    wave, self._queue = self._queue[:width], self._queue[width:]
                    await asyncio.gather(*map(self._visit, wave))
        except TimeoutError:
            exploration.out_of_time = True
        except Failure as failure:
            exploration.problem = f"That page cannot be explored: {str(failure).rstrip('.')}."

    async def _visit(self, queued: QueuedLink) -> None:
        exploration = self._exploration
        try:
            page = await fetch_page(self._agent, queued.url)
        except Failure as failure:
            exploration.skipped[str(failure)] += 1
            return
        finally:
            exploration.tried += 1
            self._progress("Looking ahead", exploration.tried, exploration.budget)
        key = key_of(page.document.url)
        if page.private or (key != key_of(queued.url) and key in self._seen):
            return
        self._seen.add(key)
        relevance = await asyncio.to_thread(self._judge, page.document, queued.via)
        if len(queued.via) + 1 < MAX_DEPTH and exploration.tried < exploration.budget:
            await self._enqueue(page.links, (*queued.via, page.document.title), relevance)

    def _judge(self, page: Document, via: tuple[str, ...]) -> float:
        """Return a page's relevance, and list the page if it passes the threshold and is unread."""
        ranking = judge(self._agent, [page], Surface.PAGES)
        judged = ranking.judgements[0]
        with self._agent.store.reading() as db:
            topics = self._agent.habits.outline(db).topics
            if ranking.shown() and not experiences.learned_by_key(db, [key_of(page.url)]):
                label = next((topics[t].label for t, _ in judged.topics if t in topics), None)
                summary = shortened(page.text.removeprefix(page.title), MAX_SUMMARY)
                relevance = round(judged.relevance, 3)
                find = Finding(page.url, page.title, summary, relevance, label, via)
                self._exploration.finds.append(find)
                self._exploration.finds.sort(key=lambda find: -find.relevance)
        return judged.relevance

    async def _enqueue(
        self, links: Sequence[Document], via: tuple[str, ...], parent_relevance: float
    ) -> None:
        allowed = [link for link in links[:MAX_LINKS] if self._admit(link)]
        allowed = await asyncio.to_thread(
            sites.unblocked, self._agent.store, allowed, lambda link: Page(link.url, link.title)
        )
        ranking = await asyncio.to_thread(judge, self._agent, allowed, Surface.LINKS)
        self._queue += [
            QueuedLink(link.url, judged.relevance + PARENT_WEIGHT * parent_relevance, via)
            for link, judged in zip(allowed, ranking.judgements, strict=True)
            if not judged.unwanted
        ]

    def _admit(self, link: Document) -> bool:
        """Whether a link is new and safe to fetch. A rejected link costs none of the budget."""
        if (key := key_of(link.url)) in self._seen:
            return False
        self._seen.add(key)
        return not (
            may_change_state(link.url, link.title)
            or is_download(link.url)
            or is_private_host(host_of(link.url))
            or exclusion(link.url, self._agent.settings.privacy)
        )
