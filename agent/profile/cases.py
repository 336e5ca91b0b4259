"""The case base (section 3.1), held in columns so that 100,000 cases stay small and quick."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from agent.text.encoder import Vector, unit
from profile_store.records import Case

NO_TOPIC = -1
SHORTLIST = 1000  # The cases that a rough first pass hands on to be compared exactly.

_COLUMNS = np.dtype(
    [
        ("id", np.int64),
        ("topic_id", np.int64),
        ("read_at", np.float64),
        ("site", np.uint32),
        ("interest", np.float32),
        ("successes", np.float32),
        ("failures", np.float32),
        ("rating", np.int8),
    ],
    align=True,
)
# Terms are counted by their hash, because a vocabulary would take ten times the memory.
_TERM_BUCKETS = 2**20
_WEIGHT_STEPS = 10  # A term's weight is kept to a tenth, in one byte.


def pack(vector: Vector) -> bytes:
    """A vector's direction in one byte a dimension, which moves a cosine by about 0.001."""
    return np.round(vector * (127 / (np.abs(vector).max() or 1))).astype(np.int8).tobytes()


def site_code(site: str) -> int:
    return crc32(site.encode())


class CaseBase:
    """Its arrays are views with a row for each case, valid until the next change."""

    def __init__(self, cases: Iterable[Case] = ()) -> None:
        self._row_of: dict[int, int] = {}
        self._columns = np.zeros(0, _COLUMNS)
        self._vectors = np.zeros((0, 0), np.int8)
        self._signs = np.zeros((0, 0), np.uint64)
        self._terms: list[bytes] = []
        self._frequencies = np.zeros(_TERM_BUCKETS, np.int32)
        for case in cases:
            self.add(case)

    def __len__(self) -> int:
        return len(self._terms)

    def __contains__(self, case_id: object) -> bool:
        return case_id in self._row_of

    @property
    def columns(self) -> NDArray[Any]:
        return self._columns[: len(self)]

    @property
    def ids(self) -> NDArray[np.int64]:
        return self.columns["id"]

    @property
    def topic_ids(self) -> NDArray[np.int64]:
        """`NO_TOPIC` for a case that has none."""
        return self.columns["topic_id"]

    @property
    def read_at(self) -> NDArray[np.float64]:
        return self.columns["read_at"]

    @property
    def interest(self) -> NDArray[np.float32]:
        return self.columns["interest"]

    @property
    def rating(self) -> NDArray[np.int8]:
        return self.columns["rating"]

    def rows(self, ids: Iterable[int]) -> NDArray[np.intp]:
        """Where these cases are in the arrays."""
        return np.array([self._row_of[case_id] for case_id in ids], np.intp)

    def add(self, case: Case) -> None:
        """Adds a case, or replaces the one with its id."""
        self.remove([case.id])
        vector = np.frombuffer(case.vector, np.int8)
        row = self._row_of[case.id] = len(self)
        if row == len(self._columns):
            self._grow(vector)
        self._vectors[row], self._signs[:, row] = vector, _signs(vector)
        self._columns[row] = (
            case.id,
            NO_TOPIC if case.topic_id is None else case.topic_id,
            case.read_at,
            site_code(case.site),
            case.interest,
            case.successes,
            case.failures,
            case.rating,
        )
        stems = " ".join(case.terms).encode()
        weights = bytes([min(round(weight * _WEIGHT_STEPS), 255) for weight in case.terms.values()])
        self._terms.append(stems + b"\n" + weights)
        self._frequencies[_buckets(stems.split())] += 1

    def remove(self, ids: Iterable[int]) -> None:
        for case_id in list(ids):
            if (row := self._row_of.pop(case_id, None)) is None:
                continue
            self._frequencies[_buckets(self._terms[row].partition(b"\n")[0].split())] -= 1
            last_terms, last = self._terms.pop(), len(self)
            if row != last:
                self._terms[row] = last_terms
                self._columns[row], self._vectors[row] = self._columns[last], self._vectors[last]
                self._signs[:, row] = self._signs[:, last]
                self._row_of[int(self._columns["id"][row])] = row

    def assign(self, ids: Iterable[int], topic_id: int | None) -> None:
        self.topic_ids[self.rows(ids)] = NO_TOPIC if topic_id is None else topic_id

    def credit(self, ids: Iterable[int], successes: float, failures: float) -> None:
        """Adds to the outcome of those of the cases that are still here."""
        rows = self.rows(case_id for case_id in ids if case_id in self)
        self.columns["successes"][rows] += successes
        self.columns["failures"][rows] += failures

    def vectors(self, ids: Iterable[int]) -> Vector:
        """A unit vector in each row."""
        return unit(self._vectors[self.rows(ids)].astype(np.float32))

    def terms(self, case_id: int) -> dict[str, float]:
        stems, _, weights = self._terms[self._row_of[case_id]].partition(b"\n")
        return {
            stem: weight / _WEIGHT_STEPS
            for stem, weight in zip(stems.decode().split(), weights, strict=True)
        }

    def idf(self, term: str) -> float:
        return float(self.idfs([term])[0])

    def idfs(self, terms: Iterable[str]) -> NDArray[np.float64]:
        """Each term's smoothed inverse document frequency, which is at least 1."""
        frequencies = self._frequencies[_buckets(term.encode() for term in terms)]
        return np.log((1 + len(self)) / (1 + frequencies)) + 1

    def rough_cosines(self, vectors: Vector) -> Vector:
        """Each case's cosine with the nearest of a few vectors, to within about 0.1.

        It compares only signs, which is ten times as quick: a first pass for a large profile.
        """
        fewest = reduce(np.minimum, map(self._differing_signs, vectors))
        return np.asarray(np.cos(fewest * np.float32(np.pi / vectors.shape[1])))

    def nearest(self, vector: Vector, k: int) -> list[tuple[int, float]]:
        """The k cases nearest to a unit vector, nearest first, with their cosines."""
        if not len(self):
            return []
        differing, last = self._differing_signs(vector), min(k + SHORTLIST, len(self)) - 1
        rows = np.flatnonzero(differing <= np.partition(differing, last)[last])
        cosines = unit(self._vectors[rows].astype(np.float32)) @ vector
        best = largest(cosines, k)
        return list(zip(self.ids[rows[best]].tolist(), cosines[best].tolist(), strict=True))

    def _differing_signs(self, vector: Vector) -> NDArray[np.uint16]:
        differing = np.zeros(len(self), np.uint16)
        for theirs, ours in zip(self._signs[:, : len(self)], _signs(vector), strict=True):
            differing += np.bitwise_count(theirs ^ ours)
        return differing

    def _grow(self, vector: NDArray[np.int8]) -> None:
        count, room = len(self), 2 * len(self) + 16
        columns = np.zeros(room, _COLUMNS)
        vectors = np.zeros((room, len(vector)), np.int8)
        signs = np.zeros((len(_signs(vector)), room), np.uint64)
        if count:
            columns[:count], vectors[:count] = self._columns, self._vectors
            signs[:, :count] = self._signs
        self._columns, self._vectors, self._signs = columns, vectors, signs


def largest(values: NDArray[np.floating], k: int) -> NDArray[np.intp]:
    """The indexes of the k largest values, largest first."""
    found = np.argpartition(-values, k)[:k] if k < len(values) else np.arange(len(values))
    return np.asarray(found[np.argsort(-values[found], kind="stable")])


def _signs(vector: NDArray[Any]) -> NDArray[np.uint64]:
    bits = np.zeros(-(-len(vector) // 64) * 64, bool)
    bits[: len(vector)] = vector > 0
    return np.packbits(bits).view(np.uint64)


def _buckets(terms: Iterable[bytes]) -> Sequence[int]:
    return [crc32(term) % _TERM_BUCKETS for term in terms]
