"""Making one list of several engines' answers, in which each page stands once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from agent.base.addresses import key_of
from agent.features.search.copies import marks_of, original_key
from agent.features.search.engines.contract import Engine, Hit, Kind, Listing, Status

# The usual 60 suits lists of thousands. Among tens, a first place should count for more.
RANK_OFFSET = 10
FIRST_PAGE = 10  # results


@dataclass(frozen=True)
class Answer:
    """How one engine dealt with one query."""

    engine: Engine
    status: Status
    listing: Listing
    detail: str = ""
    in_settings: bool = False  # whether the user can mend the failure there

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
    ranks: Mapping[Kind, int]  # its best place, from 0, in each kind of engine that found it

    @property
    def is_general(self) -> bool:
        return Kind.GENERAL in self.ranks


@dataclass(frozen=True)
class _Sighting:
    engine: Engine
    rank: int
    hit: Hit


def merge(lists: Iterable[tuple[Engine, Iterable[Hit]]]) -> list[Candidate]:
    """The general engines' results by reciprocal rank fusion, and then the others' likewise."""
    pages: list[list[_Sighting]] = []
    by_mark: dict[str, list[_Sighting]] = {}
    for engine, hits in lists:
        for rank, hit in enumerate(hits):
            marks = marks_of(hit)
            seen = next((by_mark[mark] for mark in marks if mark in by_mark), None)
            if seen is None:
                pages.append(seen := [])
            seen.append(_Sighting(engine, rank, hit))
            by_mark |= {mark: seen for mark in marks if mark not in by_mark}
    return [_combined(seen) for seen in sorted(pages, key=_votes, reverse=True)]


def of_one_engine(hits: Iterable[Hit]) -> list[Candidate]:
    """A general engine's list as it stands, copies and all."""
    return [
        Candidate(key_of(hit.url), hit, (), {Kind.GENERAL: rank}) for rank, hit in enumerate(hits)
    ]


def _votes(seen: list[_Sighting]) -> tuple[float, float]:
    """Those of the general engines, and those of the others. One index casts one vote."""
    votes: dict[bool, dict[str, float]] = {True: {}, False: {}}
    for each in sorted(seen, key=lambda each: -each.rank):
        by_index = votes[each.engine.kind is Kind.GENERAL]
        by_index[each.engine.index or each.engine.name] = 1 / (RANK_OFFSET + each.rank)
    return sum(votes[True].values()), sum(votes[False].values())


def _combined(seen: list[_Sighting]) -> Candidate:
    engines = tuple(dict.fromkeys(each.engine.name for each in seen))
    seen = sorted(seen, key=lambda each: (each.engine.kind is not Kind.GENERAL, each.rank))
    hits = [each.hit for each in seen]
    original = next((hit for hit in hits if key_of(hit.url) == original_key(hit.url)), hits[0])
    snippet = next((hit.snippet for hit in hits if hit.snippet), "")
    ranks = {each.engine.kind: each.rank for each in sorted(seen, key=lambda each: -each.rank)}
    published = next((hit.published for hit in hits if hit.published), None)
    hit = Hit(original.url, hits[0].title, snippet, published)
    return Candidate(key_of(original.url), hit, engines, ranks)
