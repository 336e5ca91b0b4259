"""Fetching the text of imported pages, of which a history or a bookmark has only the title."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import batched
from urllib.parse import unquote

from agent.base.addresses import key_of, path_of
from agent.base.errors import Failure
from agent.base.progress import Progress
from agent.core.agent import Agent
from agent.core.fetched_pages import fetch_page
from agent.text.document import Document
from agent.text.terms import MAX_CHARACTERS, is_stop_word, words
from agent.text.titles import without_site_name
from profile_store import experiences, texts
from profile_store.database import Store
from profile_store.records import Experience

# This keeps one site from using up the whole limit, and keeps the load on it low.
MAX_PAGES_PER_SITE = 50
CONCURRENCY = 4
LOOKED_UP_AT_ONCE = 2000


async def fetch(
    agent: Agent, urls: Iterable[str], limit: int, progress: Progress
) -> dict[str, int]:
    """Ask for at most `limit` of the pages that were learned without text, the best first."""
    wanted = (await asyncio.to_thread(_without_text, agent.store, urls))[:limit]
    waiting, outcome = iter(wanted), Counter(fetched=0, failed=0)

    async def work() -> None:
        for experience in waiting:
            outcome["fetched" if await _fill(agent, experience) else "failed"] += 1
            progress("Fetching text", outcome.total(), len(wanted))

    await asyncio.gather(*(work() for _ in range(CONCURRENCY)))
    return dict(outcome)


def _without_text(store: Store, urls: Iterable[str]) -> list[Experience]:
    lacking = []
    with store.reading() as db:
        for keys in batched({key_of(url) for url in urls}, LOOKED_UP_AT_ONCE):
            known = experiences.by_key(db, keys).values()
            held = texts.by_id(db, (each.id for each in known))
            lacking += [each for each in known if each.rating >= 0 and not held[each.id].text]
    lacking.sort(key=lambda each: (each.interest, each.read_at), reverse=True)
    taken: Counter[str] = Counter()
    chosen = []
    for each in lacking:
        taken[each.site] += 1
        if taken[each.site] <= MAX_PAGES_PER_SITE:
            chosen.append(each)
    return chosen


def _is_another_page(document: Document, wanted: Experience) -> bool:
    """Whether a redirect led to a front page or a gate, and not to the page's new address."""
    if key_of(document.url) == key_of(wanted.url):
        return False
    before, after = (path_of(url).strip("/") for url in (wanted.url, document.url))
    if before == after:
        return False
    # A gate is told where to send the visitor afterwards.
    is_gate = f"/{before}" in unquote(document.url.partition("?")[2])
    if before and (is_gate or not (after or "?" in document.url)):
        return True
    named = {
        word
        for word in words(without_site_name(wanted.title, wanted.url))
        if not is_stop_word(word)
    }
    return len(named) > 1 and named.isdisjoint(
        words(f"{document.title} {document.text[:MAX_CHARACTERS]}")
    )


async def _fill(agent: Agent, experience: Experience) -> bool:
    try:
        page = await fetch_page(agent, experience.url)
    except Failure:
        return False
    if page.private or not page.document.text or _is_another_page(page.document, experience):
        return False
    title = experience.title or page.document.title
    document = replace(page.document, url=experience.url, title=title)
    # A fetch is not a visit by the user, so it is undated and carries no interest.
    text = document.observed(agent.now(), interest=0, source="fetched", dated=False)
    await asyncio.to_thread(agent.learner.record, [text])
    return True
