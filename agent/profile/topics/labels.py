"""Finds the names that are true of some pages: their own words, or a subject of the ontology."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np

from agent.profile.ontology.mapping import Ontology, is_clear_majority
from agent.profile.ontology.subjects import Subject, named, subjects
from agent.profile.topics.phrases import PREFIX, Phrase, common_phrases, stands_alone
from agent.text.description import Describer
from agent.text.document import Document
from agent.text.encoder import Vector, unit
from agent.text.terms import is_latin, language_of, stem, words
from agent.text.titles import without_site_name
from profile_store.topics import Opening

MAX_LENGTH = 80
UNNAMED = "Untitled pages"
AND = " & "  # A sign needs no translation.
TERMS = 12

CANDIDATES = 14
MAJORITY = 0.6  # A folder or a phrase names a topic if it covers this share of the pages,
OF_EACH_PART = 0.4  # and this share of each subtopic's.
IN_TITLES = 0.3  # A phrase that this share of the titles use says what the pages are about.

# A name's merit is its cosine with the mean of the pages, changed by these.
MIN_MERIT = 0.3
TITLE_WEIGHT = 0.3  # A phrase gains if more than a majority of titles have it, and else loses.
PRESENT_BONUS = 0.05  # A label is kept until another is this much better.
MIN_CONTRAST = (
    0.05  # By how much a subtopic's name must suit it better than the rest of its parent.
)

FIRST_NAME = 0.44  # A word whose cosine with the mean of these names is higher is one too.
_FIRST_NAMES = ("James", "Mary", "Robert", "Anna", "Peter", "Sarah", "Ahmed", "Maria")
_ADJECTIVE = re.compile(r"(ic|al|ar|ous|ive|ian|ish|ese|ern|ful|ed)$")

_SHORT_TITLE = 40


@dataclass(frozen=True)
class Part:
    """A subtopic, which its parent's name must cover."""

    pages: Collection[Opening]
    vectors: Vector


@dataclass(frozen=True)
class Sample:
    """Some of the pages that are to be named."""

    pages: Sequence[Opening]
    vectors: Vector  # Of these pages, or of more. There are none while the model is changed.
    parts: Sequence[Part] = ()
    rest: Vector | None = None  # Of the pages that the name must tell them from.
    said: Sequence[str] = ()  # The names above, nearest first, which are not to be repeated.
    present: str = ""


@dataclass(frozen=True)
class Name:
    text: str
    subject: Subject | None = None


class Namer:
    def __init__(self, describer: Describer, idf: Callable[[str], float]) -> None:
        self._describer = describer
        self._idf = idf
        self.ontology = Ontology.of(describer)

    def true_names(self, sample: Sample) -> list[Name]:
        """The names that hold for most of the pages and say something new, best first."""
        phrases = common_phrases(sample.pages, self._idf, CANDIDATES, sample.said)
        names = [Name(name[:MAX_LENGTH]) for name in _given_names(sample.pages)]
        opening = _joint_opening(sample.pages)
        if len(sample.vectors) and self._describer.understands(opening):
            own, general = self._own_words(sample, phrases), self._subject(sample)
            general = {_without_idle_half(name, own, sample): general[name] for name in general}
            # "Comets" reads better than the "Comet" of the titles.
            in_general = {word for name in general for word in label_key(name.text).split()}
            own = {name: own[name] for name in own if label_key(name.text) not in in_general}
            # The subjects' names are English, so pages in another language take them last.
            for merits in [own | general] if _is_english(opening) else [own, general]:
                for name in merits:
                    merits[name] += PRESENT_BONUS * (name.text == sample.present)
                names += sorted(merits, key=merits.__getitem__, reverse=True)
        else:
            names += [Name(_joined([each.text])) for each in _covering(phrases, sample)]
            names += [Name(_joined(pair)) for pair in islice(_covering_pairs(phrases, sample), 3)]
        above = set(map(label_key, sample.said))
        return [name for name in dict.fromkeys(names) if label_key(name.text) not in above]

    def likeliest_names(self, sample: Sample) -> list[Name]:
        """For a topic that must stay though nothing covers it: what several of its pages say."""
        phrases = common_phrases(sample.pages, self._idf, CANDIDATES)
        return [Name(_joined([each.text])) for each in phrases] or [Name(UNNAMED)]

    def _own_words(self, sample: Sample, phrases: list[Phrase]) -> dict[Name, float]:
        """The phrases that cover the pages and are near them in meaning, with their merits."""
        merits = {}
        for phrase in _covering(phrases, sample):
            merit, elsewhere = self._closeness(phrase.text, sample)
            is_near = merit >= max(MIN_MERIT, elsewhere + MIN_CONTRAST)
            if is_near and self._holds_for_most(phrase, sample) and self._is_name(phrase, sample):
                bonus = TITLE_WEIGHT * (len(phrase.titled) / len(sample.pages) - MAJORITY)
                merits[Name(_joined([phrase.text]))] = merit + bonus
        return merits

    def _holds_for_most(self, phrase: Phrase, sample: Sample) -> bool:
        """A page counts if its title has the phrase, or its text does more than in passing."""
        about = phrase.titled | {page for page, times in phrase.times.items() if times > 1}
        return is_clear_majority(len(about), len(sample.pages))

    def _is_name(self, phrase: Phrase, sample: Sample) -> bool:
        """A first name or an adjective is none, unless the pages use it alone, as with "Julia"."""
        if len(phrase.stems) > 1:
            return True
        word = phrase.text
        if 2 * sum(stands_alone(word, page) for page in sample.pages) >= len(phrase.pages):
            return True
        likeness = self._vectors(word)[0] @ unit(self._vectors(*_FIRST_NAMES).mean(axis=0))
        return not (likeness > FIRST_NAME or _ADJECTIVE.search(word))

    def _subject(self, sample: Sample) -> dict[Name, float]:
        """The narrowest subject that covers the pages, if there is one, with its merit."""
        subject = self.ontology.covering(sample.vectors, [part.vectors for part in sample.parts])
        too_broad = self._of_parent(sample)
        if subject is None or subject in too_broad:
            return {}
        if subject.parent and subject.parent not in too_broad and self._is_taken(subject, sample):
            subject = subject.parent
        return {Name(subject.name, subject): self._closeness(subject.name, sample)[0]}

    def _is_taken(self, subject: Subject, sample: Sample) -> bool:
        """Whether a subject is one subtopic's, and suits that better than it does the whole."""

        def share(vectors: Vector) -> float:
            return float(self.ontology.shares(vectors)[:, subject.index].mean())

        needed = share(sample.vectors) + MIN_CONTRAST
        better = (part.vectors for part in sample.parts if share(part.vectors) > needed)
        return subject in map(self.ontology.covering, better)

    def _of_parent(self, sample: Sample) -> set[Subject]:
        """The subjects that the parent stands for: under "Python", "Programming" says nothing."""
        if sample.rest is None:
            return set()
        if subject := named(sample.said[0]):
            return set(subject.lineage)
        whole = np.concatenate([sample.vectors, sample.rest]).mean(axis=0, keepdims=True)
        return set(subjects()[self.ontology.cosines(whole).argmax()].lineage)

    def _closeness(self, text: str, sample: Sample) -> tuple[float, float]:
        """How near a name is in meaning to the pages, and to those that it must tell them from."""
        [vector] = self._vectors(text)
        elsewhere = 0 if sample.rest is None else vector @ unit(sample.rest.mean(axis=0))
        return float(vector @ unit(sample.vectors.mean(axis=0))), float(elsewhere)

    def _vectors(self, *texts: str) -> Vector:
        described = self._describer.describe([Document(title=text) for text in texts])
        return np.stack([each.vector for each in described])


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


def _without_idle_half(name: Name, own: Collection[Name], sample: Sample) -> Name:
    """Makes "Lakes" of "Rivers and lakes", if the pages say lake and no title says river."""
    titled = {stem(word, "en") for page in sample.pages for word in words(page.title)}
    halves = [each for each in name.text.split(" and ") if titled & set(label_key(each).split())]
    if len(halves) == 1 and label_key(halves[0]) in {label_key(each.text) for each in own}:
        return Name(_joined(halves), name.subject)
    return name


def _covers(phrases: Sequence[Phrase], sample: Sample) -> bool:
    """Whether most of the sample uses one of these phrases, and no subtopic is left out."""

    def uses(page: Opening) -> bool:
        said = f"{page.url} {page.title} {page.text}".lower()
        return any(all(stem[:PREFIX] in said for stem in each.stems) for each in phrases)

    using = {page for each in phrases for page in each.pages}
    return len(using) >= MAJORITY * len(sample.pages) and all(
        sum(map(uses, part.pages)) >= OF_EACH_PART * len(part.pages) for part in sample.parts
    )


def _covering(phrases: list[Phrase], sample: Sample) -> Iterator[Phrase]:
    """The phrases that cover the sample; "software agents" for "agents" if most pages put it so."""
    covering = [each for each in phrases if _covers([each], sample)]
    for phrase in covering:
        longer = (each for each in covering if set(each.stems) > set(phrase.stems))
        whole = next((p for p in longer if len(p.titled) >= MAJORITY * len(phrase.titled)), phrase)
        if _is_in_titles(whole, sample):
            yield whole


def _is_in_titles(phrase: Phrase, sample: Sample) -> bool:
    """Whether the pages are about a phrase. "Born" and "Next" are only in their text."""
    titles = sum(bool(page.title) for page in sample.pages)
    return len(phrase.titled) >= max(IN_TITLES * titles, min(2, titles))


def _covering_pairs(phrases: list[Phrase], sample: Sample) -> Iterator[tuple[str, str]]:
    """Two phrases that only cover the sample together, as in "Owls & hawks"."""
    partial = [p for p in phrases if _is_in_titles(p, sample) and not _covers([p], sample)]
    for pair in combinations(partial, 2):
        first, second = ({stem[:PREFIX] for stem in each.stems} for each in pair)
        if first.isdisjoint(second) and _covers(pair, sample):
            yield pair[0].text, pair[1].text


def _joined(parts: Sequence[str]) -> str:
    label = AND.join(parts)[:MAX_LENGTH]
    return label[0].upper() + label[1:] if label.split()[0].islower() else label


def _joint_opening(pages: Sequence[Opening]) -> Document:
    return Document(text=" ".join(page.text[:100] or page.title for page in pages))


def _is_english(opening: Document) -> bool:
    return is_latin(opening.text) and language_of(opening) == "en"
