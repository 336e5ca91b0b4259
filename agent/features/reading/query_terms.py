"""What each word of a query may stand for, and which pages hold it."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from agent.features.reading.folding import UNSPACED_RUN, fold, split_words
from agent.features.reading.typos import one_edit_from
from agent.text.document import Document
from agent.text.query import Query
from agent.text.terms import is_latin, is_stop_word, language_of, stem
from profile_store import history
from profile_store.database import Connection
from profile_store.history import Ids

MAX_TERMS = 24  # Of a pasted paragraph, only the longest words are looked up.
MAX_CORRECTED = 3  # Each correction costs some hundred look-ups.
MAX_CORRECTIONS = 4
SHORTEST_PREFIX = 3
SHORTEST_ROOT = 4
CORRECTED_LENGTHS = range(4, 25)
RARE = 1 / 10_000  # Among many pages, a few share the user's typo.

# How far a variant counts, when the typed word is itself in some page and when it is not.
COMPLETION_OF_LAST, COMPLETION, UNKNOWN_COMPLETED = 0.8, 0.4, 1.0
CORRECTION, UNKNOWN_CORRECTED = 0.6, 0.9
FOREIGN_FORM = 0.85

_LATIN_LANGUAGES = ("de", "fr", "es", "it", "pt", "nl", "sv")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_IDENTIFIER = re.compile(r"^--?[^\W\d]|\w(?:[._/=-]|::)\w|\w[+#]+$")


class Kind(Enum):
    INFLECTION = auto()  # The word in any English form, or any form of the page's language.
    COMPLETION = auto()  # A longer word that begins so.
    CORRECTION = auto()  # Another word, one typo away.
    COMPOUND = auto()  # The word written together with its neighbour, or as two words.
    FOREIGN = auto()  # A word that begins with its stem in another language.
    LITERAL = auto()  # An identifier or a flag, with its punctuation.


@dataclass(frozen=True, eq=False)
class Variant:
    kind: Kind
    text: str
    expression: str  # For the index, which finds a few pages too many.
    pages: Ids
    weight: float  # Its inverse document frequency, discounted if it is a guess.


@dataclass(eq=False)
class Term:
    text: str
    variants: list[Variant] = field(default_factory=list)
    weight: float = 0  # That of its best variant that some page holds.


def typed_terms(text: str, language: str) -> list[Term]:
    """The words in any inflection, for matching texts that are not in the index."""
    words = dict.fromkeys(word for word in split_words(text) if not is_stop_word(word, language))
    return [
        Term(word, [Variant(Kind.INFLECTION, word, "", np.zeros(0, np.int64), 1)], 1)
        for word in list(words)[:MAX_TERMS]
    ]


class TermLookup:
    """Looks up one query's words."""

    def __init__(self, db: Connection, languages: Sequence[str]) -> None:
        self._db = db
        self._languages = languages
        self._page_count = history.page_count(db)
        self._corrections_left = MAX_CORRECTED

    def terms(self, query: Query) -> list[Term]:
        language = language_of(Document(title=query.plain), self._languages)
        typed = split_words(" ".join(query.wanted))
        # "How to bake" need not hold "how", unless that is all there is.
        words = [word for word in typed if word.isdigit() or not is_stop_word(word, language)]
        words = list(dict.fromkeys(words or typed))
        longest = sorted(words, key=len, reverse=True)[:MAX_TERMS]
        terms = {word: self._term(word, language, word == typed[-1]) for word in longest}
        for first, second in list(pairwise(typed))[:MAX_TERMS]:
            if first in terms and second in terms and not UNSPACED_RUN.search(first + second):
                self._add_compound(first + second, [terms[first], terms[second]])
        for name in re.findall(r"[A-Za-z]+", query.plain):
            if _HUMP.search(name) and name.lower() in terms:
                self._add_compound(_HUMP.sub(" ", name).lower(), [terms[name.lower()]])
        found = [*(terms[word] for word in words if word in terms), *self._literals(query)]
        for term in found:
            term.weight = max((variant.weight for variant in term.variants), default=0)
        return found

    def idf(self, frequency: int) -> float:
        frequency = min(frequency, self._page_count)
        return math.log(1 + (self._page_count - frequency + 0.5) / (frequency + 0.5))

    def _term(self, word: str, language: str, is_last: bool) -> Term:
        own = list(self._variant(Kind.INFLECTION, word, history.any_of([word])))
        frequency = len(own[0].pages) if own else 0
        term = Term(word, own)
        if UNSPACED_RUN.match(word) or word.isdigit():
            return term
        if len(word) >= SHORTEST_PREFIX + bool(frequency and not is_last):
            trust = COMPLETION_OF_LAST if is_last else COMPLETION
            # The index holds stems, and "conditi" is longer than the stem of "condition".
            stems = [word[:-cut] for cut in range(1, 5) if len(word) - cut >= SHORTEST_ROOT]
            expression = history.any_of(() if frequency else stems, [word])
            trust = trust if frequency else UNKNOWN_COMPLETED
            term.variants += self._variant(Kind.COMPLETION, word, expression, trust, frequency)
        for root in self._foreign_stems(word, language, is_known=bool(frequency)):
            expression = history.any_of([], [root])
            term.variants += self._variant(Kind.FOREIGN, root, expression, FOREIGN_FORM, frequency)
        if frequency <= RARE * self._page_count and len(word) in CORRECTED_LENGTHS:
            term.variants += self._corrections(word, frequency)
        return term

    def _foreign_stems(self, word: str, language: str, is_known: bool) -> list[str]:
        """A word or two seldom show their language, so an unusual word is tried in several."""
        languages = {language, *self._languages}
        if not is_latin(word):
            languages |= {"ru", "ar"}
        elif not (is_known and word.isascii()):
            languages |= set(_LATIN_LANGUAGES)
        stems = {stem(word, each) for each in languages - {"en"}} - {word}
        return sorted(root for root in stems if len(root) >= SHORTEST_ROOT)

    def _corrections(self, word: str, frequency: int) -> list[Variant]:
        if not self._corrections_left or not word.isalpha():
            return []
        self._corrections_left -= 1
        trust = CORRECTION if frequency else UNKNOWN_CORRECTED
        known = history.known_words(self._db, one_edit_from(fold(word)))
        by_stem = {stem(other, "en"): other for other in known}
        variants = [
            variant
            for other in by_stem.values()
            for variant in self._variant(Kind.CORRECTION, other, history.any_of([other]), trust)
            if len(variant.pages) > frequency
        ]
        return sorted(variants, key=lambda variant: -len(variant.pages))[:MAX_CORRECTIONS]

    def _add_compound(self, text: str, parts: Iterable[Term]) -> None:
        for variant in self._variant(Kind.COMPOUND, text, history.any_of([text])):
            for part in parts:
                # A rare compound must not outweigh the words as they were typed.
                weight = min(variant.weight, *(each.weight for each in part.variants), math.inf)
                part.variants.append(
                    Variant(Kind.COMPOUND, text, variant.expression, variant.pages, weight)
                )

    def _literals(self, query: Query) -> Iterator[Term]:
        """Identifiers and flags count once more as a whole, beside their words."""
        for before, word in list(pairwise(("", *query.wanted)))[:MAX_TERMS]:
            word = word.strip("`'(),;?!").removesuffix(".")
            if " " not in word and _IDENTIFIER.search(word):
                # To the index "-S" is any "s", so the command before it narrows the pages down.
                is_short = len(fold(word).strip()) < SHORTEST_PREFIX and word.startswith("-")
                variants = list(self._variant(Kind.LITERAL, word, history.any_of([word])))
                if is_short and variants:
                    own = variants[0]
                    variants = [
                        Variant(own.kind, word, own.expression, own.pages, self.idf(1) / 2),
                        *self._variant(own.kind, word, history.any_of([f"{before} {word}"])),
                    ]
                yield Term(word, variants)

    def _variant(
        self, kind: Kind, text: str, expression: str, trust: float = 1, at_least: int = 0
    ) -> Iterator[Variant]:
        """The variant, if some page holds it."""
        # Counting removes duplicates ten times as fast as `np.unique`.
        pages = np.flatnonzero(np.bincount(history.holding(self._db, expression)))
        if len(pages):
            weight = trust * self.idf(max(len(pages), at_least))
            yield Variant(kind, text, expression, pages, weight)
