"""Names a topic in its pages' own words."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from agent.profile.phrases import Phrase, common_phrases
from profile_store.topics import Opening

MAX_LENGTH = 80
UNNAMED = "Untitled pages"
CANDIDATES = 10
MOST = 0.6  # A folder, or one phrase, names a topic that has this share of its pages in it.
LOYALTY = 1.25  # A label is kept until another is this much better.
_SHORT_TITLE = 40


def choose_label(
    pages: Sequence[Opening],
    idf: Callable[[str], float],
    closeness: Callable[[list[str]], Sequence[float]],
    taken: Collection[str] = (),
    present: str = "",
) -> str:
    """A label that is not among `taken`, which is in lower case.

    `closeness` tells how near in meaning some phrases are to the topic. It prefers "Birds" to
    "Species", which the same pages may use as often.
    """
    for name in _given_names(pages):
        if name.lower() not in taken:
            return name[:MAX_LENGTH]
    phrases = common_phrases(pages, idf, CANDIDATES)
    if not phrases:
        return UNNAMED
    for phrase, near in zip(phrases, closeness([each.text for each in phrases]), strict=True):
        loyalty = LOYALTY if phrase.text.lower() in present.lower().split(", ") else 1
        phrase.score *= max(near, 0.01) ** 1.5 * loyalty
    phrases.sort(key=lambda phrase: -phrase.score)
    labels = [_label(first, phrases, len(pages), taken) for first in phrases]
    label = next((each for each in labels if each.lower() not in taken), labels[0])
    return (label[0].upper() + label[1:] if label.split()[0].islower() else label)[:MAX_LENGTH]


def _given_names(pages: Sequence[Opening]) -> list[str]:
    """What the user called the folder of most of the pages, or the short title of a lone page."""
    folders = Counter(page.folder[:end] for page in pages for end in range(1, len(page.folder) + 1))
    names = [
        path[-1] for path in sorted(folders, key=len)[::-1] if folders[path] > MOST * len(pages)
    ]
    titles = [page.title for page in pages if len(pages) == 1 and len(page.title) <= _SHORT_TITLE]
    return [name for name in (*names, *titles) if name.strip()]


def _label(first: Phrase, phrases: list[Phrase], page_count: int, taken: Collection[str]) -> str:
    """One phrase, and a second where that leaves out many pages or names another topic."""
    is_taken = first.text.lower() in taken
    if len(first.pages) >= MOST * page_count and not is_taken:
        return first.text

    def gain(phrase: Phrase) -> float:
        if is_taken:
            return phrase.score
        return phrase.score * len(phrase.pages.keys() - first.pages.keys()) / len(phrase.pages)

    others = [phrase for phrase in phrases if set(phrase.stems).isdisjoint(first.stems)]
    second = max(others, key=gain, default=None)
    return f"{first.text}, {second.text}" if second and gain(second) else first.text
