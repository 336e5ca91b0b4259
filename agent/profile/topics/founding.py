"""Starts a topic at once when new pages fit each other better than any existing topic."""

from collections.abc import Sequence

import numpy as np

from agent.profile.cases import NO_TOPIC, largest
from agent.profile.topics.grouping import MIN_SUBTOPIC
from agent.profile.topics.topic_extractor import depth_limit, topic_limit, with_folders
from agent.profile.topics.tree import Tree

SIMILARITY_THRESHOLD = 0.4  # δ (section 3.2): the cosine at which pages may found a topic.
MARGIN = 0.1  # By how much they must be closer to each other than to their present topics.
RECENT = 200  # A new page is compared with this many recent pages.


def found_topics(tree: Tree, new: Sequence[int], make_room: bool) -> None:
    """Start topics for new pages. In a full tree, `make_room` dissolves the smallest topic."""
    if len(tree.topics) >= topic_limit(tree) and not make_room:
        return
    recent = np.array(_recent(tree, new))
    vectors = tree.cases.vectors(recent)
    needed = np.full(len(recent), SIMILARITY_THRESHOLD)
    for row, topic_id in enumerate(_topics_of(tree, recent.tolist())):
        if topic_id is not None:
            evidence = vectors[row] @ tree.classifiers[topic_id].direction
            needed[row] = max(needed[row], evidence + MARGIN)
    cosines = with_folders(tree, recent.tolist(), vectors[: len(new)] @ vectors.T)
    for row in range(len(new)):
        similar = cosines[row] >= np.maximum(needed, needed[row])
        if np.count_nonzero(similar) > 1 and _found(tree, recent[similar].tolist(), make_room):
            needed[similar] = np.inf


def _found(tree: Tree, pages: list[int], make_room: bool) -> bool:
    """Makes a topic of some pages, below the one that they all belong to, if the tree allows."""
    lineages = [tree.lineage(topic_id) for topic_id in _topics_of(tree, pages)]
    above = [each for each in lineages[0] if all(each in other for other in lineages)]
    if any(lineages) and (len(pages) < MIN_SUBTOPIC or len(above) >= depth_limit(tree)):
        return False
    settled = tree.settled()
    left_behind = set[int]().union(*lineages).difference(above)
    if left_behind & settled or any(tree.topics[each].shaped_by_user for each in above):
        return False
    if len(tree.topics) >= topic_limit(tree):
        free = tree.topics.keys() - settled - set(above)
        if not (make_room and free):
            return False
        sizes = tree.sizes()
        smallest = min(free, key=lambda each: (sizes[each], each))
        tree.dissolve(smallest, tree.topics[smallest].parent_id)
    topic_id = tree.add_topic(above[0] if above else None)
    tree.assign(dict.fromkeys(pages, topic_id))
    tree.on_trial.add(topic_id)
    return True


def _recent(tree: Tree, new: Sequence[int]) -> list[int]:
    """The new pages, then the latest others that are free to move."""
    latest = largest(tree.cases.read_at, RECENT)
    liked = tree.cases.ids[latest][tree.cases.rating[latest] >= 0].tolist()
    return [*new, *sorted(set(liked) - set(new) - tree.placed_by_user)]


def _topics_of(tree: Tree, pages: list[int]) -> list[int | None]:
    topic_ids = tree.cases.topic_ids[tree.cases.rows(pages)].tolist()
    return [None if each == NO_TOPIC else each for each in topic_ids]
