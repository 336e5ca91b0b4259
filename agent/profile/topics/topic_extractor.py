"""The topic extractor (section 3.2): abstracts topics from pages, and revises them.

A review groups a sample of the pages afresh, which is where topics split and merge. Each group
inherits the id of the topic that it most resembles.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import batched

import numpy as np

from agent.profile.cases import Ids, spread
from agent.profile.ontology.mapping import Ontology
from agent.profile.similarity import Items, features
from agent.profile.topics.classifiers import Classifier, best_topics, fit
from agent.profile.topics.grouping import (
    MIN_SUBTOPIC,
    SAME_SIZE,
    Matrix,
    Rows,
    find_groups,
    gathered,
)
from agent.profile.topics.tree import Tree

MAX_DEPTH = 4
PAGES_PER_LEVEL = 3  # A third level needs 3³ pages, and a fourth 3⁴.
FIRST_PAGES = 3  # Up to here even a lone page has a topic, so that a new profile shows something.
SAMPLE = 800  # Pages grouped in a review. The others follow by the classifiers.
NEWEST_SAMPLED = 3  # Each topic's newest pages are sampled too, so that small topics survive.
SAME_TOPIC = 0.25  # The share of their pages that a group and a topic need in common.

# A tree stays readable by growing far slower than the history. A review leaves room for the
# topics that are founded before the next.
LARGE_PROFILE = 5000
TOPICS, TOPICS_WHEN_LARGE, SPARE_TOPICS = 45, 75, 15

# A shared bookmark folder strengthens a likeness and cannot make one, since folders such as
# "To read" say nothing about the subject.
FOLDER_FACTOR = 1.7

_CHUNK = 4096  # Vectors are unpacked for this many pages at a time.


def topic_limit(tree: Tree) -> int:
    pages = len(tree.cases)
    most = TOPICS if pages < LARGE_PROFILE else TOPICS_WHEN_LARGE
    return SPARE_TOPICS + min(round(2 * math.sqrt(pages)), most)


def depth_limit(tree: Tree) -> int:
    """Among few pages, more levels would only peel them off one by one."""
    return next((n for n in range(MAX_DEPTH, 2, -1) if len(tree.cases) >= PAGES_PER_LEVEL**n), 2)


def review(tree: Tree, ontology: Ontology) -> None:
    """Regroups the pages of each settled topic inside it, and all the others at the top."""
    settled = tree.settled()
    branches: dict[int | None, list[int]] = {root: [] for root in (None, *sorted(settled))}
    for topic_id in sorted(tree.topics.keys() - settled):
        root = next((each for each in tree.ancestors(topic_id) if each in settled), None)
        branches[root].append(topic_id)
    unmovable = [*tree.cases.ids[tree.cases.rating < 0], *tree.placed_by_user]
    budget = topic_limit(tree) - SPARE_TOPICS - len(settled)
    for root, topic_ids in branches.items():
        pages = np.setdiff1d(tree.pages_in([root, *topic_ids]), unmovable, assume_unique=True)
        if len(pages) and (root is None or not tree.topics[root].shaped_by_user):
            limit = round(budget * len(pages) / len(tree.cases))
            limit = max(limit, SPARE_TOPICS if root is None else 0)
            _regroup(tree, ontology, root, topic_ids, pages, limit)
    tree.unfit()


def with_folders(tree: Tree, ids: Sequence[int], cosines: Matrix) -> Matrix:
    """Raise the cosines of pages in one folder. Row i and column i both stand for `ids[i]`."""
    filed = defaultdict(list)
    for column, case_id in enumerate(ids):
        if folder := tree.folders.get(case_id):
            filed[folder].append(column)
    for columns in filed.values():
        together = np.ix_([each for each in columns if each < len(cosines)], columns)
        cosines[together] = (cosines[together] * FOLDER_FACTOR).clip(max=1)
    return cosines


def _regroup(
    tree: Tree, ontology: Ontology, root: int | None, old: list[int], pages: Ids, limit: int
) -> None:
    was_in = {topic_id: tree.members(topic_id) for topic_id in old}
    newest = [members[-NEWEST_SAMPLED:] for members in was_in.values()]
    sample = np.intersect1d(np.concatenate([spread(pages, SAMPLE), *newest]), pages)
    depth = depth_limit(tree) - len(tree.lineage(root))
    groups = _groups(tree, ontology, sample.tolist(), limit, depth)
    if root is not None:
        whole = len(sample) * tree.sizes()[root] / len(pages)
        groups = [group for group in groups if MIN_SUBTOPIC <= len(group) <= SAME_SIZE * whole]
    elif np.count_nonzero(tree.cases.rating >= 0) <= FIRST_PAGES:
        groups += [frozenset([row]) for row in set(range(len(sample))).difference(*groups)]
    else:
        groups = gathered(groups, tree.cases.vectors(sample.tolist()), ontology, depth)[:limit]
    matched = _match_topics(groups, sample, was_in)

    topic_of: dict[int, int] = {}  # By row. Groups come largest first, so the smallest wins.
    classifiers: dict[int, Classifier] = {}
    for group in groups:
        parent = topic_of.get(min(group), root)
        topic_id = matched.get(group) or tree.add_topic(parent)
        if group not in matched or tree.topics[topic_id].parent_id != parent:
            tree.stale_labels.update(filter(None, (topic_id, parent)))
        tree.update(topic_id, parent_id=parent)
        topic_of |= dict.fromkeys(group, topic_id)
        classifiers[topic_id] = fit(tree.cases.vectors(sample[list(group)].tolist()))

    placements: dict[int, int | None] = {}
    for chunk in batched(pages.tolist(), _CHUNK):
        best = best_topics(tree.cases.vectors(chunk), classifiers, ontology)
        placements |= {each: found or root for each, found in zip(chunk, best, strict=True)}
    for topic_id, classifier in classifiers.items():
        grouped = sample[[row for row in topic_of if topic_of[row] == topic_id]]
        strays = ontology.foreign(tree.cases.vectors(grouped.tolist()), classifier.direction[None])
        placements |= dict.fromkeys(grouped[~strays[:, 0]].tolist(), topic_id)
    tree.assign(placements)
    tree.on_trial |= classifiers.keys()
    for topic_id in set(old) - classifiers.keys():
        tree.dissolve(topic_id, root)


def _groups(tree: Tree, ontology: Ontology, ids: list[int], limit: int, depth: int) -> list[Rows]:
    cases = tree.cases
    vectors, sites = cases.vectors(ids), cases.columns["site"][cases.rows(ids)].tolist()
    rows = features(Items(vectors, cases.terms(ids), sites))
    cosines, similarity = (with_folders(tree, ids, each @ each.T) for each in (vectors, rows))
    return find_groups(cosines, similarity, vectors, ontology, limit, depth)


def _match_topics(groups: list[Rows], sample: Ids, members: dict[int, Ids]) -> dict[Rows, int]:
    """The topic that each group continues, closest pairs first."""
    pairs = []
    for topic_id, ids in members.items():
        rows = frozenset(np.flatnonzero(np.isin(sample, ids)).tolist())
        pairs += [(len(group & rows) / len(group | rows), topic_id, group) for group in groups]
    matched: dict[Rows, int] = {}
    for share, topic_id, group in sorted(pairs, key=lambda pair: (-pair[0], pair[1])):
        if share >= SAME_TOPIC and group not in matched and topic_id not in matched.values():
            matched[group] = topic_id
    return matched
