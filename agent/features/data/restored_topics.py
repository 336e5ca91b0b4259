"""Fitting the topics of an export into this profile's hierarchy."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, replace
from graphlib import CycleError, TopologicalSorter

from agent.base.errors import Failure
from agent.features.data import export_format as lines
from agent.profile.experience_manager import storable_line
from profile_store import experiences, habits, queries, sources, topics
from profile_store.database import Connection
from profile_store.queries import State
from profile_store.topics import Topic

MAX_DEPTH = 100


def adopt(
    db: Connection,
    offered: Sequence[lines.TopicLine],
    members: Mapping[int | None, Sequence[str]],
    was_empty: bool,
) -> dict[int | None, int]:
    """Add the topics, or in a merge only the edited ones, and map their ids to ours.

    `members` holds the keys of each offered topic's own pages.
    """
    ours = {topic.id: topic for topic in topics.load(db)}
    last_id = topics.last_id(db)
    # Number new topics consecutively. Offsetting their ids would double them with each merge.
    ranks = {id: rank for rank, id in enumerate(sorted(line.id for line in offered), start=1)}
    quiet = habits.all_quiet_hours(db)
    followed = {source.topic_id for source in sources.load(db)}
    ids: dict[int | None, int] = {}
    for line in _parents_first(offered):
        theirs = Topic(**{field.name: getattr(line, field.name) for field in fields(Topic)})
        theirs = replace(theirs, label=storable_line(line.label), parent_id=ids.get(line.parent_id))
        is_edited = theirs.edited or line.quiet_hours or line.standing_search
        if not (was_empty or is_edited or theirs.parent_id):
            continue
        if counterpart := _counterpart(db, theirs, members.get(line.id, ()), ours):
            topic = _with_edits(ours.pop(counterpart), theirs)
        else:
            topic = replace(theirs, id=last_id + ranks[line.id] if last_id else line.id)
        ids[line.id] = topic.id
        topics.put(db, [topic])
        if line.quiet_hours and topic.id not in quiet:
            habits.set_quiet_hours(db, habits.QuietHours(topic.id, **dict(line.quiet_hours)))
        if line.standing_search and topic.id not in followed:
            query, from_label = storable_line(line.standing_search), line.search_from_label
            if from_label is None:  # Version 1 does not say.
                from_label = line.standing_search == line.label
            search = sources.add(
                db,
                title=query,
                topic_id=topic.id,
                from_label=from_label,
                evolves=line.search_evolves,
            )
            only = lines.QueryLine(text=query, state=State.FIXED, typed=not from_label)
            for each in line.search_queries or [only]:
                queries.put(db, search.id, storable_line(each.text), each.state, typed=each.typed)
    return ids


def edited_only_here(db: Connection, adopted: Collection[int]) -> set[int | None]:
    """The topics, with those below them, whose pages a merge must leave where they are."""
    ours = topics.load(db)
    found: set[int | None] = {t.id for t in ours if t.edited and t.id not in adopted}
    while below := {t.id for t in ours if t.parent_id in found and t.id not in adopted} - found:
        found |= below
    return found


def _parents_first(offered: Sequence[lines.TopicLine]) -> list[lines.TopicLine]:
    by_id: dict[int | None, lines.TopicLine] = {topic.id: topic for topic in offered}
    try:
        order = list(
            TopologicalSorter({id: [t.parent_id] for id, t in by_id.items()}).static_order()
        )
    except CycleError as error:
        raise Failure("The export's topics contain one another. Nothing was taken.") from error
    ordered = [by_id[id] for id in order if id in by_id]
    depths: Counter[int | None] = Counter()
    for topic in ordered:
        depths[topic.id] = depths[topic.parent_id] + 1
    if max(depths.values(), default=0) > MAX_DEPTH:
        raise Failure(f"The export's topics are more than {MAX_DEPTH} deep. Nothing was taken.")
    return ordered


def _counterpart(
    db: Connection, theirs: Topic, keys: Sequence[str], ours: Mapping[int, Topic]
) -> int | None:
    """Find our topic with the same label, or else one where most pages of both are shared."""
    for topic in ours.values():
        if topic.label.casefold() == theirs.label.casefold():
            return topic.id
    holders = Counter(page.topic_id for page in experiences.by_key(db, keys).values())
    sizes = topics.counts(db)
    return next((id for id in ours if 2 * holders[id] > max(len(keys), sizes.get(id, 0))), None)


def _with_edits(ours: Topic, theirs: Topic) -> Topic:
    has_weight = ours.pinned or ours.muted
    return replace(
        ours,
        label=theirs.label if theirs.named_by_user and not ours.named_by_user else ours.label,
        pinned=ours.pinned if has_weight else theirs.pinned,
        muted=ours.muted if has_weight else theirs.muted,
        named_by_user=ours.named_by_user or theirs.named_by_user,
        shaped_by_user=ours.shaped_by_user or theirs.shaped_by_user,
    )
