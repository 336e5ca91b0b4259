"""What the user can do to the tree. Each edit leaves a mark that learning respects."""

import numpy as np

from agent.base.errors import BadUsage
from agent.profile.cases import spread
from agent.profile.experience_manager import storable_line
from agent.profile.topics.classifiers import fit
from agent.profile.topics.labels import MAX_LENGTH
from agent.profile.topics.tree import CLASSIFIER_SAMPLE, Tree

MAX_LEVELS = 8  # Twice what learning makes.
_SPLITTING_ROUNDS = 5


def rename(tree: Tree, topic_id: int, label: str) -> None:
    """An empty label hands the naming back to the agent."""
    label = storable_line(label)
    if len(label) > MAX_LENGTH:
        raise BadUsage(f"A topic's name can have {MAX_LENGTH} characters at most.")
    tree.update(topic_id, label=label, named_by_user=bool(label))
    tree.stale_labels.add(topic_id)


def move(tree: Tree, topic_id: int, parent_id: int | None) -> None:
    if parent_id in tree.branch(topic_id):
        raise BadUsage("A topic cannot be moved into itself or one of its own subtopics.")
    _check_depth(tree, tree.branch(topic_id), parent_id)
    tree.update(topic_id, parent_id=parent_id, placed_by_user=True)


def merge(tree: Tree, topic_id: int, into: int) -> None:
    """`into` takes the other's pages and subtopics, and is not divided again.

    It also takes the other's pin or mute, and a name that the user gave, unless it has one too.
    """
    if topic_id == into:
        raise BadUsage("A topic cannot be merged with itself.")
    going, staying = tree.topics[topic_id], tree.topics[into]
    pinned, muted = going.pinned or staying.pinned, going.muted or staying.muted
    if pinned and muted:
        raise BadUsage(
            "One of these topics is pinned and the other is muted. "
            "Unpin or unmute one of them, and the merged topic will follow the other."
        )
    if into in tree.descendants(topic_id):
        tree.update(into, parent_id=tree.topics[topic_id].parent_id)
    _check_depth(tree, tree.descendants(topic_id), into)
    tree.dissolve(topic_id, into)
    tree.update(into, shaped_by_user=True, pinned=pinned, muted=muted)
    if going.named_by_user and not staying.named_by_user:
        tree.update(into, label=going.label, named_by_user=True)


def split(tree: Tree, topic_id: int) -> list[int]:
    """Make a topic's subtopics its siblings or, if it has none, split off part of its pages."""
    topic = tree.topics[topic_id]
    parts = tree.children(topic_id)
    if not parts:
        pages = _smaller_half(tree, topic_id)
        parts = [tree.add_topic(topic.parent_id)]
        tree.assign(dict.fromkeys(pages, parts[0]))
    for part in (topic_id, *parts):
        tree.update(part, parent_id=topic.parent_id, placed_by_user=True)
        if not (tree.topics[part].pinned or tree.topics[part].muted):
            tree.update(part, pinned=topic.pinned, muted=topic.muted)
    tree.stale_labels.add(topic_id)
    return parts


def delete(tree: Tree, topic_id: int) -> None:
    """Remove a topic and those below it. Their pages stay, but never start a topic again."""
    place_pages(tree, tree.members(topic_id).tolist(), None)
    for each in reversed(tree.branch(topic_id)):
        tree.dissolve(each, None)


def place_pages(tree: Tree, case_ids: list[int], topic_id: int | None) -> None:
    tree.assign(dict.fromkeys(case_ids, topic_id))
    mark_placed(tree, case_ids)


def mark_placed(tree: Tree, case_ids: list[int]) -> None:
    tree.placed_by_user.update(case_ids)
    tree.changes.placed_by_user.update(case_ids)


def muted_by(tree: Tree, topic_id: int | None) -> int | None:
    """The topic itself if it is muted, or else the nearest muted one above it."""
    return next((each for each in tree.lineage(topic_id) if tree.topics[each].muted), None)


def _check_depth(tree: Tree, moving: list[int], parent_id: int | None) -> None:
    levels = {len(tree.ancestors(each)) for each in moving}
    if len(tree.lineage(parent_id)) + len(levels) > MAX_LEVELS:
        raise BadUsage(f"Topics can be nested {MAX_LEVELS} deep at most.")


def _smaller_half(tree: Tree, topic_id: int) -> list[int]:
    """Two-means, starting from the direction in which the pages differ most."""
    members = tree.members(topic_id)
    sample = tree.cases.vectors(spread(members, 2 * CLASSIFIER_SAMPLE).tolist())
    if len(np.unique(sample, axis=0)) < 2:
        raise BadUsage("A topic needs two different pages before it can be split.")
    sides = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False).U[:, 0] > 0
    for _ in range(_SPLITTING_ROUNDS):
        boundary = fit(sample[sides]).direction - fit(sample[~sides]).direction
        sides = sample @ boundary > 0
    sides = tree.cases.vectors(members.tolist()) @ boundary > 0
    smaller: list[int] = min(members[sides], members[~sides], key=len).tolist()
    return smaller
