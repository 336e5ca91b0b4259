"""Ranking merged results by the profile and the user's rules, with the reasons for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from agent.base.addresses import site_of
from agent.base.config import EngineName, Settings
from agent.core import sites
from agent.core.agent import Agent
from agent.core.rules import Page, Rule, overrule
from agent.features.search import refinements
from agent.features.search.engines.contract import Hit
from agent.features.search.merging import Candidate
from agent.features.search.ranking.meaning import Sense
from agent.features.search.ranking.ranker import Reason
from agent.features.search.scoring import judge_results
from agent.features.search.senses import find_senses
from agent.text.document import Document
from agent.text.query import Query
from profile_store import destinations, experiences, texts
from profile_store.records import Experience

PAGES_FOR_TERMS = 8  # the pages read from which narrower queries are drawn
SITES_WITH_USUAL_PAGES = 5
USUAL_PAGES = 3


@dataclass(frozen=True)
class Search:
    """What was asked for. Of all this, an engine learns `query`, `page` and `time`."""

    query: Query
    threshold: float
    personal: bool = True
    topic_id: int | None = None
    page: int = 1
    also: tuple[EngineName, ...] = ()  # to be asked this once, beside those of the settings
    only: EngineName | None = None  # to be asked in their place
    time: str = ""  # one of `TIME_RANGES`, or none

    def engine_names(self, settings: Settings) -> tuple[EngineName, ...]:
        return (*([self.only] if self.only else settings.engines_in_use), *self.also)


@dataclass(frozen=True)
class Result:
    key: str
    url: str
    title: str
    snippet: str
    published: date | None
    engines: tuple[str, ...]
    plain_rank: int  # its place, from 1, in the engines' merged order
    relevance: float
    reason: Reason | None
    is_embedded: bool
    shown: bool
    rule: Rule | None
    ruled_site: str  # the site that has that rule, or else the result's own
    topic_id: int | None
    topic: str | None
    because: list[Experience]  # the pages read that speak for it
    known: Experience | None  # if this very page is in the profile
    sense: str | None = None
    usual_pages: list[Experience] = field(default_factory=list)  # on its site


@dataclass(frozen=True)
class Ranked:
    results: list[Result]  # best first, without those of blocked sites
    personalised: bool
    sense: Sense


def rank(
    agent: Agent,
    search: Search,
    candidates: Sequence[Candidate],
    full_texts: Mapping[str, Document],
) -> Ranked:
    """Blocks."""
    ranking = judge_results(
        agent,
        search.query.plain,
        candidates,
        personal=search.personal,
        topic_id=search.topic_id,
        full_texts=full_texts,
    )
    rulings = sites.rulings(agent.store, [Page(c.hit.url, c.hit.title) for c in candidates])
    embedded = set(ranking.embedded)
    order, shown = overrule(rulings, ranking.order, ranking.shown(search.threshold))
    with agent.learner.reading() as profile:
        labels = {topic.id: topic.label for topic in profile.hierarchy.topics.values()}
    with agent.store.reading() as db:
        pages = experiences.by_id(db, {case for j in ranking.judgements for case in j.cases})
        known = experiences.by_key(db, (each.key for each in candidates))

    def result(index: int) -> Result:
        candidate, judgement = candidates[index], ranking.judgements[index]
        topic_id = next((topic for topic, _ in judgement.topics if topic in labels), None)
        return Result(
            key=candidate.key,
            url=candidate.hit.url,
            title=candidate.hit.title,
            snippet=candidate.hit.snippet,
            published=candidate.hit.published,
            engines=candidate.engines,
            plain_rank=index + 1,
            relevance=judgement.relevance,
            reason=ranking.reasons[index],
            is_embedded=index in embedded,
            shown=index in shown,
            rule=rulings[index].rule,
            ruled_site=rulings[index].site or site_of(candidate.hit.url),
            topic_id=topic_id,
            topic=None if topic_id is None else labels[topic_id],
            because=[pages[case] for case in judgement.cases if case in pages],
            known=known.get(candidate.key),
        )

    results = [result(index) for index in order]
    if search.personal:
        results = _with_usual_pages(agent, results)
    return Ranked(results, ranking.personalised, ranking.sense)


def _with_usual_pages(agent: Agent, results: Sequence[Result]) -> list[Result]:
    """The first result of each leading site also offers the user's usual pages there."""
    firsts: dict[str, str] = {}
    for each in results:
        if each.shown and len(firsts) < SITES_WITH_USUAL_PAGES:
            firsts.setdefault(site_of(each.url), each.key)
    with agent.store.reading() as db:
        usual = {
            key: destinations.on_site(db, site, agent.now(), most=USUAL_PAGES, but=key)
            for site, key in firsts.items()
        }
    return [replace(each, usual_pages=usual.get(each.key, [])) for each in results]


def with_senses(agent: Agent, query: Query, results: Sequence[Result]) -> list[Result]:
    """The results, each with the label of its sense if it has one. Blocks."""
    embedded = [result for result in results if result.is_embedded]
    if not embedded:
        return list(results)
    documents = [Hit(each.url, each.title, each.snippet).opening for each in embedded]
    senses = find_senses(query.plain, documents, agent.describer)
    labels = {embedded[index].key: sense.label for sense in senses for index in sense.members}
    return [replace(result, sense=labels.get(result.key)) for result in results]


def narrower_queries(agent: Agent, query: Query, results: Sequence[Result]) -> list[str]:
    ids = dict.fromkeys(page.id for result in results if result.shown for page in result.because)
    with agent.store.reading() as db:
        found = texts.by_id(db, list(ids)[:PAGES_FOR_TERMS])
    pages = [Document(title=each.title, text=each.text) for each in found.values()]
    language = agent.settings.profile.languages[0]
    with agent.learner.reading() as profile:
        return refinements.narrower(query, pages, profile.cases.idf, language)
