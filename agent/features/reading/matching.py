"""Finding a query's terms in a page's own text, where the index only says that they occur."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from agent.features.reading.folding import UNSPACED_RUN, fold, lower
from agent.features.reading.query_terms import Kind, Term, Variant
from agent.text.terms import stem
from profile_store.history import spellings

MAX_HITS = 2000  # Of one root in one page.
OTHER_FORM = 0.85  # What an inflection is worth beside the word as it was typed.
INSIDE_WORD = 0.6  # The same for a part of a German or Dutch compound.
SHORTEST_INSIDE = 5

_COMPOUNDING = {"de", "nl", "sv", "da", "no", "fi", "hu"}
_NAME_PART = re.compile(r".[^A-Z]*")


@dataclass(frozen=True)
class Hits:
    """Where terms occur in a text, in the order of their positions."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    terms: NDArray[np.int64]  # Indexes into the query's terms.
    weights: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.starts)


class Matcher:
    """Matches one query's terms. It remembers its verdict on each word that it has met."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms
        self._roots: dict[tuple[int, str], list[re.Pattern[str]]] = {}
        self._weights: dict[tuple[int, str, str], float] = {}

    def hits(self, text: str, language: str) -> Hits:
        folded = fold(text)
        found = {
            (start, index): (start, end, index, weight)
            for index in range(len(self.terms) if text else 0)
            for start, end, weight in self._occurrences(index, text, folded, language)
            if weight
        }
        table = np.array(sorted(found.values()), float).reshape(-1, 4)
        starts, ends, terms = table[:, :3].astype(np.int64).T
        return Hits(starts, ends, terms, table[:, 3])

    def _occurrences(
        self, index: int, text: str, folded: str, language: str
    ) -> Iterator[tuple[int, int, float]]:
        term = self.terms[index]
        if not term.variants:
            return
        is_literal = term.variants[0].kind is Kind.LITERAL
        if is_literal or UNSPACED_RUN.match(term.text):
            pattern = literal_pattern(term.text) if is_literal else re.compile(term.text)
            for match in islice(pattern.finditer(text), MAX_HITS):
                yield *match.span(), term.weight
            return
        for root in self._patterns(index, language):
            for match in islice(root.finditer(folded), MAX_HITS):
                start, end = match.span()
                word = text[start:end]
                if start == 0 or folded[start - 1] == " " or _begins_a_part(text, start):
                    yield start, end, self._weight(index, word, language)
                elif language in _COMPOUNDING and len(word) >= SHORTEST_INSIDE:
                    yield start, end, INSIDE_WORD * self._weight(index, word, language)

    def _patterns(self, index: int, language: str) -> list[re.Pattern[str]]:
        """A pattern for each root: `re` finds a fixed beginning far faster than a choice."""
        if (index, language) not in self._roots:
            roots = {
                spelling
                for variant in self.terms[index].variants
                for spelling in spellings(_root(variant, language))
            }
            shortest = [r for r in roots if not any(r != o and r.startswith(o) for o in roots)]
            self._roots[index, language] = [_root_pattern(root) for root in sorted(shortest)]
        return self._roots[index, language]

    def _weight(self, index: int, word: str, language: str) -> float:
        key = index, word, language
        if key not in self._weights:
            parts = [] if word.isupper() else _NAME_PART.findall(word)
            forms = {lower(form) for form in (word, *parts[:1])}
            self._weights[key] = max(
                variant.weight * _likeness(variant, self.terms[index].text, form, language)
                for variant in self.terms[index].variants
                for form in forms
            )
        return self._weights[key]


def literal_pattern(literal: str) -> re.Pattern[str]:
    """An identifier or flag standing by itself. Case tells `-S` from `-s`, but nothing else."""
    escaped = re.escape(literal)
    if literal.startswith("-"):
        return re.compile(rf"{escaped}(?<![\w-]{escaped})(?![\w-])")
    return re.compile(rf"{escaped}(?<![^\W_]{escaped})(?![^\W_]|[+#])", re.IGNORECASE)


def _begins_a_part(text: str, at: int) -> bool:
    """Whether a word begins here within a camelCase name, or after a script without spaces."""
    if text[at].isupper():
        return not text[at - 1].isupper() or text[at + 1 : at + 2].islower()
    return bool(UNSPACED_RUN.match(text, at - 1))


def _root(variant: Variant, language: str) -> str:
    """What all forms of the variant begin with. A stem need not be that: "gummy" gives "gummi"."""
    word = _plain(variant.text)
    if variant.kind in (Kind.COMPLETION, Kind.FOREIGN) or " " in word:
        return word
    stems = [_plain(stem(variant.text, each)) for each in ("en", language)]
    root = word
    while not all(each.startswith(root) for each in stems):
        root = root[:-1]
    if len(root) > 3:
        root = root.removesuffix("e").removesuffix("i")
    return root if len(root) >= 3 else word


def _root_pattern(root: str) -> re.Pattern[str]:
    escaped = re.escape(root)
    if len(root) < 3:  # It would otherwise be found inside a great many words.
        return re.compile(rf"{escaped}(?<![a-z]{escaped})[a-z0-9]*")
    return re.compile(rf"{escaped}[^ \u0e00-\u0e7f\u3040-\ud7af]{{0,40}}")


def _likeness(variant: Variant, typed: str, word: str, language: str) -> float:
    """From 0 to 1, how well a word of a page fits the variant."""
    plain, wanted = _plain(word), _plain(variant.text)
    if plain == wanted:
        return 1
    if variant.kind is Kind.COMPLETION:
        return plain.startswith(wanted) * (1 if len(plain) - len(wanted) <= 5 else OTHER_FORM)
    if variant.kind is Kind.FOREIGN:
        if language == "en" or not plain.startswith(wanted):
            return 0
        is_form = _plain(stem(word, language)) == _plain(stem(typed, language))
        return 1 if is_form else INSIDE_WORD * (language in _COMPOUNDING)
    return OTHER_FORM * any(
        _plain(stem(word, each)) == _plain(stem(variant.text, each)) for each in {"en", language}
    )


def _plain(word: str) -> str:
    return word if word.isascii() and word.isalnum() else fold(word).replace("ß", "ss")
