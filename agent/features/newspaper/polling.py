"""Polling feeds and followed topics' searches. A failing source does not affect the others."""

import asyncio
import logging
from dataclasses import asdict, dataclass
from itertools import count, pairwise

import httpx

from agent.base.addresses import host_of
from agent.base.errors import Failure
from agent.base.faults import describe
from agent.base.fetch import retry_after
from agent.base.progress import Progress, no_progress
from agent.core.agent import Agent
from agent.core.fetched_pages import anonymous_request, describe_status
from agent.features.newspaper import evolution, followed_queries, schedule
from agent.features.newspaper.feeds import MAX_ENTRIES, MAX_FEED, Feed, entry_for, read_feed
from agent.features.newspaper.intake import Intake
from agent.features.search.api import Engines, ask_engines
from profile_store import newspaper, queries, sources
from profile_store.database import Connection
from profile_store.records import DAY
from profile_store.sources import Source

log = logging.getLogger(__name__)

CONCURRENT_POLLS = 6
TIMEOUT = 20
PARSE_SECONDS = 30  # The largest feed allowed takes a few seconds.
SEARCH_INTERVAL = DAY  # Results change slowly, and engines block those who ask often.
MAX_ITEM_AGE = 30 * DAY
MAX_ITEMS = 2 * MAX_ENTRIES  # For each feed.
MAX_RESULTS = 1000  # For each followed topic. A result that is dropped can be found anew.
PERMANENT = (httpx.codes.MOVED_PERMANENTLY, httpx.codes.PERMANENT_REDIRECT)
ACCEPT = (
    "application/atom+xml, application/rss+xml, application/feed+json;q=0.9,"
    " application/xml;q=0.9, */*;q=0.5"
)


@dataclass(frozen=True)
class PollResult:
    """What a poll brought: a feed, a problem, or neither when nothing has changed."""

    feed: Feed | None = None
    etag: str = ""
    modified: str = ""
    problem: str = ""
    retry_after: float = 0
    gone: bool = False
    moved_to: str = ""
    query_id: int | None = None


class Poller:
    def __init__(self, agent: Agent, engines: Engines, intake: Intake) -> None:
        self._agent = agent
        self._engines = engines
        self.intake = intake
        self._polling = asyncio.Lock()

    async def refresh(self, progress: Progress = no_progress) -> None:
        """Poll what is due, and judge what is new or stale."""
        await self.poll_due(progress)
        await asyncio.to_thread(self.intake.catch_up, progress)

    async def poll_due(self, progress: Progress = no_progress) -> None:
        async with self._polling:
            with self._agent.store.reading() as db:
                due = sources.due(db, self._agent.now())
            waiting, done = iter(due), count(1)

            async def work() -> None:
                for source in waiting:
                    await self.poll(source)
                    progress("Checking sources", next(done), len(due))

            await asyncio.gather(*(work() for _ in range(CONCURRENT_POLLS)))

    async def poll(self, source: Source) -> tuple[int, str]:
        """Returns the source's id, which is another's if it moved to that one, and any problem."""
        try:
            outcome = await (self._fetch(source) if source.url else self._search(source))
        except Failure as failure:
            outcome = PollResult(problem=str(failure))
        except Exception as error:
            log.error("%s", describe(error))
            outcome = PollResult(problem="it could not be read")
        source_id = await asyncio.to_thread(self._record, source, outcome)
        if source.evolves:
            await asyncio.to_thread(followed_queries.evolve, self._agent, source_id)
        return source_id, outcome.problem

    async def _fetch(self, source: Source) -> PollResult:
        known = {"If-None-Match": source.etag, "If-Modified-Since": source.modified}
        headers = {"Accept": ACCEPT} | {name: v for name, v in known.items() if v and v.isascii()}
        request = anonymous_request(source.url or "", headers)
        answer = await self._agent.outbound.fetcher.fetch(
            request, limit=MAX_FEED, timeout=TIMEOUT, trusted=source.trusted
        )
        if answer.status_code == httpx.codes.NOT_MODIFIED:
            return PollResult(moved_to=_new_address(answer))
        if not answer.is_success:
            return PollResult(
                problem=describe_status(answer),
                retry_after=retry_after(answer, self._agent.now()) or 0,
                # The end of a temporary redirect does not speak for the feed's own address.
                gone=answer.status_code == httpx.codes.GONE
                and all(hop.status_code in PERMANENT for hop in answer.history),
            )
        # Links are relative to the feed's address, but must not inherit its password.
        base = str(answer.url.copy_with(userinfo=b""))
        feed = await self._agent.worker.run(
            base, read_feed, answer.content, base, self._agent.now(), seconds=PARSE_SECONDS
        )
        etag, modified = (answer.headers.get(name, "") for name in ("ETag", "Last-Modified"))
        return PollResult(feed, etag, modified, moved_to=_new_address(answer))

    async def _search(self, source: Source) -> PollResult:
        with self._agent.store.reading() as db:
            query = evolution.next_to_ask(queries.of(db, source.id), self._agent.now())
        if not query:
            return PollResult(problem="it has no query left to send")
        found, answers = await ask_engines(self._engines, query.text, background=True)
        if all(answer.failed for answer in answers):
            return PollResult(problem="no search engine answered")
        now = self._agent.now()
        hits = [each.hit for each in found[:MAX_ENTRIES]]
        entries = [entry_for(hit.url, hit.title, hit.snippet, now) for hit in hits]
        return PollResult(Feed(source.title, entries), query_id=query.id)

    def _record(self, source: Source, outcome: PollResult) -> int:
        now, settings = self._agent.now(), self._agent.settings.newspaper
        failures = source.failures + 1 if outcome.problem else 0
        interval = settings.poll_minutes * 60 if source.url or failures else SEARCH_INTERVAL
        with self._agent.store.writing() as db:
            if sources.get(db, source.id) is None:
                return source.id
            sources.update(
                db,
                source.id,
                polled_at=now,
                due_at=now + schedule.wait(interval, failures, outcome.retry_after),
                failures=failures,
                problem=outcome.problem,
                gone=outcome.gone,
            )
            if outcome.query_id:
                live = [query.id for query in queries.of(db, source.id) if query.is_live]
                if outcome.query_id not in live:  # It was vetoed or forgotten meanwhile.
                    return source.id
                queries.change(db, [outcome.query_id], asked_at=now)
            if feed := outcome.feed:
                if source.url:
                    marks = {"etag": outcome.etag, "modified": outcome.modified, "card": feed.card}
                    sources.update(db, source.id, title=source.title or feed.title, **marks)
                _receive(db, source, feed, outcome.query_id, now)
            return _move(db, source, outcome.moved_to) if outcome.moved_to else source.id


def _receive(db: Connection, source: Source, feed: Feed, query_id: int | None, now: float) -> None:
    newspaper.receive(db, source, list(map(asdict, feed.entries)), now, query_id)
    if feed.card != source.card:
        newspaper.make_stale(db, source.id)
    if feed.card:  # A recommendation that was taken back no longer counts.
        before, most = now, 0
    elif source.url:
        before, most = now - MAX_ITEM_AGE, MAX_ITEMS
    else:  # Search results drop out and return, so they expire by count and never by age.
        before, most = 0, MAX_RESULTS
    newspaper.expire(db, source.id, [entry.key for entry in feed.entries], before, most)


def _new_address(answer: httpx.Response) -> str:
    """Where the first redirects lead, as far as they are permanent and keep to HTTPS."""
    address = ""
    for hop, following in pairwise([*answer.history, answer]):
        old, new = hop.url, following.url
        if hop.status_code not in PERMANENT or (old.scheme, new.scheme) == ("https", "http"):
            break
        if (first := answer.history[0].url).userinfo and new.host == first.host:
            new = new.copy_with(userinfo=first.userinfo)
        address = str(new)
    return address


def _move(db: Connection, source: Source, url: str) -> int:
    """Give a feed its new address, or join it to the one that has it. Returns its id then."""
    if twin := next((s for s in sources.load(db) if s.url == url and s.id != source.id), None):
        newspaper.share(db, source.id, twin.id)
        sources.remove(db, [source.id])
        return twin.id
    # The user vouched for the host that they typed, and not for one that a server chose.
    trusted = source.trusted and host_of(url) == host_of(source.url or "")
    sources.update(db, source.id, url=url, trusted=trusted)
    return source.id
