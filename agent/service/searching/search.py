"""A search from end to end: ask the engines, merge their answers, rank, and fold."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from agent.addresses import key_of
from agent.errors import BadUsage, Failure
from agent.search.merging import Answer, Candidate
from agent.search.query import one_line, parse
from agent.search.rules import Rule, rule_for
from agent.service.agent import Agent
from agent.service.fetched_pages import fetch_page
from agent.service.operations import operation
from agent.service.searching import sites
from agent.service.searching.engines import Engines, candidates_in
from agent.service.searching.search_ranking import Result, Search, rank, with_senses
from agent.text.document import Document

MAX_PAGE = 10
GRACE = 0.04  # seconds; engines that answer as good as together are ranked together
FULL_TEXTS = 10  # the paper's agent also judged the first page of results


@dataclass(frozen=True)
class Outcome:
    """A search as it stands."""

    results: list[Result]
    answers: list[Answer]
    left_out: int  # by the query's operators or by blocked sites
    overdue: bool = False
    complete: bool = False

    @property
    def personalised(self) -> bool:
        return any(result.personalised for result in self.results)


def plan(
    agent: Agent,
    text: str,
    *,
    threshold: float | None = None,
    personal: bool = True,
    topic: str = "",
    page: int = 1,
) -> Search:
    """Check what was asked for. `topic` is an id or a label."""
    threshold = agent.settings.search.threshold if threshold is None else threshold
    if not 0 <= threshold <= 1:
        raise BadUsage("The threshold must be a number from 0 to 1.")
    if not 1 <= page <= MAX_PAGE:
        raise BadUsage(f"The page must be a number from 1 to {MAX_PAGE}.")
    return Search(
        parse(text), threshold, personal, _topic_id(agent, topic) if topic else None, page
    )


def topic_choices(agent: Agent) -> list[dict[str, Any]]:
    """The topics to search within, each after its parent. Counts no pages, so it is quick."""
    with agent.learner.reading() as profile:
        tree = profile.hierarchy
        paths = sorted(
            [(tree.topics[each].label.casefold(), each) for each in reversed(tree.lineage(id))]
            for id in tree.topics
        )
        return [
            {"id": id, "label": tree.topics[id].label, "depth": len(above)}
            for *above, (_, id) in paths
        ]


async def unfold(
    agent: Agent,
    search: Search,
    asked: Sequence[asyncio.Future[Answer]],
    patience: float | None = None,
) -> AsyncIterator[Outcome]:
    """The search as the engines `asked` answer, and last when it is complete.

    After `patience` seconds without an answer, the same outcome comes again as overdue. With no
    `patience`, only the complete one comes.
    """
    earlier = [
        answer
        for page in range(1, search.page)
        for answer in agent.part(Engines).start(search.query, page, again=True)
    ]
    seen = {each.key for each in candidates_in(await asyncio.gather(*earlier), search.query)}
    is_gradual = patience is not None and not agent.settings.search.full_text
    outcome = None
    while waiting := [answer for answer in asked if not answer.done()]:
        arrived = [answer.result() for answer in asked if answer.done()]
        if is_gradual and len(arrived) > (len(outcome.answers) if outcome else 0):
            outcome = await _outcome(agent, search, arrived, seen)
            yield outcome
            continue
        done, _ = await asyncio.wait(waiting, timeout=patience, return_when="FIRST_COMPLETED")
        if done and is_gradual:
            await asyncio.wait(waiting, timeout=GRACE)
        elif outcome:
            yield replace(outcome, overdue=True)
    outcome = await _outcome(agent, search, [answer.result() for answer in asked], seen)
    results = await asyncio.to_thread(with_senses, agent, search.query, outcome.results)
    yield replace(outcome, results=results, complete=True)


@operation
async def search(agent: Agent, query: str, **wishes: Any) -> dict[str, Any]:
    """The complete search, as `search --json` prints it. `wishes` are those of `plan`."""
    planned = await asyncio.to_thread(plan, agent, query, **wishes)
    asked = agent.part(Engines).start(planned.query, planned.page)
    [outcome] = [outcome async for outcome in unfold(agent, planned, asked)]
    return {
        "results": [_as_json(result) for result in outcome.results if result.shown],
        "hidden": [_as_json(result) for result in outcome.results if not result.shown],
        "personalised": outcome.personalised,
        "engines": {
            answer.engine.name: {
                "status": answer.status,
                "results": len(answer.listing.hits),
                "detail": answer.detail,
            }
            for answer in outcome.answers
        },
        "left_out": outcome.left_out,
    }


async def _outcome(agent: Agent, search: Search, answers: list[Answer], seen: set[str]) -> Outcome:
    candidates = [each for each in candidates_in(answers, search.query) if each.key not in seen]
    wants_texts = search.personal and agent.settings.search.full_text
    full_texts = await _full_texts(agent, candidates) if wants_texts else {}
    results = await asyncio.to_thread(rank, agent, search, candidates, full_texts)
    offered = {key_of(hit.url) for answer in answers for hit in answer.hits} - seen
    return Outcome(results, answers, left_out=len(offered) - len(results))


async def _full_texts(agent: Agent, candidates: Sequence[Candidate]) -> dict[str, Document]:
    """The top results' own text. They are the engines' top: ours would tell sites the profile."""
    rules = sites.rules(agent)
    allowed = [each for each in candidates if rule_for(each.hit.url, rules) is not Rule.BLOCK]
    documents = {}

    async def fetch(candidate: Candidate) -> None:
        # A page that cannot be had is judged by its snippet.
        with suppress(Failure, TimeoutError):
            async with asyncio.timeout(agent.settings.search.timeout):
                page = await fetch_page(agent, candidate.hit.url)
            if page.document.text:
                documents[candidate.key] = page.document

    await asyncio.gather(*map(fetch, allowed[:FULL_TEXTS]))
    return documents


def _topic_id(agent: Agent, name: str) -> int:
    with agent.learner.reading() as profile:
        topics = profile.hierarchy.topics.values()
        ids = {t.label.casefold(): t.id for t in topics} | {str(t.id): t.id for t in topics}
    if topic_id := ids.get(one_line(name).casefold()):
        return topic_id
    raise BadUsage(f"There is no topic {name!r:.80}; the profile lists them.")


def _as_json(result: Result) -> dict[str, Any]:
    return {
        "url": result.url,
        "title": result.title,
        "snippet": result.snippet,
        "relevance": round(result.relevance, 4),
        "topic": result.topic,
        "engines": result.engines,
        "because": [{"url": page.url, "title": page.title} for page in result.because],
        "sense": result.sense,
        "rule": result.rule,
    }
