"""Why an address or a text would be suggested, or not."""

import asyncio
import re
from typing import Any

from agent.base.addresses import is_web
from agent.base.config import whole_address
from agent.base.errors import BadUsage, Failure
from agent.base.fetch import FetchError
from agent.core import recall
from agent.core.agent import Agent
from agent.core.fetched_pages import fetch_page
from agent.core.scoring import judge
from agent.features.topics.inspection import shown_pages
from agent.profile.cases import spread
from agent.profile.judging.relevance import Surface
from agent.profile.topics.edits import muted_by
from agent.profile.topics.tree import Tree
from agent.text.document import Document
from agent.text.encoder import Vector
from agent.text.terms import is_stop_word, language_of, stem, words
from profile_store.database import Store

MAX_CHARACTERS = 200_000
SHARED_WORDS = 10
OBJECTIONS_COMPARED = 5000

# Without a scheme it needs a path, since "node.js" is a word and must not be fetched.
_ADDRESS = re.compile(r"(https?:/|[\w.-]+\.[a-z]{2,})/\S*", re.IGNORECASE)


async def explain(agent: Agent, subject: str) -> dict[str, Any]:
    """Scores some text, or the page at an address, which is fetched unless its text is known."""
    subject = subject.strip()
    if not subject:
        raise BadUsage("Give an address or some text to score.")
    if len(subject) > MAX_CHARACTERS:
        raise BadUsage(f"The text can have {MAX_CHARACTERS:,} characters at most.")
    if not (_ADDRESS.fullmatch(subject) and is_web(url := whole_address(subject))):
        return await asyncio.to_thread(_reasons, agent, Document(text=subject))
    try:
        document = _stored(agent.store, url) or (await fetch_page(agent, url)).document
    except FetchError as error:
        raise Failure(f"That page was not read, as {error}. Paste its text instead.") from error
    return await asyncio.to_thread(_reasons, agent, document)


def _stored(store: Store, url: str) -> Document | None:
    with store.reading() as db:
        document = recall.document_at(db, url)
    return document if document and document.text else None


def _reasons(agent: Agent, document: Document) -> dict[str, Any]:
    [description] = agent.describer.describe([document])
    ranking = judge(agent, [document], Surface.PAGES, [description])
    judged, threshold = ranking.judgements[0], agent.settings.search.threshold
    with agent.learner.reading() as profile, agent.store.reading() as db:
        known, cases = profile.hierarchy.topics, profile.cases
        shared: dict[str, float] = {}
        for terms in cases.terms([each for each in judged.cases if each in cases]):
            for term, weight in terms.items():
                shared[term] = shared.get(term, 0) + weight * cases.idf(term)
        muted, disliked = None, None
        if judged.unwanted:
            muted, disliked = _nearest_objection(profile.hierarchy, description.vector)
        return {
            "url": document.url,
            "title": document.title,
            "relevance": round(judged.relevance, 4),
            "threshold": threshold,
            "passes": bool(ranking.shown(threshold)),
            "unwanted": judged.unwanted,
            "muted": muted and {"id": muted, "label": known[muted].label},
            "disliked": disliked and shown_pages(db, [disliked])[0],
            "topics": [
                {"id": topic_id, "label": known[topic_id].label, "relevance": round(relevance, 4)}
                for topic_id, relevance in judged.topics
                if topic_id in known
            ],
            "pages": shown_pages(db, judged.cases),
            "words": _words_among(document, shared),
        }


def _nearest_objection(tree: Tree, vector: Vector) -> tuple[int | None, int | None]:
    """The muted topic, or else the disliked page, that a document is most like."""
    cases = tree.cases
    muted = tree.pages_in(each for each in tree.topics if muted_by(tree, each))
    groups = muted, cases.ids[cases.rating < 0]
    ids = [each for group in groups for each in spread(group, OBJECTIONS_COMPARED).tolist()]
    if not ids:
        return None, None
    nearest = ids[(cases.vectors(ids) @ vector).argmax()]
    if nearest in muted:
        return muted_by(tree, int(cases.topic_ids[cases.rows([nearest])[0]])), None
    return None, nearest


def _words_among(document: Document, weights: dict[str, float]) -> list[str]:
    """The document's own words whose stems weigh most."""
    language = language_of(document)
    used = words(f"{document.title} {document.text[:MAX_CHARACTERS]}")
    spelt = {stem(w, language): w for w in reversed(used) if not is_stop_word(w, language)}
    heaviest = sorted(spelt.keys() & weights.keys(), key=lambda term: (-weights[term], term))
    return [spelt[term] for term in heaviest[:SHARED_WORDS]]
