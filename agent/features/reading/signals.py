"""Named numbers that say how well a page's words answer a query."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from agent.features.reading.folding import fold
from agent.features.reading.matching import Hits, Matcher
from agent.text.document import Document
from agent.text.terms import language_of
from profile_store.history import FoundPage

# The widths in characters within which terms count as being together.
CLAUSE, SENTENCE, PARAGRAPH = 60, 200, 700
ADJACENT = 5  # Characters between two words, which leaves room for "of" or "the".
CONTEXT = 100  # Characters on each side of the best passage, whose wording is compared too.
OPENING = 1500  # A passage this far into a page is half as early as its first words.
SHARPNESS = 10  # How far the best passages outweigh the others in a page's density.
MAX_PASSAGES = 100  # A reference page is not held to be thinner for being longer than this.


@dataclass
class Match:
    page: FoundPage
    language: str
    hits: Hits  # In its text.
    passage: tuple[int, int] = (0, 0)  # From the first to the last hit of its best passage.
    passage_in_notes: tuple[int, int] | None = None
    signals: dict[str, float] = field(default_factory=dict)
    is_good: bool = False

    @property
    def has_words(self) -> bool:
        return self.signals.get("anywhere", 0) > 0


def match(page: FoundPage, matcher: Matcher, wording: str, languages: tuple[str, ...]) -> Match:
    """Weigh a page. `wording` is the whole query, with its stop words.

    Each signal runs from 0 to about 1. Most are shares of the summed weight of the query's terms.
    """
    document = Document(title=page.title, text=page.text, language=page.language)
    language = language_of(document, languages)
    hits = matcher.hits(page.text, language)
    found = Match(page, language, hits)
    if not (total := sum(term.weight for term in matcher.terms)):
        return found
    count = len(matcher.terms)
    title_hits = matcher.hits(page.title, language)
    label_hits = matcher.hits(f"{page.notes}\n{page.key}", language)
    if len(label_hits) and label_hits.starts[0] < len(page.notes):
        found.passage_in_notes = int(label_hits.starts[0]), int(label_hits.ends[0])
    # The title, the notes and the address name the whole page, so they hold for each passage too.
    named = np.maximum(_best_weights(title_hits, count), _best_weights(label_hits, count))
    title = float(named.sum() / total)
    found.signals = dict.fromkeys(("title", "clause", "paragraph", "density"), title) | {
        "anywhere": float(np.maximum(named, _best_weights(hits, count)).sum() / total),
        "adjacent": max(_adjacent(hits, count), _adjacent(title_hits, count)) / total,
        "whole_title": _matched_share(page.title, title_hits),
    }
    if len(hits):
        clauses, _ = _windows(hits, count, CLAUSE)
        sentences, last = _windows(hits, count, SENTENCE)
        paragraphs, _ = _windows(hits, count, PARAGRAPH)
        found.passage = _best_passage(hits, sentences, last, named)
        densities = []
        for held, width in ((sentences, SENTENCE), (paragraphs, PARAGRAPH)):
            shares = np.maximum(held, named[:, None]).sum(axis=0) / total
            densities.append(_density(hits, shares, width, len(page.text)))
        found.signals |= {
            "clause": max(title, float(clauses.sum(axis=0).max() / total)),
            "paragraph": float(shares.max()),
            "density": max(title, sum(densities) / 2),
        }
    start, end = found.passage
    typed = fold(wording).split()
    written = fold(f"{page.title} {page.text[max(start - CONTEXT, 0) : end + CONTEXT]}").split()
    found.signals |= {
        "same_words": _shared(typed, written),
        "same_pairs": _shared(pairwise(typed), pairwise(written)),
        "early": OPENING / (OPENING + start) if found.has_words else 0,
    }
    return found


def _best_weights(hits: Hits, term_count: int) -> NDArray[np.float64]:
    best = np.zeros(term_count)
    np.maximum.at(best, hits.terms, hits.weights)
    return best


def _windows(
    hits: Hits, term_count: int, width: int
) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """For the window that opens at each hit: each term's weight in it, and its last hit."""
    beyond = np.searchsorted(hits.starts, hits.starts + width)
    weights = np.zeros((term_count, len(hits) + 1))
    weights[hits.terms, np.arange(len(hits))] = hits.weights
    bounds = np.column_stack((np.arange(len(hits)), beyond)).ravel()
    return np.maximum.reduceat(weights, bounds, axis=1)[:, ::2], beyond - 1


def _best_passage(
    hits: Hits, held: NDArray[np.float64], last: NDArray[np.intp], named: NDArray[np.float64]
) -> tuple[int, int]:
    """The window with the most terms, trimmed to the hits that give it its weight."""
    scores = (held + np.maximum(held, named[:, None])).sum(axis=0)
    best = []
    for first in np.flatnonzero(scores >= scores.max() - 1e-9)[:20]:
        inside = np.arange(first, last[first] + 1)
        inside = inside[hits.weights[inside] >= held[hits.terms[inside], first]]
        needed = inside[np.unique(hits.terms[inside], return_index=True)[1]]
        best.append((int(hits.starts[needed].min()), int(hits.ends[needed].max())))
    return min(best, key=lambda span: span[1] - span[0])


def _adjacent(hits: Hits, term_count: int) -> float:
    """The weight of the terms that somewhere follow the term before them in the query."""
    follows = (np.diff(hits.terms) == 1) & (hits.starts[1:] - hits.ends[:-1] <= ADJACENT)
    best = np.zeros(term_count)
    np.maximum.at(best, hits.terms[1:][follows], (hits.weights[1:] + hits.weights[:-1])[follows])
    return float(best.sum() / 2)


def _density(hits: Hits, shares: NDArray[np.float64], width: int, length: int) -> float:
    """A soft maximum of the passages' shares. A long page has more chances to match by accident."""
    passages = np.zeros(length // width + 1)
    np.maximum.at(passages, hits.starts // width, shares)
    best = np.sort(passages)[-MAX_PASSAGES:]
    return float(np.log(np.exp(SHARPNESS * best).mean()) / SHARPNESS)


def _matched_share(title: str, hits: Hits) -> float:
    is_matched = np.zeros(len(title), bool)
    for start, end in zip(hits.starts, hits.ends, strict=True):
        is_matched[start:end] = True
    return min(int(is_matched.sum()) / max(len(fold(title).replace(" ", "")), 1), 1)


def _shared(typed: Iterable[object], written: Iterable[object]) -> float:
    wanted = set(typed)
    return len(wanted.intersection(written)) / max(len(wanted), 1)
