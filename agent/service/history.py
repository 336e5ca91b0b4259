"""Searching the pages that the user has read, by their words and by their meaning. No network."""

import re
from collections import Counter
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from agent.errors import BadUsage
from agent.search.merging import RANK_OFFSET
from agent.search.query import Query, one_line, parse, tokens
from agent.service.agent import Agent
from agent.service.operations import operation
from agent.text.document import Document
from agent.text.terms import is_stop_word, stem
from profile_store import experiences, history, texts

MAX_PAGES = 1000
SPARE = 20  # candidates beyond the limit, for those that turn out to be disliked or ruled out
# A page that lacks the words has to mean much the same; unrelated ones seldom reach 0.3.
SAME_MEANING = 0.33
MEANING_WEIGHT = 0.7  # of its vote, so that a page with the very words comes first
EXCERPT_LENGTH, EXCERPT_LEAD = 220, 60


@dataclass(frozen=True)
class ReadPage:
    url: str
    title: str
    snippet: str
    read_at: float
    topic_id: int | None
    topic: str | None
    match: str  # "words", or "meaning" alone


def find(agent: Agent, query: Query, limit: int, topic_id: int | None = None) -> list[ReadPage]:
    """Best first, by the fusion of the two rankings. Blocks."""
    language = agent.settings.profile.languages[0]
    wanted = [term for term in query.wanted if tokens(term)]
    wanted = [
        term for term in wanted if term in query.phrases or not is_stop_word(term.lower(), language)
    ] or wanted
    with agent.learner.reading() as profile:
        labels = {topic.id: topic.label for topic in profile.hierarchy.topics.values()}
        has_meanings = len(profile.cases) > 0 and not agent.describer.words_only
        branch = [] if topic_id is None else profile.hierarchy.branch(topic_id)
    scope = history.Scope([site.domain for site in query.sites], branch)
    with agent.store.reading() as db:
        if wanted:
            by_words = history.matching(db, wanted, query.unwanted, scope, limit + SPARE)
        else:
            by_words = [] if query.wanted else history.latest(db, scope, limit + SPARE)
    is_loose = has_meanings and wanted and not query.phrases
    by_meaning = _by_meaning(agent, query, limit + SPARE) if is_loose else []
    votes: Counter[int] = Counter()
    for weight, ids in ((1, by_words), (MEANING_WEIGHT, by_meaning)):
        votes.update({id: weight / (RANK_OFFSET + rank) for rank, id in enumerate(ids)})

    found: list[ReadPage] = []
    with agent.store.reading() as db:
        pages, contents = experiences.by_id(db, votes), texts.by_id(db, votes)
    for id, _ in votes.most_common():
        if len(found) == limit:
            break
        page, text = pages.get(id), contents[id].text if id in contents else ""
        if not page or page.rating < 0 or (branch and page.topic_id not in branch):
            continue
        if query.admits(page.url, f"{page.title} {text}"):
            found.append(
                ReadPage(
                    page.url,
                    page.title or page.url,
                    _excerpt(text, wanted, language),
                    page.read_at,
                    page.topic_id,
                    labels.get(page.topic_id or 0),
                    "words" if id in by_words else "meaning",
                )
            )
    return found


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


def _by_meaning(agent: Agent, query: Query, count: int) -> list[int]:
    [description] = agent.describer.describe([Document(title=query.plain)])
    with agent.learner.reading() as profile:
        nearest = profile.cases.nearest(description.vector, count)
    return [id for id, cosine in nearest if cosine >= SAME_MEANING]


def _excerpt(text: str, wanted: list[str], language: str) -> str:
    """The passage around the first wanted term, or else the opening."""
    roots = (re.escape(stem(term.lower(), language)) for term in wanted)
    found = re.search(rf"(?<![a-z])(?:{'|'.join(roots)})", text, re.IGNORECASE)
    start = max(found.start() - EXCERPT_LEAD, 0) if found else 0
    if start and found:
        start = text.find(" ", start, found.start()) + 1 or start
    end = start + EXCERPT_LENGTH
    if end < len(text):
        end = max(text.rfind(" ", end - EXCERPT_LEAD, end), 0) or end
    return "…" * bool(start) + one_line(text[start:end]) + "…" * (end < len(text))
