"""Finds nested groups among a sample of pages.

The paper groups two cases when their similarity passes δ (section 3.2). Pages on one subject are
often no more alike than that allows for, so here each page first takes on the character of its
neighbours, and groups are then judged against what surrounds them, not against one threshold.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Matrix = NDArray[np.float32]

UNRELATED = 0.1  # Most pairs of pages that have nothing in common have a lower cosine.
COMPANY = 0.2  # A page with no neighbour this close is a one-off.
NEIGHBOURS = 10
BLENDING_ROUNDS = 3
OWN_SHARE = 0.3  # Of a page in each round, beside 1 for its neighbours.
SAME_SIZE = 0.85  # A subtopic with more of its parent's pages than this is the parent again.
MIN_SUBTOPIC = 3
CHANCE = 0.45  # Two pages make a topic at a cosine of 0.33, three at 0.25, thirty at 0.12.


@dataclass(frozen=True)
class Group:
    rows: frozenset[int]
    cohesion: float  # The mean cosine of its pairs of pages.


def find_groups(cosines: Matrix, overlap: Matrix, limit: int, depth: int) -> list[frozenset[int]]:
    """At most `limit` sets of rows, largest first. Any two are nested or apart.

    `cosines` compares the pages' sentence vectors and `overlap` their terms.
    """
    others = cosines - 2 * np.eye(len(cosines), dtype=np.float32)
    rows = np.flatnonzero(others.max(axis=1, initial=0) >= COMPANY)
    if len(rows) < 2:
        return []
    among = np.ix_(rows, rows)
    chosen: list[Group] = []
    for group in _candidates(_blended(cosines[among] + overlap[among]), cosines[among]):
        if len(chosen) < limit and _adds_to(chosen, group, depth):
            chosen.append(group)
    groups = (frozenset(rows[list(group.rows)].tolist()) for group in chosen)
    return sorted(groups, key=len, reverse=True)


def _blended(similarity: Matrix) -> Matrix:
    """The similarities after each page has been mixed with its nearest neighbours."""
    identity = np.eye(len(similarity), dtype=np.float32)
    others = similarity * (1 - identity)
    nearest = np.sort(others, axis=1)[:, -min(NEIGHBOURS, len(others))]
    links = np.where(others >= nearest[:, None], others - UNRELATED, 0).clip(0)
    links += links.T
    step = links / (links.sum(axis=1, keepdims=True) + 1e-6) + OWN_SHARE * identity
    mix = np.linalg.matrix_power(step, BLENDING_ROUNDS)
    blended = mix @ similarity @ mix.T
    lengths = np.sqrt(blended.diagonal().clip(1e-9))
    return np.asarray(blended / lengths / lengths[:, None], np.float32)


def _candidates(similarity: Matrix, cosines: Matrix) -> list[Group]:
    """Every cluster of the tree; first the large ones that stayed apart for longest."""
    members = {row: [row] for row in range(len(similarity))}
    pair_sums = dict.fromkeys(members, 0.0)
    formed_at = dict.fromkeys(members, 1.0)
    found: list[tuple[float, Group]] = []

    def close(row: int, level: float) -> None:
        if (size := len(members[row])) > 1:
            group = Group(frozenset(members[row]), 2 * pair_sums[row] / (size * (size - 1)))
            found.append(((formed_at[row] - level) * size**0.5, group))

    for kept, joined, level in _average_linkage(similarity):
        close(kept, level)
        close(joined, level)
        between = float(cosines[np.ix_(members[kept], members[joined])].sum())
        pair_sums[kept] += pair_sums[joined] + between
        members[kept] += members.pop(joined)
        formed_at[kept] = level
    close(next(iter(members)), UNRELATED)
    return [group for _, group in sorted(found, key=lambda pair: -pair[0])]


def _average_linkage(similarity: Matrix) -> Iterator[tuple[int, int, float]]:
    """Merges by the nearest-neighbour chain: the row that stays, the one it takes, their likeness.

    SciPy has this too, but would stay in the service's memory for the sake of these lines.
    """
    similarity = np.minimum(similarity, similarity.T)  # Rounding must not let a chain loop.
    np.fill_diagonal(similarity, -np.inf)
    sizes = np.ones(len(similarity))
    chain: list[int] = []
    while np.count_nonzero(sizes) > 1:
        chain = chain or [int(sizes.argmax())]
        last = chain[-1]
        nearest = int(similarity[last].argmax())
        if len(chain) < 2 or similarity[last, nearest] > similarity[last, chain[-2]]:
            chain.append(nearest)
            continue
        pair = kept, joined = [chain.pop(), chain.pop()]
        yield kept, joined, float(similarity[kept, joined])
        similarity[kept] = similarity[:, kept] = np.average(similarity[pair], 0, sizes[pair])
        similarity[joined] = similarity[:, joined] = -np.inf
        sizes[pair] = sizes[pair].sum(), 0


def _adds_to(chosen: list[Group], group: Group, depth: int) -> bool:
    """Whether a group says something that those above and below it do not."""
    if group.cohesion < UNRELATED + _margin(group):
        return False
    above = [other for other in chosen if other.rows > group.rows]
    below = [other for other in chosen if other.rows < group.rows]
    levels_below = max((sum(b.rows <= other.rows for other in below) for b in below), default=0)
    return (
        len(above) + levels_below < depth
        and all(_narrows(other, group) for other in above)
        and all(_narrows(group, other) for other in below)
    )


def _narrows(parent: Group, child: Group) -> bool:
    is_a_part = MIN_SUBTOPIC <= len(child.rows) <= SAME_SIZE * len(parent.rows)
    return is_a_part and child.cohesion >= parent.cohesion + _margin(child)


def _margin(group: Group) -> float:
    """By how much a group must be closer than its surroundings. A few pages often are by chance."""
    return CHANCE / len(group.rows)
