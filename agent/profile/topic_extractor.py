"""The topic extractor (section 3.2): abstracts topics from pages, and revises them.

New pages found a topic at once when they agree with each other better than with any that exists.
From time to time a review groups a sample of all the pages afresh; that is where topics split and
merge. A group inherits the id of the topic that it most resembles.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import batched

import numpy as np

from agent.profile.cases import NO_TOPIC
from agent.profile.classifiers import Classifier, best_topics, fit
from agent.profile.grouping import MIN_SUBTOPIC, SAME_SIZE, Matrix, find_groups
from agent.profile.tree import Ids, Tree, spread

MAX_DEPTH = 4
FIRST_PAGES = 3  # Up to here even a lone page has a topic, so that a new profile shows something.
SAMPLE = 800  # Pages grouped in a review. The others follow by the classifiers.
WITNESSES = 3  # The newest pages of each topic are in the sample, so that small ones can stay.
SAME_TOPIC = 0.25  # The share of their pages that a group and a topic need in common.

# A tree stays readable by growing far slower than the history. A review leaves room for the
# topics that are founded before the next.
LARGE_PROFILE = 5000
TOPICS, TOPICS_WHEN_LARGE, ROOM = 45, 75, 15

SIMILARITY_THRESHOLD = 0.4  # δ: the cosine at which pages may found a topic.
FOUNDING_MARGIN = 0.1  # By how much they must be closer to each other than to their topic.
RECENT = 200  # Pages among which a new one looks for company.

# A shared bookmark folder strengthens a likeness and cannot make one, since folders such as
# "To read" say nothing about the subject.
FOLDER_FACTOR = 1.7
MAX_TERMS = 3000  # Of those that a sample's pages share; it bounds the memory of a review.
_CHUNK = 4096


def topic_limit(tree: Tree) -> int:
    pages = len(tree.cases)
    most = TOPICS if pages < LARGE_PROFILE else TOPICS_WHEN_LARGE
    return ROOM + min(round(2 * pages**0.5), most)


def settled(tree: Tree) -> set[int]:
    """The topics that learning leaves where they are: what the user edited, and all above it."""
    placed = tree.cases.rows(each for each in tree.placed_by_user if each in tree.cases)
    edited = set(tree.cases.topic_ids[placed].tolist()) & tree.topics.keys()
    edited |= {topic.id for topic in tree.topics.values() if topic.edited}
    return edited.union(*map(tree.ancestors, edited))


def review(tree: Tree) -> None:
    """Regroups the pages of each settled topic inside it, and all the others at the top."""
    fixed = settled(tree)
    branches: dict[int | None, list[int]] = {root: [] for root in (None, *sorted(fixed))}
    for topic_id in tree.topics.keys() - fixed:
        root = next((each for each in tree.ancestors(topic_id) if each in fixed), None)
        branches[root].append(topic_id)
    pages = {root: _movable(tree, [root, *topic_ids]) for root, topic_ids in branches.items()}
    total = sum(map(len, pages.values()))
    allowance = topic_limit(tree) - ROOM - len(fixed)
    for root, topic_ids in branches.items():
        if len(pages[root]) and (root is None or not tree.topics[root].shaped_by_user):
            limit = round(allowance * len(pages[root]) / total)
            _regroup(tree, root, topic_ids, pages[root], max(limit, 0 if root else ROOM))
    tree.unfit()


def found_topics(tree: Tree, new: Sequence[int], make_room: bool) -> None:
    """Makes a topic of each new page and its companions, unless their own topic describes them."""
    if len(tree.topics) >= topic_limit(tree) and not make_room:
        return
    recent = _recent(tree, new)
    vectors = tree.cases.vectors(recent)
    topic_ids = tree.cases.topic_ids[tree.cases.rows(recent)]
    needed = np.full(len(recent), SIMILARITY_THRESHOLD)
    for topic_id in set(topic_ids.tolist()) - {NO_TOPIC}:
        inside = topic_ids == topic_id
        evidence = vectors[inside] @ tree.classifiers[topic_id].direction
        needed[inside] = np.maximum(needed[inside], evidence + FOUNDING_MARGIN)
        if tree.topics[topic_id].shaped_by_user:
            needed[inside] = np.inf
    cosines = _with_folders(tree, recent, vectors[: len(new)] @ vectors.T)
    for row in range(len(new)):
        rows = np.flatnonzero(cosines[row] >= np.maximum(needed, needed[row]))
        parents = set(topic_ids[rows].tolist())
        if len(rows) < (2 if parents == {NO_TOPIC} else MIN_SUBTOPIC):
            continue
        parent = None if len(parents) > 1 or parents == {NO_TOPIC} else parents.pop()
        if parent is not None and len(tree.ancestors(parent)) + 1 >= MAX_DEPTH:
            continue
        if len(tree.topics) >= topic_limit(tree):
            if not (make_room and (evicted := _weakest(tree, but=parent))):
                return
            needed[topic_ids == evicted] = np.inf
            tree.dissolve(evicted, tree.topics[evicted].parent_id)
        tree.assign(dict.fromkeys((recent[each] for each in rows), tree.add_topic(parent)))
        needed[rows] = np.inf


def likeness(tree: Tree, ids: Sequence[int]) -> tuple[Matrix, Matrix]:
    """Each pair of pages compared by sentence vectors, and by the tf-idf of shared terms."""
    vectors = tree.cases.vectors(ids)
    bags = [tree.cases.terms(case_id) for case_id in ids]
    counts = Counter(term for bag in bags for term in bag)
    common = [term for term, count in counts.most_common(MAX_TERMS) if count > 1]
    column = {term: index for index, term in enumerate(common)}
    weights = np.zeros((len(ids), len(common)), np.float32)
    for row, bag in enumerate(bags):
        shared = [term for term in bag if term in column]
        weights[row, [column[term] for term in shared]] = [bag[term] for term in shared]
    weights *= tree.cases.idfs(common)
    weights /= np.linalg.norm(weights, axis=1, keepdims=True) + 1e-9
    return _with_folders(tree, ids, vectors @ vectors.T), weights @ weights.T


def _regroup(tree: Tree, root: int | None, old: list[int], pages: Ids, limit: int) -> None:
    was_in = {topic_id: tree.members(topic_id) for topic_id in old}
    witnesses = [members[-WITNESSES:] for members in was_in.values()]
    sample = np.unique(np.concatenate([spread(pages, SAMPLE), *witnesses]))
    sample = sample[np.isin(sample, pages)]
    depth = MAX_DEPTH - (0 if root is None else len(tree.ancestors(root)) + 1)
    groups = find_groups(*likeness(tree, sample.tolist()), limit, depth)
    if root is not None:
        groups = _proper_parts(groups, len(sample) * tree.sizes()[root] / len(pages))
    elif np.count_nonzero(tree.cases.rating >= 0) <= FIRST_PAGES:
        groups += [frozenset([row]) for row in set(range(len(sample))).difference(*groups)]
    rows_in = {
        topic_id: frozenset(np.flatnonzero(np.isin(sample, members)).tolist())
        for topic_id, members in was_in.items()
    }
    heirs = _heirs(groups, rows_in)

    topic_of: dict[int, int] = {}  # By row. Larger groups come first, so the smallest has it last.
    classifiers: dict[int, Classifier] = {}
    for group in groups:
        parent = topic_of.get(min(group), root)
        topic_id = heirs.get(group) or tree.add_topic(parent)
        tree.update(topic_id, parent_id=parent)
        topic_of |= dict.fromkeys(group, topic_id)
        classifiers[topic_id] = fit(tree.cases.vectors(sample[list(group)].tolist()))
    placements: dict[int, int | None] = {}
    for chunk in batched(pages.tolist(), _CHUNK):
        best = best_topics(tree.cases.vectors(chunk), classifiers)
        placements |= {each: found or root for each, found in zip(chunk, best, strict=True)}
    tree.assign(placements | {int(sample[row]): topic_of[row] for row in topic_of})
    for topic_id in set(old) - classifiers.keys():
        tree.dissolve(topic_id, root)


def _proper_parts(groups: list[frozenset[int]], whole: float) -> list[frozenset[int]]:
    return [group for group in groups if MIN_SUBTOPIC <= len(group) <= SAME_SIZE * whole]


def _heirs(
    groups: list[frozenset[int]], rows_in: dict[int, frozenset[int]]
) -> dict[frozenset[int], int]:
    """The topic that each group continues, closest pairs first."""
    pairs = [
        (len(group & rows) / len(group | rows), topic_id, group)
        for topic_id, rows in rows_in.items()
        for group in groups
        if not group.isdisjoint(rows)
    ]
    heirs: dict[frozenset[int], int] = {}
    for share, topic_id, group in sorted(pairs, key=lambda pair: (-pair[0], pair[1])):
        if share >= SAME_TOPIC and group not in heirs and topic_id not in heirs.values():
            heirs[group] = topic_id
    return heirs


def _movable(tree: Tree, topic_ids: Sequence[int | None]) -> Ids:
    disliked = tree.cases.ids[tree.cases.rating < 0]
    pages = tree.pages_in(topic_ids)
    return pages[~np.isin(pages, [*disliked, *tree.placed_by_user])]


def _recent(tree: Tree, new: Sequence[int]) -> list[int]:
    """The new pages, then the latest others that are free to move."""
    rows = slice(-RECENT - len(new), None)
    liked = tree.cases.ids[rows][tree.cases.rating[rows] >= 0].tolist()
    return [*new, *sorted(set(liked) - set(new) - tree.placed_by_user)]


def _weakest(tree: Tree, but: int | None) -> int | None:
    """The smallest topic that learning may give up; of equals, the oldest."""
    sizes = tree.sizes()
    free = tree.topics.keys() - settled(tree) - {but}
    return min(free, key=lambda each: (sizes[each], each), default=None)


def _with_folders(tree: Tree, ids: Sequence[int], cosines: Matrix) -> Matrix:
    """Strengthens the cosines, whose rows are the first of `ids`, of pages filed together."""
    filed = defaultdict(list)
    for column, case_id in enumerate(ids):
        if folder := tree.folders.get(case_id):
            filed[folder].append(column)
    for columns in filed.values():
        together = np.ix_([each for each in columns if each < len(cosines)], columns)
        cosines[together] = (cosines[together] * FOLDER_FACTOR).clip(max=1)
    return cosines
