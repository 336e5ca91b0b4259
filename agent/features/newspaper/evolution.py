"""Evolving queries, after NewT and Amalthaea: those whose results are read breed, and others die.

A query is a pair of phrases from its topic's pages. Nothing here reads or writes the store.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from agent.base.domains import domain_of
from agent.profile.topics.phrases import common_phrases
from agent.text.terms import stem, words
from profile_store.queries import MIN_PAGES, MIN_SITES, Query, Result, State
from profile_store.records import DAY
from profile_store.topics import Opening

POPULATION = 5
PHRASES = 120  # Considered for a topic, before the rare ones are taken out.
PAGES_TOGETHER = 2  # Two phrases make a query only if this many pages use both.
# A query that was asked finds little new for a while, so it waits while others have not been.
REST = {State.FIXED: 2 * DAY, State.EVOLVING: 14 * DAY}

OPENED, RATED, WANTED = 1.0, 1.5, 0.1  # What a result earns its query. A dislike costs `RATED`.
HALF_LIFE = 7 * DAY
INHERITANCE = 3.0  # The fittest query multiplies the odds of its phrases by this much, plus 1.
WEAR = 2.0  # A phrase that was in n queries has its odds divided by (n + 1) to this power.
TOURNAMENT = 8  # The odds are raised to this power, so that the best pairs are nearly always drawn.


@dataclass(frozen=True)
class Gene:
    """A phrase that a query may use."""

    text: str
    stems: frozenset[str]
    weight: float
    pages: frozenset[int]


def stems_of(text: str) -> frozenset[str]:
    return frozenset(stem(word, "en") for word in words(text))


def gene_pool(
    pages: Sequence[Opening], found: Iterable[Result], idf: Callable[[str], float]
) -> list[Gene]:
    """The phrases that several of a topic's pages share, and that more than one site uses.

    Many topics are read on one site, so the results that the engines gave count as other sites.
    """
    domains = [domain_of(page.url) for page in pages]
    public = [(domain_of(result.url), result.text.lower()) for result in found]
    genes = []
    for phrase in common_phrases(pages, idf, PHRASES):
        written = re.compile(rf"\b{re.escape(phrase.text.lower())}\b")
        users = {domains[page] for page in phrase.pages} | {
            d for d, used in public if written.search(used)
        }
        if len(phrase.pages) >= MIN_PAGES and len(users) >= MIN_SITES:
            genes.append(
                Gene(
                    phrase.text.lower(),
                    stems_of(phrase.text),
                    phrase.score,
                    frozenset(phrase.pages),
                )
            )
    return genes


def next_to_ask(population: Sequence[Query], now: float) -> Query | None:
    """A query that has rested, or else one that was never asked, or else the one asked first."""

    def turn(query: Query) -> tuple[int, float]:
        if query.asked_at is None:
            return (0 if query.state == State.FIXED else 2), 0
        return (1 if now - query.asked_at >= REST[query.state] else 3), query.asked_at

    vetoed = _vetoed(population)
    allowed = (
        query
        for query in population
        if query.state == State.FIXED
        or (query.is_live and not any(stems <= stems_of(query.text) for stems in vetoed))
    )
    return min(allowed, key=turn, default=None)


def fitness(results: Iterable[Result], now: float) -> dict[int, float]:
    """What each query's results have earned it. Old results count less, since interests drift."""
    earned: dict[int, float] = defaultdict(float)
    for result in results:
        earned[result.query_id] += _reward(result, now)
    return earned


def next_generation(
    population: Sequence[Query],
    results: Sequence[Result],
    genes: Sequence[Gene],
    now: float,
    chance: random.Random,
) -> tuple[list[Query], list[str]]:
    """The queries that die, and the texts of those that are born.

    The least fit query makes room once all have been asked. The last one asked is spared, since
    its results have not been seen yet.
    """
    earned = fitness(results, now)
    evolving = [query for query in population if query.state == State.EVOLVING]
    dying: list[Query] = []
    if len(evolving) >= POPULATION and all(query.asked_at is not None for query in evolving):
        judged = sorted(evolving, key=lambda query: query.asked_at or 0)[:-1]
        dying = [min(judged, key=lambda query: earned[query.id])]
    odds = _inherited_odds(genes, population, earned)
    born = _breed(odds, population, POPULATION - len(evolving) + len(dying), chance)
    return dying[: len(born)], born


def _vetoed(population: Iterable[Query]) -> list[frozenset[str]]:
    return [stems_of(query.text) for query in population if query.state == State.VETOED]


def _reward(result: Result, now: float) -> float:
    use = RATED * result.rating if result.rating else OPENED * result.opened
    return float(
        (use + WANTED * result.wanted) * 0.5 ** (max(now - result.found_at, 0) / HALF_LIFE)
    )


def _inherited_odds(
    genes: Sequence[Gene],
    population: Sequence[Query],
    earned: Mapping[int, float],
) -> dict[Gene, float]:
    """Favour the phrases of fit queries. Two of those are a crossover, and a new one a mutation."""
    best = max([OPENED, *earned.values()])
    parents = [(stems_of(query.text), earned.get(query.id, 0) / best) for query in population]
    odds = {}
    for gene in genes:
        inherited = sum(max(share, 0) for stems, share in parents if gene.stems <= stems)
        odds[gene] = gene.weight * (1 + INHERITANCE * inherited)
    return odds


def _breed(
    odds: Mapping[Gene, float], population: Sequence[Query], count: int, chance: random.Random
) -> list[str]:
    """New pairs of phrases. None was tried before, or has all the words of a vetoed query."""
    tried = [stems_of(query.text) for query in population]
    vetoed = _vetoed(population)
    pairs = [
        (one, other)
        for one, other in combinations(odds, 2)
        if len(one.pages & other.pages) >= PAGES_TOGETHER
        and one.stems.isdisjoint(other.stems)
        and not any(stems <= one.stems | other.stems for stems in vetoed)
    ]
    born: list[str] = []
    for _ in range(count):
        uses = Counter(gene for gene in odds for stems in tried if gene.stems <= stems)
        worn = {gene: odds[gene] / (1 + uses[gene]) ** WEAR for gene in odds}
        if not (pairs := [(a, b) for a, b in pairs if a.stems | b.stems not in tried]):
            break
        weights = [(worn[one] * worn[other]) ** TOURNAMENT for one, other in pairs]
        [(one, other)] = chance.choices(pairs, weights)
        born.append(f"{one.text} {other.text}")
        tried.append(one.stems | other.stems)
    return born
