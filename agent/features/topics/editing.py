"""The user's edits to the hierarchy. Each answers with a sentence that says what was done."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from agent.base.errors import BadUsage
from agent.core import feedback, recall
from agent.core.agent import Agent
from agent.core.learner import Learner
from agent.profile.topics import edits
from agent.profile.topics.tree import Tree
from profile_store import experiences, habits, topics
from profile_store.database import Connection

type Done = dict[str, Any]  # "message", and "topic": the one to look at next, if any.


def rename(learner: Learner, topic_id: int, label: str) -> Done:
    with _editing(learner, topic_id) as (_, tree):
        edits.rename(tree, topic_id, label)
    return _done(tree, topic_id, "The topic is now called {}.")


def move(learner: Learner, topic_id: int, parent_id: int | None) -> Done:
    with _editing(learner, topic_id, parent_id) as (_, tree):
        edits.move(tree, topic_id, parent_id)
    return _done(tree, topic_id, "Moved {}.")


def merge(learner: Learner, topic_id: int, into: int) -> Done:
    with _editing(learner, topic_id, into) as (db, tree):
        edits.merge(tree, topic_id, into)
        # The tree does not hold the pages that wait to be studied.
        topics.assign(db, dict.fromkeys(topics.newest(db, [topic_id]), into))
        habits.reassign(db, topic_id, into)
    return _done(tree, into, "The two are now one topic, {}.")


def split(agent: Agent, topic_id: int) -> Done:
    with _editing(agent.learner, topic_id) as (db, tree):
        quiet = habits.all_quiet_hours(db)
        parts = edits.split(tree, topic_id)
        if not topics.newest(db, [topic_id], 1):  # An emptied topic is deleted, so keep its search.
            habits.reassign(db, topic_id, max(parts, key=tree.sizes().__getitem__))
    with agent.store.writing() as db:
        for part in parts:
            if topic_id in quiet and part not in quiet and part in tree.topics:
                habits.set_quiet_hours(db, replace(quiet[topic_id], topic_id=part))
    names = ", ".join(_name(tree, each) for each in (topic_id, *parts) if each in tree.topics)
    return {"message": f"Split into {names}.", "topic": None}


def weigh(learner: Learner, topic_id: int, state: str) -> Done:
    """Makes a topic "pinned", "muted" or "normal"."""
    messages = {
        "pinned": "{} is pinned: it will not fade.",
        "muted": "{} is muted: pages like its own will not be suggested.",
        "normal": "{} is neither pinned nor muted.",
    }
    if state not in messages:
        raise BadUsage("A topic can be pinned, muted or normal.")
    with _editing(learner, topic_id) as (_, tree):
        tree.update(topic_id, pinned=state == "pinned", muted=state == "muted")
    return _done(tree, topic_id, messages[state])


def delete(learner: Learner, topic_id: int) -> Done:
    with _editing(learner, topic_id) as (db, tree):
        name = _name(tree, topic_id)
        # Ask the store, since the tree lacks the pages that are not studied yet.
        edits.mark_placed(tree, topics.newest(db, tree.branch(topic_id)))
        edits.delete(tree, topic_id)
    return {"message": f"Deleted {name}. Its pages are still in your history.", "topic": None}


def place_pages(learner: Learner, page_ids: Sequence[int], topic_id: int | None) -> Done:
    """Puts pages in a topic, or in none, for good."""
    if not page_ids:
        raise BadUsage("Choose at least one page to move.")
    with _editing(learner, topic_id) as (_, tree):
        for page_id in page_ids:
            if page_id not in tree.cases:
                raise BadUsage(f"There is no page {page_id}, or it has not been studied yet.")
        if (tree.cases.rating[tree.cases.rows(page_ids)] < 0).any():
            raise BadUsage("A page marked “less like this” cannot be in a topic.")
        edits.place_pages(tree, list(page_ids), topic_id)
    if topic_id is None:
        return {"message": "Moved out of every topic.", "topic": None}
    return _done(tree, topic_id, "Moved to {}.")


def rate_page(agent: Agent, page_id: int, rating: int) -> Done:
    if rating not in (1, -1):
        raise BadUsage("A rating is 1 or -1.")
    with agent.store.reading() as db:
        if not (known := experiences.by_id(db, [page_id])):
            raise BadUsage(f"There is no page {page_id}.")
        [recalled] = recall.documents(db, known.values()).values()
    return {"message": feedback.rate(agent, recalled, rating), "topic": None}


def keep_in_place(learner: Learner, topic_id: int) -> None:
    """Stop learning from moving or merging a topic, since the user has attached something to it."""
    with _editing(learner, topic_id) as (_, tree):
        tree.update(topic_id, placed_by_user=True)


@contextmanager
def _editing(learner: Learner, *topic_ids: int | None) -> Iterator[tuple[Connection, Tree]]:
    with learner.changing() as (db, profile):
        profile.hierarchy.require(*topic_ids)
        yield db, profile.hierarchy


def _name(tree: Tree, topic_id: int) -> str:
    return f"“{tree.topics[topic_id].label}”"


def _done(tree: Tree, topic_id: int, message: str) -> Done:
    return {"message": message.format(_name(tree, topic_id)), "topic": topic_id}
