"""Searching the pages that the user has read, by their words and by their meaning. No network."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from itertools import batched, islice
from typing import Any

from agent.errors import BadUsage
from agent.search.excerpts import excerpt
from agent.search.meaning import is_understood
from agent.search.merging import RANK_OFFSET
from agent.search.query import Query, parse, tokens
from agent.service.agent import Agent
from agent.service.operations import operation
from agent.text.document import Document
from agent.text.terms import is_stop_word
from profile_store import experiences, history, texts
from profile_store.database import Connection
from profile_store.records import Experience

MAX_PAGES = 1000
SPARE = 20  # candidates beyond the limit, for those that turn out to be disliked or ruled out
# The cosine that a page needs without the words; unrelated ones seldom reach 0.3. Beside pages
# that do have the words, it has to mean much the same.
RELATED, SAME_MEANING = 0.33, 0.5
MEANING_WEIGHT = 0.7  # of its vote, so that a page with the very words comes first


@dataclass(frozen=True)
class ReadPage:
    url: str
    title: str
    snippet: str
    read_at: float
    topic_id: int | None
    topic: str | None
    match: str  # "words", or "meaning" alone


@operation
def search(agent: Agent, query: str, limit: int = 10) -> dict[str, Any]:
    if not 1 <= limit <= MAX_PAGES:
        raise BadUsage(f"The limit must be a number from 1 to {MAX_PAGES:,}.")
    return {
        "results": [
            asdict(page) | {"read_at": f"{datetime.fromtimestamp(page.read_at, UTC):%FT%TZ}"}
            for page in find(agent, parse(query), limit)
        ]
    }


def find(agent: Agent, query: Query, limit: int, topic_id: int | None = None) -> list[ReadPage]:
    """Best first, by the fusion of the two rankings. Blocks."""
    language, count = agent.settings.profile.languages[0], limit + SPARE
    terms = _terms(query, language)
    with agent.learner.reading() as profile:
        topics = dict(profile.hierarchy.topics)
        branch = [] if topic_id is None else profile.hierarchy.branch(topic_id)
        has_cases = len(profile.cases) > 0
    scope = history.Scope([site.domain for site in query.sites], branch)

    with agent.store.reading() as db:
        if terms:
            by_words = history.matching(db, terms, query.unwanted, scope, count)
        else:
            by_words = [] if query.wanted else history.latest(db, scope, count)
    by_meaning = _by_meaning(agent, query, by_words, count) if terms and has_cases else []
    votes: Counter[int] = Counter()
    for weight, ids in ((1, by_words), (MEANING_WEIGHT, by_meaning)):
        votes.update({id: weight / (RANK_OFFSET + rank) for rank, id in enumerate(ids)})

    with agent.store.reading() as db:
        matches = (
            ReadPage(
                page.url,
                page.title or page.url,
                excerpt(text, terms, language),
                page.read_at,
                page.topic_id,
                topics[page.topic_id].label if page.topic_id in topics else None,
                "words" if page.id in by_words else "meaning",
            )
            for page, text in _pages(db, [id for id, _ in votes.most_common()], limit)
            if page.rating >= 0
            and (not branch or page.topic_id in branch)
            and (page.id in by_words or is_understood(page.title or text[:200], agent.describer))
            and query.admits(page.url, f"{page.title} {text}")
        )
        return list(islice(matches, limit))


def _terms(query: Query, language: str) -> list[str]:
    """What a page must hold. "How to bake" need not hold "how", unless that is all there is."""
    terms = [term for term in query.wanted if tokens(term)]
    return [
        t for t in terms if t in query.phrases or not is_stop_word(t.lower(), language)
    ] or terms


def _by_meaning(agent: Agent, query: Query, by_words: list[int], count: int) -> list[int]:
    if query.phrases or not is_understood(query.plain, agent.describer):
        return []
    [description] = agent.describer.describe([Document(title=query.plain)])
    with agent.learner.reading() as profile:
        nearest = profile.cases.nearest(description.vector, count)
    bar = SAME_MEANING if by_words else RELATED
    return [id for id, cosine in nearest if cosine >= bar or id in by_words]


def _pages(db: Connection, ids: list[int], at_once: int) -> Iterator[tuple[Experience, str]]:
    """Texts are long, so no more are read than are asked for."""
    for batch in batched(ids, at_once):
        pages, contents = experiences.by_id(db, batch), texts.by_id(db, batch)
        yield from ((pages[id], contents[id].text) for id in batch if id in contents)
