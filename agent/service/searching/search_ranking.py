"""Ranking merged results by the profile and the user's rules, with the reasons for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from agent.addresses import site_of
from agent.profile.judging.relevance import DEFAULT_THRESHOLD, UNKNOWN, Judgement, Ranking, Surface
from agent.search import refinements
from agent.search.merging import Candidate
from agent.search.query import Query
from agent.search.rules import Rule, overrule, rule_for, ruling_site
from agent.search.senses import find_senses
from agent.service.agent import Agent
from agent.service.scoring import judge
from agent.service.searching import sites
from agent.text.document import Document
from profile_store import experiences, texts
from profile_store.records import Experience

MAX_REASONS = 3
PAGES_FOR_TERMS = 8  # the pages read from which narrower queries are drawn


@dataclass(frozen=True)
class Search:
    """What was asked for. Only `query` and `page` concern the engines."""

    query: Query
    threshold: float
    personal: bool = True
    topic_id: int | None = None
    page: int = 1


@dataclass(frozen=True)
class Result:
    key: str
    url: str
    title: str
    snippet: str
    engines: tuple[str, ...]
    plain_rank: int  # its place, from 1, in the engines' merged order
    personalised: bool  # whether the profile had a say in the ranking that it is part of
    relevance: float
    unwanted: bool  # like something muted or disliked
    shown: bool
    rule: Rule | None
    ruled_site: str  # the site that has that rule, or else the result's own
    topic_id: int | None
    topic: str | None
    because: list[Experience]  # the pages read that speak for it
    read_at: float | None  # if the user has read this very page
    sense: str | None = None

    @property
    def document(self) -> Document:
        return Document(self.url, self.title, self.snippet)


def rank(
    agent: Agent,
    search: Search,
    candidates: Sequence[Candidate],
    full_texts: Mapping[str, Document],
) -> list[Result]:
    """The results, best first, without those of blocked sites. Blocks."""
    documents = [full_texts.get(each.key, each.hit.document) for each in candidates]
    with agent.learner.reading() as profile:
        can_judge = search.personal and len(profile.cases) > 0
    if documents and can_judge:
        ranking = judge(agent, documents, Surface.SEARCH, search.query.plain, search.topic_id)
    else:
        ranking = Ranking([Judgement(UNKNOWN) for _ in documents], personalised=False)
    rules = sites.rules(agent)
    urls = [each.hit.url for each in candidates]
    order, shown = overrule(urls, ranking.order, ranking.shown(search.threshold), rules)

    # The nearest pages are reasons only for a result that they really speak for.
    bar = min(search.threshold, DEFAULT_THRESHOLD) or DEFAULT_THRESHOLD
    judged = [
        each
        if ranking.personalised and each.relevance >= bar
        else replace(each, topics=[], cases=[])
        for each in ranking.judgements
    ]
    with agent.learner.reading() as profile:
        labels = {topic.id: topic.label for topic in profile.hierarchy.topics.values()}
    with agent.store.reading() as db:
        pages = experiences.by_id(db, {case for j in judged for case in j.cases[:MAX_REASONS]})
        read = experiences.by_key(db, (each.key for each in candidates))

    def result(index: int) -> Result:
        candidate, judgement = candidates[index], judged[index]
        topic_id = next((topic for topic, _ in judgement.topics if topic in labels), None)
        same_page = read.get(candidate.key)
        return Result(
            key=candidate.key,
            url=candidate.hit.url,
            title=candidate.hit.title,
            snippet=candidate.hit.snippet,
            engines=candidate.engines,
            plain_rank=index + 1,
            personalised=ranking.personalised,
            relevance=judgement.relevance,
            unwanted=judgement.unwanted,
            shown=index in shown,
            rule=rule_for(candidate.hit.url, rules),
            ruled_site=ruling_site(candidate.hit.url, rules) or site_of(candidate.hit.url),
            topic_id=topic_id,
            topic=None if topic_id is None else labels[topic_id],
            because=[pages[case] for case in judgement.cases[:MAX_REASONS] if case in pages],
            read_at=same_page.read_at if same_page and not same_page.rating else None,
        )

    return [result(index) for index in order]


def with_senses(agent: Agent, query: Query, results: Sequence[Result]) -> list[Result]:
    """The results, each with the label of its sense if it has one. Blocks."""
    if not results:
        return []
    documents = [result.document for result in results]
    vectors = np.stack([each.vector for each in agent.describer.describe(documents)])
    senses = find_senses(query.plain, documents, vectors, agent.settings.profile.languages[0])
    labels = {index: sense.label for sense in senses for index in sense.members}
    return [replace(result, sense=labels.get(index)) for index, result in enumerate(results)]


def narrower_queries(agent: Agent, query: Query, results: Sequence[Result]) -> list[str]:
    ids = dict.fromkeys(page.id for result in results if result.shown for page in result.because)
    with agent.store.reading() as db:
        found = texts.by_id(db, list(ids)[:PAGES_FOR_TERMS])
    pages = [Document(title=each.title, text=each.text) for each in found.values()]
    language = agent.settings.profile.languages[0]
    with agent.learner.reading() as profile:
        return refinements.narrower(query, pages, profile.cases.idf, language)
