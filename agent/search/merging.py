"""Making one list of several engines' answers, by reciprocal rank fusion."""

from collections.abc import Iterable
from dataclasses import dataclass

from agent.addresses import key_of
from agent.search.engines.contract import Engine, Hit, Listing, Status

# The usual 60 suits lists of thousands. Among tens, a first place should count for more.
RANK_OFFSET = 10


@dataclass(frozen=True)
class Answer:
    """How one engine dealt with one query."""

    engine: Engine
    status: Status
    listing: Listing
    detail: str = ""

    @property
    def hits(self) -> list[Hit]:
        """Those that may be shown."""
        return self.listing.hits if self.status is Status.OK else []

    @property
    def failed(self) -> bool:
        return self.status not in (Status.OK, Status.EMPTY)


@dataclass(frozen=True)
class Candidate:
    """One page, however many engines found it."""

    key: str
    hit: Hit
    engines: tuple[str, ...]


def merge(lists: Iterable[tuple[Engine, Iterable[Hit]]]) -> list[Candidate]:
    """Best first. Engines that share an index cast one vote, the highest of theirs."""
    sightings: dict[str, list[tuple[float, Engine, Hit]]] = {}
    for engine, hits in lists:
        for rank, hit in enumerate(hits):
            vote = engine.weight / (RANK_OFFSET + rank)
            sightings.setdefault(key_of(hit.url), []).append((vote, engine, hit))
    scored = [_combine(key, seen) for key, seen in sightings.items()]
    return [candidate for _, candidate in sorted(scored, key=lambda pair: -pair[0])]


def _combine(key: str, seen: list[tuple[float, Engine, Hit]]) -> tuple[float, Candidate]:
    engines = tuple(dict.fromkeys(engine.name for _, engine, _ in seen))
    seen = sorted(seen, key=lambda sighting: -sighting[0])
    votes = {engine.index or engine.name: vote for vote, engine, _ in reversed(seen)}
    best = seen[0][2]
    snippet = next((hit.snippet for _, _, hit in seen if hit.snippet), "")
    return sum(votes.values()), Candidate(key, Hit(best.url, best.title, snippet), engines)
