"""Searching the pages that the user has read, by their words and by their meaning. No network."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import batched, islice
from typing import Any

from agent.base.addresses import key_of
from agent.base.errors import BadUsage
from agent.base.observation import is_placeholder
from agent.core.agent import Agent
from agent.core.learner import Learner
from agent.features.reading.excerpts import excerpt
from agent.text.document import Document
from agent.text.query import Query, parse, tokens
from agent.text.terms import is_stop_word
from profile_store import history
from profile_store.database import Connection
from profile_store.records import verb_for

RANK_OFFSET = 10  # In reciprocal rank fusion.
MAX_PAGES = 1000
SPARE = 20  # candidates beyond the limit, for those that turn out to be disliked or ruled out
SPARE_WITH_OPERATORS = 1000  # the index knows no paths or exact forms, so most may be ruled out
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
    match: str  # "words" of its text or address, or "meaning" alone
    verb: str  # "read", "liked" or "bookmarked"


def search(agent: Agent, query: str, limit: int = 10) -> dict[str, Any]:
    if not 1 <= limit <= MAX_PAGES:
        raise BadUsage(f"The limit must be a number from 1 to {MAX_PAGES:,}.")
    return {
        "results": [
            vars(page) | {"read_at": f"{datetime.fromtimestamp(page.read_at, UTC):%FT%TZ}"}
            for page in find_read_pages(agent, parse(query), limit)
        ]
    }


def find_read_pages(
    agent: Agent, query: Query, limit: int, topic_id: int | None = None
) -> list[ReadPage]:
    """Best first, by the fusion of the rankings. Blocks."""
    language = agent.settings.profile.languages[0]

    def understands(title: str, text: str) -> bool:
        return agent.describer.understands(Document(title=title, text=text[:100]))

    terms = _terms(query, language)
    scope = history.Scope([site.domain for site in query.sites], _branch(agent.learner, topic_id))
    exact = replace(query, phrases=(*query.phrases, *filter(_has_sign, terms)))
    unwanted = [term for term in query.unwanted if not _has_sign(term)]
    candidates = limit + (SPARE_WITH_OPERATORS if _has_operators(exact) else SPARE)
    with agent.store.reading() as db:
        if terms:
            by_words = history.matching(db, terms, unwanted, scope, candidates)
        else:
            by_words = [] if query.wanted else history.latest(db, scope, candidates)
        by_meaning = (
            _by_meaning(agent, query, by_words, limit) if terms and not query.phrases else []
        )
        by_address = _by_address(db, terms, scope, candidates)
        literal = {*by_words, *by_address}
        written = [spelling for term in terms for spelling in history.spellings(term)]
        matches = (
            ReadPage(
                page.url,
                page.title or page.url,
                excerpt(page.text, written, language),
                page.read_at,
                page.topic_id,
                page.topic,
                "words" if page.id in literal else "meaning",
                verb_for(page.rating, page.reason),
            )
            # Texts are long, so no more are read than are asked for.
            for batch in batched(_fused(by_words, by_address, by_meaning), limit)
            for page in history.pages(db, batch, scope)
            if not is_placeholder(page.url)
            and (page.id in literal or understands(page.title, page.text))
            and exact.admits(page.url, f"{page.title} {page.text}")
        )
        return list(islice(matches, limit))


def _branch(learner: Learner, topic_id: int | None) -> list[int]:
    if topic_id is None:
        return []
    with learner.reading() as profile:
        return profile.hierarchy.branch(topic_id)


def _terms(query: Query, language: str) -> list[str]:
    """What a page must hold. "How to bake" need not hold "how", unless that is all there is."""
    terms = [term for term in query.wanted if tokens(term)]
    return [
        t for t in terms if t in query.phrases or not is_stop_word(t.lower(), language)
    ] or terms


def _has_sign(term: str) -> bool:
    """To the index, "C++" and "C#" are both "C"."""
    return term.endswith(("+", "#"))


def _has_operators(query: Query) -> bool:
    return bool(query.phrases or query.unwanted or query.sites or query.unwanted_sites)


def _by_address(db: Connection, terms: list[str], scope: history.Scope, limit: int) -> list[int]:
    """The pages of a site or an address that is named first or last: "numpy on github"."""
    found = []
    for term in dict.fromkeys(terms[:1] + terms[-1:]):
        if name := key_of(term) or key_of(f"https://{term}"):
            others = [other for other in terms if other != term]
            found += history.at_address(db, name, others, scope, limit)
    return found


def _by_meaning(agent: Agent, query: Query, by_words: list[int], limit: int) -> list[int]:
    """Where the words have found enough pages, meaning only puts those in order."""
    [description] = agent.describer.describe([Document(title=query.plain)])
    if not description.understood:
        return []
    with agent.learner.reading() as profile:
        studied = [id for id in by_words if id in profile.cases]
        if len(studied) >= limit:
            cosines = profile.cases.vectors(studied) @ description.vector
            return [studied[row] for row in (-cosines).argsort()]
        nearest = profile.cases.nearest(description.vector, limit + SPARE)
    bar = SAME_MEANING if by_words else RELATED
    return [id for id, cosine in nearest if cosine >= bar or id in by_words]


def _fused(by_words: list[int], by_address: list[int], by_meaning: list[int]) -> list[int]:
    votes: Counter[int] = Counter()
    for weight, ids in ((1, by_words), (1, by_address), (MEANING_WEIGHT, by_meaning)):
        votes.update({id: weight / (RANK_OFFSET + rank) for rank, id in enumerate(ids)})
    return [id for id, _ in votes.most_common()]
