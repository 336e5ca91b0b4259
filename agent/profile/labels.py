"""Names a topic in its pages' own words or, if those are poor, by a broad subject."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from agent.profile.phrases import Phrase, common_phrases
from agent.profile.subjects import SUBJECTS
from agent.text.document import Document
from agent.text.terms import language_of, stem, words
from agent.text.titles import without_site_name
from profile_store.topics import Opening

type Closeness = Callable[[Sequence[str]], Sequence[float]]

MAX_LENGTH = 80
UNNAMED = "Untitled pages"
CANDIDATES = 14
TERMS = 12
MOST = 0.6  # A folder, or one phrase, names a topic that has this share of its pages in it.
SECOND = 0.05  # A second phrase must be worth this much of the first.
LOYALTY = 1.25  # A label is kept until another is this much better.
BROAD = 6  # Fewer pages are named in their own words alone.
MIN_SUBJECT = 0.3  # The cosine that a broad subject needs.
PLAINNESS = 0.9  # It needs only this share of the closeness of the pages' own words.
AND = " & "  # In any language.
_SHORT_TITLE = 40


def choose_label(
    pages: Sequence[Opening],
    idf: Callable[[str], float],
    closeness: Closeness,
    taken: Collection[str] = (),
    present: str = "",
) -> str:
    """A label whose `label_key` is not among `taken`.

    `closeness` tells how near in meaning some phrases are to the topic. It prefers "Birds" to
    "Species", which the same pages may use as often.
    """
    for name in _given_names(pages):
        if label_key(name) not in taken:
            return name[:MAX_LENGTH]
    phrases = common_phrases(pages, idf, CANDIDATES)
    if not phrases:
        return UNNAMED
    texts = [each.text for each in phrases]
    near = dict(zip(texts, closeness(texts), strict=True))
    for phrase in phrases:
        loyalty = LOYALTY if phrase.text.lower() in present.lower().split(AND) else 1
        phrase.score *= max(near[phrase.text], 0.01) ** 2 * loyalty
    phrases.sort(key=lambda phrase: -phrase.score)
    labels = [_label(_completed(each, phrases), phrases, len(pages), taken) for each in phrases]
    label = next((each for each in labels if label_key(each) not in taken), labels[0])
    if len(pages) >= BROAD and _are_english(pages):
        own = max(*closeness([label]), near[phrases[0].text])
        label = _subject(closeness, taken, to_beat=own) or label
    return (label[0].upper() + label[1:] if label.split()[0].islower() else label)[:MAX_LENGTH]


def describing_terms(pages: Sequence[Opening], idf: Callable[[str], float]) -> list[str]:
    """A few phrases that say what some pages are about, each with a word that is new."""
    terms, seen = [], set[str]()
    for phrase in common_phrases(pages, idf, 3 * TERMS):
        if not seen.issuperset(phrase.stems):
            seen.update(phrase.stems)
            terms.append(phrase.text[:MAX_LENGTH])
    return terms[:TERMS]


def label_key(label: str) -> str:
    """What labels have in common that a reader would take for the same."""
    return " ".join(sorted(stem(word, "en") for word in words(label))) or label


def _subject(closeness: Closeness, taken: Collection[str], to_beat: float) -> str | None:
    """A broad subject's name, if it describes the topic about as well as its own words do."""
    near, name = max(zip(closeness(SUBJECTS), SUBJECTS, strict=True))
    return (
        name
        if near >= max(MIN_SUBJECT, PLAINNESS * to_beat) and label_key(name) not in taken
        else None
    )


def _are_english(pages: Sequence[Opening]) -> bool:
    return (
        language_of(Document(text=" ".join(page.text[:100] or page.title for page in pages)))
        == "en"
    )


def _completed(phrase: Phrase, phrases: list[Phrase]) -> Phrase:
    """A longer phrase, such as "software agents" for "agents", if most pages put it so."""
    longer = (each for each in phrases if set(each.stems) > set(phrase.stems))
    return next((each for each in longer if len(each.pages) >= MOST * len(phrase.pages)), phrase)


def _given_names(pages: Sequence[Opening]) -> list[str]:
    """What the user called the folder of most of the pages, or the short title of a lone page."""
    folders = Counter(page.folder[:end] for page in pages for end in range(1, len(page.folder) + 1))
    names = [
        path[-1] for path in sorted(folders, key=len)[::-1] if folders[path] > MOST * len(pages)
    ]
    title = without_site_name(pages[0].title, pages[0].url) if len(pages) == 1 else ""
    names.append(title if len(title) <= _SHORT_TITLE else "")
    return [name for name in names if name.strip()]


def _label(first: Phrase, phrases: list[Phrase], page_count: int, taken: Collection[str]) -> str:
    """One phrase, and a second where that leaves out many pages or names another topic."""
    is_taken = label_key(first.text) in taken
    if len(first.pages) >= MOST * page_count and not is_taken:
        return first.text

    def gain(phrase: Phrase) -> float:
        if is_taken:
            return phrase.score
        return phrase.score * len(phrase.pages.keys() - first.pages.keys()) / len(phrase.pages)

    others = [phrase for phrase in phrases if set(phrase.stems).isdisjoint(first.stems)]
    second = max(others, key=gain, default=None)
    return (
        first.text + AND + second.text
        if second and gain(second) > SECOND * first.score
        else first.text
    )
