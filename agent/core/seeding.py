"""Starts topics from words alone, like a stereotype, for a profile with few pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from agent.base.addresses import key_of
from agent.base.observation import PLACEHOLDER_SITE, Observation
from agent.core.agent import Agent
from agent.core.recording import TYPED
from agent.profile.topics.edits import place_pages
from agent.profile.topics.labels import MAX_LENGTH, label_key
from profile_store import experiences


@dataclass(frozen=True)
class Seed:
    label: str
    terms: Sequence[str] = ()
    parent: str = ""  # The label of an earlier seed.


def seed_topics(
    agent: Agent, seeds: Sequence[Seed], interest: float, source: str, reason: str
) -> int:
    """Gives each seed an experience, in a topic of its name. Returns how many were new.

    Typing an interest again brings it back if it was disliked or moved. A card does not.
    """
    observations = [
        Observation(
            url=_address(seed),
            at=agent.now(),
            title=seed.label,
            text=", ".join(seed.terms),
            interest=interest,
            reason=reason,
            source=source,
            dated=False,
        )
        for seed in seeds
    ]
    with agent.learner.reading() as profile:
        earlier = set(profile.hierarchy.topics)
    if source == TYPED:
        with agent.store.writing() as db:
            experiences.withdraw_dislikes(db, [key_of(each.url) for each in observations])
    agent.learner.learn(observations)
    added = 0
    with agent.learner.changing() as (db, profile):
        tree = profile.hierarchy
        pages = experiences.by_key(db, [key_of(each.url) for each in observations])
        named = {label_key(tree.topics[each].label): each for each in earlier & tree.topics.keys()}
        for seed in seeds:
            page = pages.pop(key_of(_address(seed)), None)
            if page is None or page.rating < 0 or page.id not in tree.cases:
                continue
            key = label_key(seed.label)
            if page.placed_by_user and page.topic_id:
                # A topic that holds nothing else is still this interest's own, under any name.
                is_at_home = page.topic_id == named.get(key) or tree.sizes()[page.topic_id] == 1
                if is_at_home or source != TYPED:
                    continue
            if key not in named:
                parent = named.get(label_key(seed.parent)) if seed.parent else None
                label = seed.label[:MAX_LENGTH]
                named[key] = tree.add_topic(parent, label=label, named_by_user=True)
            place_pages(tree, [page.id], named[key])
            added += 1
    return added


def _address(seed: Seed) -> str:
    return f"https://{PLACEHOLDER_SITE}/{sha256(seed.label.lower().encode()).hexdigest()[:16]}"
