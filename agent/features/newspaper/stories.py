"""Recognising one story in several items, so that it is told once."""

import re
from collections.abc import Sequence

import numpy as np

from agent.profile.cases import unpack
from profile_store.item_descriptions import StoryItem

SAME_STORY = 0.85  # The cosine from which two sites are taken to report the same thing.
SAME_TEXT = 0.985  # One site's items resemble each other more: "Version 2.1", "Version 2.2".
SHARED_LETTERS = 0.3  # Of the trigrams of the shorter title.
HEADLINE_WORDS = 4  # A shorter title, such as "Weekly notes", is shared by accident.


def headline(title: str) -> str:
    """A title without case and punctuation, or "" if it is too short to identify a story."""
    words = re.findall(r"\w+", title.casefold())
    return " ".join(words) if len(words) >= HEADLINE_WORDS else ""


def join(new: Sequence[StoryItem], told: Sequence[StoryItem]) -> dict[int, int]:
    """The story of each new item: that of an earlier one that it repeats, or else its own."""
    everything = [*told, *new]
    stories = [telling.story for telling in everything]
    sites = np.array([hash(telling.site) for telling in everything])
    vectors = unpack([telling.vector for telling in everything])
    first_under: dict[str, int] = {}
    for index, telling in enumerate(everything):
        title = headline(telling.title)
        twin = first_under.setdefault(title, index) if title else index
        if index < max(len(told), 1):
            continue
        needed = np.where(sites[:index] == sites[index], SAME_TEXT, SAME_STORY)
        margins = vectors[:index] @ vectors[index] - needed
        if sites[twin] != sites[index]:
            stories[index] = stories[twin]
        elif margins.max() >= 0 and _look_alike(telling, everything[margins.argmax()]):
            stories[index] = stories[margins.argmax()]
    return {telling.id: story for telling, story in zip(new, stories[len(told) :], strict=True)}


def _look_alike(one: StoryItem, other: StoryItem) -> bool:
    """A check by the letters, since a model finds all texts in a language that it lacks alike."""
    ours, theirs = (_trigrams(telling.title.casefold()) for telling in (one, other))
    return len(ours & theirs) >= SHARED_LETTERS * min(len(ours), len(theirs))


def _trigrams(text: str) -> set[str]:
    return {text[start : start + 3] for start in range(len(text) - 2)}


def nearest(vector: bytes, told: Sequence[StoryItem], most: int) -> list[int]:
    """The ids of the items that are most like a packed vector."""
    vectors = unpack([vector, *(telling.vector for telling in told)])
    return [told[index].id for index in np.argsort(-vectors[1:] @ vectors[0])[:most]]
