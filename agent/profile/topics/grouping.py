"""Finds nested groups among a sample of pages.

The paper groups two cases when their similarity passes δ (section 3.2). Pages on one subject are
often less similar than any useful δ, so here each page is first blended with its nearest
neighbours, and groups are then judged against what surrounds them, not against one threshold.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from agent.profile.linkage import average_linkage
from agent.profile.ontology.mapping import Ontology, Shares, of_fields
from agent.profile.ontology.subjects import under
from agent.text.encoder import unit

type Matrix = NDArray[np.float32]
type Rows = frozenset[int]

MIN_NEIGHBOUR_COSINE = 0.2  # A page with no neighbour this near is left out of every group.

NEIGHBOURS = 14  # Or a tenth of the pages, if that is less.
WEAKEST_LINK = 0.1  # Neighbours less similar than this are not blended in.
BLENDING_ROUNDS = 3
OWN_SHARE = 0.3  # A page's own weight in each round; its neighbours together weigh 1.

QUANTILE = 0.3  # A group's cohesion is this quantile of its pairs' cosines.
UNRELATED = 0.04  # The cohesion of articles that have nothing in common.
# Short titles, and some models, make even unrelated pages alike. So a group must stand out from
# the cohesion of the whole sample, unless that is high enough for the whole to be one subject.
MIN_CONTRAST = 1.6
ONE_SUBJECT = 0.2
CHANCE_MARGIN = 0.55  # Two pages need a cohesion of 0.32, three 0.22, and thirty 0.06.
EVENNESS = 0.2  # A group far looser as a whole than among neighbours is several subjects.
SAME_SIZE = 0.9  # A subtopic may hold at most this share of its parent's pages.
MIN_SUBTOPIC = 3

SUBJECT_WEIGHT = 0.2  # What being on the same subjects adds to the similarity of two pages.
SAME_FIELD = 0.5  # The agreement of their fields below which two groups may be unrelated.
CLOSE_KNIT = 0.1  # They are not, if they are this much nearer to each other than to a subject.
SURELY = 0.6  # The share of a field with which a page in no group counts as on it.
MIN_INTEREST = 4  # Fewer pages than this are strays, and do not make a group mixed.


@dataclass(frozen=True)
class Group:
    rows: Rows
    cohesion: float  # The cosine that most pairs of its pages reach.
    closest: float  # The mean cosine of a page and its nearest neighbour.


def find_groups(
    cosines: Matrix, similarity: Matrix, vectors: Matrix, ontology: Ontology, limit: int, depth: int
) -> list[Rows]:
    """At most `limit` sets of rows, largest first. Any two are nested or apart.

    Pages are brought together by their full `similarity`. Whether the result is a subject is
    judged by the `cosines` of their sentence vectors, whose scale is steadier, and by their
    `shares` of the ontology's subjects.
    """
    others = cosines - 2 * np.eye(len(cosines), dtype=np.float32)
    rows = np.flatnonzero(others.max(axis=1, initial=0) >= MIN_NEIGHBOUR_COSINE)
    if len(rows) < 2:
        return []
    among = np.ix_(rows, rows)
    everything = _group(cosines, list(range(len(cosines)))).cohesion
    background = 0 if everything >= ONE_SUBJECT else everything
    chosen: list[Group] = []
    shares = ontology.shares(vectors[rows])
    on_subjects = _subject_features(shares)
    blended = _blended(similarity[among] + SUBJECT_WEIGHT * on_subjects @ on_subjects.T)
    for group in _candidates(
        blended, cosines[among], partial(_are_unrelated, ontology, vectors[rows], of_fields(shares))
    ):
        if (
            len(chosen) < limit
            and _stands_out(group, background)
            and _adds_to(chosen, group, depth)
        ):
            chosen.append(group)
    groups = (frozenset(rows[list(group.rows)].tolist()) for group in chosen)
    return sorted(groups, key=len, reverse=True)


def gathered(groups: list[Rows], vectors: Matrix, ontology: Ontology, depth: int) -> list[Rows]:
    """Puts the top groups and the loose pages of one field under one parent. Largest first."""
    tops = [group for group in groups if not any(other > group for other in groups)]
    parts = defaultdict(list)
    for group in tops:
        if field := ontology.field(vectors[list(group)]):
            parts[field].append(group)
    shares = of_fields(ontology.shares(vectors))
    for row in set(range(len(vectors))).difference(*tops):
        if shares[row].max() >= SURELY:
            parts[under(None)[shares[row].argmax()]].append(frozenset([row]))
    found = set(groups)
    for inside in parts.values():
        whole = frozenset[int]().union(*inside)
        if len(inside) > 1 and len(whole) >= MIN_INTEREST:
            found -= {each for each in inside if len(each) > SAME_SIZE * len(whole)}
            found.add(whole)
    shallow = (each for each in found if sum(other > each for other in found) < depth)
    return sorted(shallow, key=lambda group: (-len(group), min(group)))


def _subject_features(shares: Shares) -> Matrix:
    """Rows whose products are near 1 for pages surely on one subject, and 0 for unsure ones."""
    return unit(np.sqrt(shares)) * np.sqrt(of_fields(shares).sum(axis=1, keepdims=True))


def _blended(similarity: Matrix) -> Matrix:
    """The similarities after each page has been mixed with its nearest neighbours."""
    identity = np.eye(len(similarity), dtype=np.float32)
    others = similarity * (1 - identity)
    nearest = np.sort(others, axis=1)[:, -min(NEIGHBOURS, 1 + len(others) // 10)]
    links = np.where(others >= nearest[:, None], others - WEAKEST_LINK, 0).clip(0)
    links += links.T
    step = links / (links.sum(axis=1, keepdims=True) + 1e-6) + OWN_SHARE * identity
    mix = np.linalg.matrix_power(step, BLENDING_ROUNDS)
    blended = mix @ similarity @ mix.T
    lengths = np.sqrt(blended.diagonal().clip(1e-9))
    return np.asarray(blended / lengths / lengths[:, None], np.float32)


def _candidates(
    similarity: Matrix, cosines: Matrix, are_unrelated: Callable[[list[int], list[int]], bool]
) -> list[Group]:
    """The clusters that mix no interests; first the large ones that stayed apart for longest."""
    members = {row: [row] for row in range(len(similarity))}
    formed_at = dict.fromkeys(members, 1.0)
    mixed: set[int] = set()
    found: list[tuple[float, Group]] = []

    def close(row: int, level: float) -> None:
        if (size := len(members[row])) > 1 and row not in mixed:
            group = _group(cosines, members[row])
            found.append(((formed_at[row] - level) * size**0.5, group))

    for kept, joined, level in average_linkage(similarity):
        close(kept, level)
        close(joined, level)
        if joined in mixed or are_unrelated(members[kept], members[joined]):
            mixed.add(kept)
        members[kept] += members.pop(joined)
        formed_at[kept] = level
    close(next(iter(members)), 0)
    return [group for _, group in sorted(found, key=lambda pair: -pair[0])]


def _are_unrelated(
    ontology: Ontology, vectors: Matrix, fields: Shares, one: list[int], other: list[int]
) -> bool:
    """Whether two groups are in different fields, and not close-knit.

    A manual stays whole, though a chapter of it may sound like mathematics. Without a model there
    are no fields, and the agreement is 0.
    """
    if min(len(one), len(other)) < MIN_INTEREST:
        return False
    agreement = unit(fields[one].sum(axis=0)) @ unit(fields[other].sum(axis=0))
    means = unit(np.stack([vectors[one].sum(axis=0), vectors[other].sum(axis=0)]))
    nearest_subject = ontology.cosines(means).max(axis=1).min()
    return bool(0 < agreement < SAME_FIELD and means[0] @ means[1] < nearest_subject + CLOSE_KNIT)


def _group(cosines: Matrix, rows: list[int]) -> Group:
    """Cohesion is a low quantile: a mean would let two close-knit subjects pass for one."""
    some = rows[:: 1 + len(rows) // 50]
    others = np.sort(cosines[np.ix_(some, some)])[:, :-1]  # The last is each page with itself.
    pairs = np.sort(others, axis=None)
    cohesion = float(pairs[int(QUANTILE * len(pairs))])
    return Group(frozenset(rows), cohesion, float(others[:, -1].mean()))


def _stands_out(group: Group, background: float) -> bool:
    needed = max(UNRELATED, MIN_CONTRAST * background) + _margin(group)
    return group.cohesion >= max(needed, EVENNESS * group.closest)


def _adds_to(chosen: list[Group], group: Group, depth: int) -> bool:
    """Whether a group says something that those above and below it do not."""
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
    return CHANCE_MARGIN / len(group.rows)
