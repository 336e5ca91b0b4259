"""Names a topic in its pages' own words or, if those are poor, by a broad subject."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from agent.profile.topics.phrases import Phrase, common_phrases
from agent.profile.topics.subjects import SUBJECTS
from agent.text.document import Document
from agent.text.terms import is_latin, language_of, stem, words
from agent.text.titles import without_site_name
from profile_store.topics import Opening

type Closeness = Callable[[Sequence[str]], Sequence[float]]

MAX_LENGTH = 80
UNNAMED = "Untitled pages"
AND = " & "  # A sign needs no translation.
TERMS = 12

CANDIDATES = 14
MAJORITY = 0.6  # A folder or a phrase names a topic if it covers this share of the pages.
MIN_SECOND_GAIN = 0.05  # A second phrase is added if it is worth this share of the first.
CURRENT_LABEL_BONUS = 1.25  # A label is kept until another is this much better.

MIN_PAGES_FOR_SUBJECT = 4  # A smaller topic is always named in its pages' own words.
MIN_SUBJECT = 0.22  # The cosine that a broad subject needs.
MERIT_SHARE = 0.95  # A broad subject also needs this share of the own words' merit.

_SHORT_TITLE = 40
_PREFIX = 5  # Stems are compared by prefix, so that "Africa" matches "African".


def choose_label(
    pages: Sequence[Opening],
    idf: Callable[[str], float],
    closeness: Closeness,
    taken: Collection[str] = (),
    present: str = "",
) -> str:
    """A label whose `label_key` is not among `taken`, if the pages have words enough.

    `closeness` tells how near in meaning some phrases are to the topic. It prefers "Birds" to
    "Species", which the same pages may use as often.
    """
    for name in _given_names(pages):
        if label_key(name) not in taken:
            return name[:MAX_LENGTH]
    phrases = common_phrases(pages, idf, CANDIDATES)
    if not phrases:
        return UNNAMED
    for phrase, near in zip(phrases, closeness([each.text for each in phrases]), strict=True):
        bonus = CURRENT_LABEL_BONUS if phrase.text.lower() in present.lower().split(AND) else 1
        phrase.score *= max(near, 0.01) ** 2 * bonus
    phrases.sort(key=lambda phrase: -phrase.score)
    choices = [_parts(_completed(each, phrases), phrases, len(pages), taken) for each in phrases]
    choices += [[each] for each in phrases]
    parts = next((each for each in choices if label_key(_joined(each)) not in taken), choices[0])
    if len(pages) >= MIN_PAGES_FOR_SUBJECT and _are_english(pages):
        coverage = len({page for part in parts for page in part.pages}) / len(pages)
        merit = max(closeness([_joined(parts), parts[0].text])) * coverage**0.5
        for near, subject in sorted(zip(closeness(SUBJECTS), SUBJECTS, strict=True), reverse=True):
            if near >= max(MIN_SUBJECT, MERIT_SHARE * merit) and label_key(subject) not in taken:
                return subject
    return _joined(parts)


def describing_terms(pages: Sequence[Opening], idf: Callable[[str], float]) -> list[str]:
    """A few phrases that say what some pages are about, each with a word that is new."""
    terms, seen = [], set[str]()
    for phrase in common_phrases(pages, idf, 3 * TERMS):
        if not seen.issuperset(phrase.stems):
            seen.update(phrase.stems)
            terms.append(phrase.text[:MAX_LENGTH])
    return terms[:TERMS]


def label_key(label: str) -> str:
    """A key that is equal for labels that differ only in case, word order or inflection."""
    signs = [sign for sign in label if sign in "+#"]  # These tell C++ and C# from C.
    return " ".join(sorted([*(stem(word, "en") for word in words(label)), *signs])) or label


def _given_names(pages: Sequence[Opening]) -> list[str]:
    """What the user called the folder of most of the pages, or the short title of a lone page."""
    folders = Counter(page.folder[: end + 1] for page in pages for end in range(len(page.folder)))
    innermost_first = sorted(folders, key=len, reverse=True)
    names = [path[-1] for path in innermost_first if folders[path] > MAJORITY * len(pages)]
    if (
        len(pages) == 1
        and len(title := without_site_name(pages[0].title, pages[0].url)) <= _SHORT_TITLE
    ):
        names.append(title)
    return [name for name in names if name.strip()]


def _completed(phrase: Phrase, phrases: list[Phrase]) -> Phrase:
    """A longer phrase, such as "software agents" for "agents", if most pages put it so."""
    longer = (each for each in phrases if set(each.stems) > set(phrase.stems))
    needed = MAJORITY * len(phrase.pages)
    return next((each for each in longer if len(each.pages) >= needed), phrase)


def _parts(
    first: Phrase, phrases: list[Phrase], page_count: int, taken: Collection[str]
) -> list[Phrase]:
    """One phrase, and a second where that leaves out many pages or names another topic."""
    is_taken = label_key(first.text) in taken
    if len(first.pages) >= MAJORITY * page_count and not is_taken:
        return [first]

    def gain(phrase: Phrase) -> float:
        new_pages = phrase.pages.keys() - (() if is_taken else first.pages.keys())
        return phrase.score * len(new_pages) / len(phrase.pages)

    said = {each[:_PREFIX] for each in first.stems}
    others = [phrase for phrase in phrases if said.isdisjoint(s[:_PREFIX] for s in phrase.stems)]
    second = max(others, key=gain, default=None)
    return [first, second] if second and gain(second) > MIN_SECOND_GAIN * first.score else [first]


def _joined(parts: list[Phrase]) -> str:
    label = AND.join(part.text for part in parts)[:MAX_LENGTH]
    return label[0].upper() + label[1:] if label.split()[0].islower() else label


def _are_english(pages: Sequence[Opening]) -> bool:
    samples = [page.text[:100] or page.title for page in pages]
    is_mostly_latin = sum(map(is_latin, samples)) > MAJORITY * len(samples)
    return is_mostly_latin and language_of(Document(text=" ".join(samples))) == "en"
