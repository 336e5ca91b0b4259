"""Grouping results by what they take the query to mean: "agents: software, travel, insurance"."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agent.text.document import Document
from agent.text.encoder import Vector, unit
from agent.text.terms import is_stop_word, stem, words

# The mean cosine, once what all results share is taken away, at which two groups are one sense.
SAME_SENSE = 0.03
MAX_SENSES = 7


@dataclass(frozen=True)
class Sense:
    label: str
    members: list[int]  # indexes of the documents


def find_senses(
    query: str, documents: Sequence[Document], vectors: Vector, language: str
) -> list[Sense]:
    """The largest groups of two or more, in the order of their best members. None, if only one."""
    groups = [group for group in _cluster(vectors) if len(group) > 1]
    first = groups[:1]  # the user's own, however small
    groups = first + sorted(sorted(groups[1:], key=len, reverse=True)[: MAX_SENSES - 1])
    spellings = [spelled_stems(f"{each.title} {each.text}", language) for each in documents]
    titles = [spelled_stems(each.title, language) for each in documents]
    everywhere = Counter(term for spelling in spellings for term in spelling)
    taken, senses = set(spelled_stems(query, language)), []
    for group in groups:
        inside = Counter(term for i in group for term in spellings[i] if term not in taken)
        telling = {
            term: count * count / everywhere[term] + sum(term in titles[i] for i in group) / 4
            for term, count in inside.items()
        }
        if telling:
            term = max(telling, key=lambda term: (inside[term] > 1, telling[term]))
            taken.add(term)
            label = next(spellings[i][term] for i in group if term in spellings[i])
            senses.append(Sense(label, group))
    return senses if len(senses) > 1 else []


def spelled_stems(text: str, language: str) -> dict[str, str]:
    """Each stem that says something of the subject, with the word in which it first appears."""
    spellings: dict[str, str] = {}
    for word in words(text):
        if not word.isdigit() and not is_stop_word(word, language):
            spellings.setdefault(stem(word, language), word)
    return spellings


def _cluster(vectors: Vector) -> list[list[int]]:
    """Average linkage. Every result shares the query's words; the sense is in what is left."""
    groups = [[index] for index in range(len(vectors))]
    rest = unit(vectors - vectors.mean(axis=0))
    likeness = rest @ rest.T
    np.fill_diagonal(likeness, -np.inf)
    while likeness.max() >= SAME_SENSE:
        kept, gone = sorted(divmod(int(likeness.argmax()), len(groups)))
        share = len(groups[kept]) / (len(groups[kept]) + len(groups[gone]))
        likeness[kept] = likeness[:, kept] = share * likeness[kept] + (1 - share) * likeness[gone]
        likeness[gone] = likeness[:, gone] = -np.inf
        groups[kept], groups[gone] = sorted(groups[kept] + groups[gone]), []
    return [group for group in groups if group]
