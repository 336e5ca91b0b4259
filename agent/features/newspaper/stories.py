"""Recognising one story in several items, so that an edition shows it once."""

import calendar
import re
from collections.abc import Sequence

import numpy as np

from agent.profile.cases import unpack
from profile_store.item_descriptions import StoryItem

SAME_STORY = 0.85  # The cosine from which two sites are taken to report the same thing.
SAME_TEXT = 0.985  # One site's items resemble each other more: "Version 2.1", "Version 2.2".
SHARED_LETTERS = 0.3  # The share of the shorter title's trigrams that both titles must have.
HEADLINE_WORDS = 4  # A shorter title, such as "Weekly notes", is shared by accident.

_SUBTITLE = re.compile(r":\s|\s[-–—|]\s")
_NAMES = (*calendar.Month.__members__, *calendar.Day.__members__)
_IN_DATES = {form for name in _NAMES for form in (name.lower(), name[:3].lower())}


def headline(title: str) -> str:
    """A title without case and punctuation, or "" if it is too short to identify a story."""
    words = re.findall(r"\w+", title.casefold())
    return " ".join(words) if len(words) >= HEADLINE_WORDS else ""


def series(title: str) -> str | None:
    """What the titles of a numbered or dated series have in common, or None without a number.

    >>> [*map(series, ["Kiln 2.1 is out", "Kiln 3.0rc1 is out", "Episode 7: Glazes", "Glazes"])]
    ['kiln is out', 'kiln is out', 'episode', None]
    """
    if not (number := re.search(r"\d", title)):
        return None
    # What follows "Episode 7:" is that episode's own title.
    end = subtitle.start() if (subtitle := _SUBTITLE.search(title, number.end())) else None
    words = re.findall(r"\w+", title[:end].casefold())
    return " ".join(word for word in words if word.isalpha() and word not in _IN_DATES)


def join(new: Sequence[StoryItem], known: Sequence[StoryItem]) -> dict[int, int]:
    """The story of each new item: that of an earlier one that it repeats, or else its own."""
    everything = [*known, *new]
    stories = [item.story for item in everything]
    sites = np.array([hash(item.site) for item in everything])
    vectors = unpack([item.vector for item in everything])
    first_with_headline: dict[str, int] = {}
    for index, item in enumerate(everything):
        title = headline(item.title)
        same_headline = first_with_headline.setdefault(title, index) if title else index
        if index < max(len(known), 1):
            continue
        needed = np.where(sites[:index] == sites[index], SAME_TEXT, SAME_STORY)
        margins = vectors[:index] @ vectors[index] - needed
        if sites[same_headline] != sites[index]:
            stories[index] = stories[same_headline]
        elif margins.max() >= 0 and _titles_overlap(item, everything[margins.argmax()]):
            stories[index] = stories[margins.argmax()]
    return {item.id: story for item, story in zip(new, stories[len(known) :], strict=True)}


def _titles_overlap(one: StoryItem, other: StoryItem) -> bool:
    """Compare the titles' letters, since the model finds all texts in an unknown language alike."""
    ours, theirs = (_trigrams(item.title.casefold()) for item in (one, other))
    return len(ours & theirs) >= SHARED_LETTERS * min(len(ours), len(theirs))


def _trigrams(text: str) -> set[str]:
    return {text[start : start + 3] for start in range(len(text) - 2)}


def nearest(vector: bytes, known: Sequence[StoryItem], most: int) -> list[int]:
    """The ids of the items that are most like a packed vector."""
    vectors = unpack([vector, *(item.vector for item in known)])
    return [known[index].id for index in np.argsort(-vectors[1:] @ vectors[0])[:most]]
