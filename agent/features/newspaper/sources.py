"""Choosing the newspaper's sources: feeds, feeds on offer, and searches for followed topics."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any

from agent.base.addresses import is_web, key_of, site_of, stripped
from agent.base.config import whole_address
from agent.base.errors import BadUsage, Failure
from agent.base.progress import Progress, no_progress
from agent.core.agent import Agent
from agent.core.fetched_pages import fetch_page
from agent.core.rendering import counted
from agent.features.newspaper import followed_queries
from agent.features.newspaper.feeds import NOT_A_FEED, read_opml
from agent.features.newspaper.polling import Poller
from agent.features.topics.api import keep_in_place
from agent.text.query import one_line, parse
from profile_store import experiences, newspaper, sources
from profile_store.database import Connection, Store
from profile_store.sources import Offer, Source

MAX_SOURCES = 2000
PAGES_BEFORE_OFFER = 3

_OF_COMMENTS = re.compile(r"comments(?![a-z])|comment[-_]?(feed|rss)", re.IGNORECASE)


class _NotAFeed(Failure):
    """The address answered with something else, such as a page that may name a feed."""


def listed(store: Store) -> dict[str, Any]:
    with store.reading() as db:
        counts = newspaper.counts(db)
        return {
            "sources": [_source_json(each, counts.get(each.id, 0)) for each in sources.load(db)],
            "offers": [vars(offer) for offer in offers(db)],
        }


async def add(agent: Agent, poller: Poller, address: str) -> str:
    """Subscribe to a feed, a card, or the feed that a page names. A typed address is trusted."""
    url = _without_feed_scheme(whole_address(address))
    if not is_web(url):
        raise BadUsage("Give the address of a feed or a site, such as https://example.com/feed.")
    try:
        return await _subscribe(agent.store, poller, url, trusted=True)
    except _NotAFeed as refusal:
        try:
            named = _main_feed((await fetch_page(agent, url)).feeds)
        except Failure as failure:
            raise Failure(
                f"No feed could be looked for on {site_of(url)}: {failure}. "
                "Nothing was added; give the feed's own address."
            ) from failure
        if not named:
            raise refusal
    return await _subscribe(agent.store, poller, named, trusted=False)


def add_opml(store: Store, data: bytes) -> dict[str, int]:
    """Subscribe to the feeds of an OPML file, and count them. They are fetched in the next round.

    Anyone may have written the file, so a private address in it is not trusted.
    """
    found = {_without_feed_scheme(url): title for url, title in read_opml(data).items()}
    usable = {url: title for url, title in found.items() if is_web(url)}
    with store.writing() as db:
        known = {_identity(source.url) for source in sources.load(db) if source.url}
        new = {_identity(url): url for url in usable if _identity(url) not in known}
        _check_capacity(db, len(new))
        for url in new.values():
            sources.add(db, url=url, title=usable[url])
    return {"feeds": len(found), "added": len(new), "unusable": len(found) - len(usable)}


def remove(store: Store, source_id: int) -> str:
    with store.writing() as db:
        source = required(db, source_id)
        if source.card:
            newspaper.make_stale(db, source.id)
        sources.remove(db, [source.id])
    return f"Removed “{name_of(source)}” and its items."


async def follow(
    agent: Agent, poller: Poller, topic_id: int, query: str = "", evolve: bool | None = None
) -> str:
    """Search for a topic every day, by a query or else by its label.

    Unless `evolve` says otherwise, a query that is given is the only one that the engines get.
    """
    evolves = not query.strip() if evolve is None else evolve

    def save_search() -> Source:
        keep_in_place(agent.learner, topic_id)
        with agent.store.writing() as db:
            topic = agent.habits.outline(db).require(topic_id)
            words = one_line(query) or topic.label
            parse(words)
            former = sources.following(db, topic_id)
            # The form is prefilled with the label or the former query, so neither counts as typed.
            is_kept = former is not None and former.from_label and words == former.title
            values = {
                "title": words,
                "from_label": words == topic.label or is_kept,
                "evolves": evolves,
            }
            if not former:
                _check_capacity(db, 1)
            source_id = (former or sources.add(db, topic_id=topic_id, **values)).id
            sources.update(db, source_id, **values)
            followed_queries.begin(
                db, source := required(db, source_id), former.title if former else None
            )
            return source

    source = await asyncio.to_thread(save_search)
    added = await _announce(agent.store, poller, *await poller.poll(source))
    if not evolves:
        return f"{added} These words go to your search engines once a day."
    return (
        f"{added} Once a day, your search engines get a query made of words that this topic’s "
        "pages share. You can fix or veto each."
    )


def remember_feed(store: Store, url: str, feeds: Sequence[str]) -> None:
    """Keep the feed that a learned page names, to offer it if its site is read often."""
    if feed := _main_feed(feeds):
        with store.writing() as db:
            for page in experiences.learned_by_key(db, [key_of(url)]).values():
                sources.offer(db, page.id, page.site, stripped(feed))


def offers(db: Connection) -> list[Offer]:
    return sources.open_offers(db, PAGES_BEFORE_OFFER)


async def answer(store: Store, poller: Poller, site: str, accept: bool) -> str:
    """Take or decline an offered feed. A page chose its address, so that is not trusted."""

    def close() -> None:
        with store.writing() as db:
            sources.answer_offer(db, site)

    with store.reading() as db:
        if not (url := sources.offered(db, site)):
            raise BadUsage(f"No feed is on offer for {site}.")
    notice = f"The feed of {site} will not be offered again."
    if accept:
        notice = await _subscribe(store, poller, url, trusted=False)
    await asyncio.to_thread(close)
    return notice


async def check(store: Store, poller: Poller, progress: Progress = no_progress) -> None:
    """Ask every source now, whether or not it is due."""
    await asyncio.to_thread(make_due, store)
    await poller.refresh(progress)


def make_due(store: Store) -> None:
    with store.writing() as db:
        sources.make_all_due(db)


async def _subscribe(store: Store, poller: Poller, url: str, *, trusted: bool) -> str:
    """Add a feed and poll it. A new one that cannot be read is not kept."""

    def save() -> tuple[Source, bool]:
        with store.writing() as db:
            for source in sources.load(db):
                if source.url and _identity(source.url) == _identity(url):
                    sources.update(db, source.id, url=url, trusted=trusted or source.trusted)
                    return required(db, source.id), False
            _check_capacity(db, 1)
            return sources.add(db, url=url, title="", trusted=trusted), True

    source, is_new = await asyncio.to_thread(save)
    source_id, problem = await poller.poll(source)
    if problem and is_new:
        await asyncio.to_thread(remove, store, source_id)
    if problem and (is_new or problem == NOT_A_FEED):
        kind = _NotAFeed if problem == NOT_A_FEED else Failure
        raise kind(f"“{name_of(source)}” cannot be read: {problem}. Nothing was added.")
    return await _announce(store, poller, source_id, problem)


async def _announce(store: Store, poller: Poller, source_id: int, problem: str) -> str:
    """Judge a new source's items, and return the message for the user."""
    await asyncio.to_thread(poller.intake.catch_up)
    with store.reading() as db:
        source, items = required(db, source_id), newspaper.counts(db).get(source_id, 0)
    name = name_of(source)
    if problem:
        again = "" if source.gone else " It is listed, and will be tried again."
        raise Failure(f"“{name}” cannot be read: {problem}.{again}")
    if source.card:
        return f"Following “{name}”, who recommends {counted(items, 'page')}."
    return f"Added “{name}”, with {counted(items, 'item')}."


def _without_feed_scheme(url: str) -> str:
    """Some readers write feed://host/path, or feed:https://host/path."""
    return re.sub("^feed://", "https://", url).removeprefix("feed:")


def _main_feed(feeds: Sequence[str]) -> str | None:
    return next((url for url in feeds if is_web(url) and not _OF_COMMENTS.search(url)), None)


def _identity(url: str) -> tuple[str, str]:
    """A feed's key with its query string, since two feeds may differ only in a secret token."""
    return key_of(url), url.partition("?")[2]


def _check_capacity(db: Connection, more: int) -> None:
    if sources.count(db) + more > MAX_SOURCES:
        raise Failure(f"The newspaper takes {MAX_SOURCES:,} sources at most; nothing was added.")


def required(db: Connection, source_id: int) -> Source:
    if source := sources.get(db, source_id):
        return source
    raise BadUsage(
        f"There is no source {source_id}; `personal-searcher feeds` lists them.",
        on_page=f"There is no source {source_id} in your list now.",
    )


def name_of(source: Source) -> str:
    return source.title or site_of(source.url or "")


def _source_json(source: Source, items: int) -> dict[str, Any]:
    return {
        "id": source.id,
        "title": name_of(source),
        "url": source.url,
        "topic_id": source.topic_id,
        "status": "failing" if source.problem else "ok" if source.polled_at else "waiting",
        "problem": source.problem,
        "card": source.card is not None,
        "evolves": source.evolves,
        "gone": source.gone,
        "items": items,
        "polled_at": source.polled_at,
        "due_at": source.due_at,
    }
