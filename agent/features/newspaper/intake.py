"""Judging items when they arrive, and again when the profile has moved on.

An edition therefore only reads what is stored here.
"""

import math
import threading
from collections.abc import Collection, Mapping, Sequence
from itertools import batched

import numpy as np

from agent.base.progress import Progress, no_progress
from agent.core import sites
from agent.core.agent import Agent
from agent.core.rules import Page, Rule
from agent.core.scoring import judge
from agent.features.newspaper import stories
from agent.features.newspaper.people import People
from agent.features.newspaper.placement import Placement
from agent.features.newspaper.selection import merit
from agent.profile.cases import pack, unpack
from agent.profile.judging.relevance import Judgement, Surface
from agent.profile.topics.classifiers import best_topics
from agent.text.description import Description
from agent.text.document import Document
from agent.text.terms import weighted_terms
from profile_store import (
    experiences,
    habits,
    item_descriptions,
    newspaper,
    rule_lists,
    sources,
    state,
)
from profile_store.newspaper import Item, Verdict
from profile_store.records import DAY, Experience

BATCH_SIZE = 32  # Small, because a search may have to wait while a batch is scored.
PUBLISH_EVERY = 32 * BATCH_SIZE  # Judged items enter the newspaper in groups of this size.
GROWTH = 1.1  # All items are judged again when the profile has grown by this factor.
MAX_COMPARED = 20_000  # A new item is compared with this many recent ones to find its story.
REJUDGED_ON_RATING = 128  # The number of similar items that a rating affects at once.
NEAR_MISS = 0.3  # An item this relevant ranks last in its topic instead of counting as new.


class Intake:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._lock = threading.Lock()
        self._revision: int | None = None

    def catch_up(self, progress: Progress = no_progress) -> None:
        with self._lock:
            with self._agent.store.reading() as db:
                if not sources.count(db):
                    return
            self._invalidate_if_profile_changed()
            with self._agent.store.reading() as db:
                # A new revision may have new topics, so items without a topic are judged again.
                last, self._revision = self._revision, self._agent.habits.outline(db).revision
                waiting = newspaper.to_judge(db, unsorted=last != self._revision)
                self._agent.habits.recent(db).prepare()
            placement, people = Placement(), People(self._agent)
            for number, ids in enumerate(batched(waiting, BATCH_SIZE)):
                if self._agent.closing.is_set():
                    return
                self._judge(ids, placement, people)
                done = number * BATCH_SIZE + len(ids)
                if done % PUBLISH_EVERY == 0 or done == len(waiting):
                    self._join_stories()
                progress("Ranking", done, len(waiting))

    def reconsider(self, item: Item) -> None:
        """Judge again the items that are most like one that was rated."""
        vector = pack(self._describe([item])[0].vector)
        with self._agent.store.reading() as db:
            known = item_descriptions.with_story(db, self._agent.describer.model, MAX_COMPARED)
        placement, people = Placement(), People(self._agent)
        for batch in batched(stories.nearest(vector, known, REJUDGED_ON_RATING), BATCH_SIZE):
            self._judge(batch, placement, people)

    def _invalidate_if_profile_changed(self) -> None:
        """Mark every item stale on a new day of reading, on growth, and on a pin, mute or block."""
        with self._agent.learner.reading() as profile:
            size = len(profile.cases)
        rules = sites.rules(self._agent.store)
        with self._agent.store.reading() as db:
            topics = self._agent.habits.outline(db).topics.values()
            fingerprint = {
                "model": self._agent.describer.model,
                "size": int(math.log(size + 1, GROWTH)),
                "day": habits.latest_visit(db, self._agent.now()) // DAY,
                "pinned": [topic.id for topic in topics if topic.pinned],
                "muted": [topic.id for topic in topics if topic.muted],
                "rules": rules,
                "lists": [each.digest for each in rule_lists.load(db)],
            }
            if fingerprint == state.get(db, "newspaper"):
                return
        with self._agent.store.writing() as db:
            newspaper.make_all_stale(db)
            state.put(db, "newspaper", fingerprint)
        self._agent.habits.current()

    def _judge(self, ids: Sequence[int], placement: Placement, people: People) -> None:
        with self._agent.store.reading() as db:
            if not (items := newspaper.by_id(db, ids)):
                return
        documents = [document_of(item) for item in items]
        described = self._describe(items)
        ranking = judge(self._agent, documents, Surface.PAGES, descriptions=described)
        ranking = people.weigh_in(ranking, items, described)
        with self._agent.learner.reading() as profile:
            subjects = [
                placement.topic_about(profile.hierarchy, description, judged, _source_terms(item))
                for item, description, judged in zip(
                    items, described, ranking.judgements, strict=True
                )
            ]
            # Even an item that is about no topic obeys the mute and the hours of the one nearest.
            nearest = best_topics(
                np.stack([each.vector for each in described]), profile.hierarchy.classifiers
            )
        passed, blocked = ranking.shown(), _blocked(self._agent, items)
        with self._agent.store.writing() as db:
            topics = self._agent.habits.outline(db).topics
            read = experiences.by_id(db, (i for judged in ranking.judgements for i in judged.cases))
            changes = {}
            for index, (item, judged) in enumerate(zip(items, ranking.judgements, strict=True)):
                candidates = (
                    subjects[index],
                    *(topic for topic, _ in judged.topics),
                    nearest[index],
                )
                topic_id = next((topic for topic in candidates if topic in topics), None)
                on_topic = subjects[index] in topics
                verdict = _verdict(item, judged, index in passed, on_topic, read)
                changes[item.id] = {
                    "verdict": Verdict.EXCLUDED if item.id in blocked else verdict,
                    "relevance": judged.relevance,
                    "merit": merit(judged.relevance, item.published_at),
                    "topic_id": topic_id,
                    "on_topic": on_topic,
                    "series": stories.series(item.title),
                    "cases": judged.cases,
                    "stale": False,
                }
            newspaper.change_each(db, changes)

    def _describe(self, items: Sequence[Item]) -> list[Description]:
        """Descriptions are kept, since making them is nearly all the cost of judging."""
        describer = self._agent.describer
        with self._agent.store.reading() as db:
            kept = item_descriptions.described(db, (item.id for item in items), describer.model)
        if new := {item.id: document_of(item) for item in items if item.id not in kept}:
            made = zip(new, describer.describe(new.values()), strict=True)
            packed = {item_id: (each.terms, pack(each.vector)) for item_id, each in made}
            with self._agent.store.writing() as db:
                item_descriptions.save_descriptions(db, describer.model, packed)
            kept |= packed

        def described(item: Item) -> Description:
            terms, vector = kept[item.id]
            return Description(terms, unpack([vector])[0], describer.understands(document_of(item)))

        return list(map(described, items))

    def _join_stories(self) -> None:
        model = self._agent.describer.model
        with self._agent.store.reading() as db:
            new = item_descriptions.without_story(db, model)
            known = item_descriptions.with_story(db, model, MAX_COMPARED) if new else []
        if new:
            joined = stories.join(new, known)
            with self._agent.store.writing() as db:
                newspaper.change_each(db, {i: {"story": story} for i, story in joined.items()})


def document_of(item: Item) -> Document:
    return Document(item.url, item.title, item.summary)


def _source_terms(item: Item) -> Collection[str]:
    """The words of a feed's name. A search's name is its query, which vouches for no result."""
    return () if item.followed else weighted_terms(Document(title=item.source))


def _blocked(agent: Agent, items: Sequence[Item]) -> set[int]:
    """The ids of blocked items. Subscribing to a feed that the same rule blocks overrides it."""
    with agent.store.reading() as db:
        feeds = {source.id: source.url or "" for source in sources.load(db)}
    of_items = sites.rulings(agent.store, [Page(item.url, item.title) for item in items])
    of_feeds = sites.rulings(agent.store, [Page(feeds.get(item.source_id, "")) for item in items])
    return {
        item.id
        for item, ruling, its_feeds in zip(items, of_items, of_feeds, strict=True)
        if ruling.rule is Rule.BLOCK and ruling != its_feeds
    }


def _verdict(
    item: Item, judged: Judgement, is_wanted: bool, on_topic: bool, read: Mapping[int, Experience]
) -> Verdict:
    headline = stories.headline(item.title)
    elsewhere = (read[i] for i in judged.cases if i in read and read[i].site != item.site)
    was_read = headline and any(headline in stories.headline(page.title) for page in elsewhere)
    if judged.unwanted or was_read:
        return Verdict.EXCLUDED if item.followed else Verdict.UNWANTED
    if is_wanted:
        return Verdict.WANTED
    # A followed topic's search result that misses the topic is noise, not something new.
    if item.followed:
        return Verdict.EXCLUDED
    return Verdict.WANTED if on_topic and judged.relevance >= NEAR_MISS else Verdict.UNKNOWN
