"""Grouping results by what they take the query to mean: "agents: software, travel, insurance"."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from agent.profile.linkage import average_linkage
from agent.text.document import Document
from agent.text.encoder import Vector, unit
from agent.text.terms import is_stop_word, stem, words

# The mean cosine, once what all results share is taken away, at which two groups are one sense.
SAME_SENSE = 0.1
ONE_SUBJECT = 0.6  # results this alike on average have no senses, only details
MAX_SENSES = 7
TITLE_BONUS = 0.25  # for a label that the titles use
NEARLY = 0.75  # how strong a label's second word must be beside its first


@dataclass(frozen=True)
class SenseGroup:
    label: str
    members: list[int]  # indexes of the documents


def find_senses(
    query: str, documents: Sequence[Document], vectors: Vector, language: str
) -> list[SenseGroup]:
    """The largest groups of two or more, in the order of their best members. None, if only one."""
    if (vectors @ vectors.T).mean() > ONE_SUBJECT:
        return []
    groups = [group for group in _cluster(vectors) if len(group) > 1]
    # The first group holds the best result, so it is kept however small it is.
    groups[1:] = sorted(sorted(groups[1:], key=len, reverse=True)[: MAX_SENSES - 1])
    spellings = [spelled_stems(f"{each.title} {each.text}", language) for each in documents]
    everywhere = Counter(term for spelling in spellings for term in spelling)
    taken, senses = set(spelled_stems(query, language)), []
    for group in groups:
        inside = Counter(term for i in group for term in spellings[i] if term not in taken)
        titled = Counter(t for i in group for t in spelled_stems(documents[i].title, language))
        if terms := _distinctive_terms(inside, titled, everywhere):
            taken.update(terms)
            label = _label(terms, [documents[i] for i in group], language)
            senses.append(SenseGroup(label, group))
    return senses if len(senses) > 1 else []


def spelled_stems(text: str, language: str) -> dict[str, str]:
    """Each stem that says something of the subject, with the word in which it first appears."""
    spellings: dict[str, str] = {}
    for word in words(text):
        if not word.isdigit() and not is_stop_word(word, language):
            spellings.setdefault(stem(word, language), word)
    return spellings


def _cluster(vectors: Vector) -> list[list[int]]:
    """Groups the vectors after taking out their mean, which stands for the query."""
    groups = {index: [index] for index in range(len(vectors))}
    rest = unit(vectors - vectors.mean(axis=0))
    for kept, joined, likeness in average_linkage(rest @ rest.T):
        if likeness >= SAME_SENSE:
            groups[kept] += groups.pop(joined)
    return sorted(map(sorted, groups.values()))


def _distinctive_terms(
    inside: Counter[str], titled: Counter[str], everywhere: Counter[str]
) -> list[str]:
    """The term that is most a group's own, and a second that is nearly as much: "las vegas"."""

    def strength(term: str) -> float:
        return inside[term] ** 2 / everywhere[term] + TITLE_BONUS * titled[term]

    best = sorted(inside, key=lambda term: (inside[term] > 1, strength(term)), reverse=True)[:2]
    return [term for term in best if strength(term) >= NEARLY * strength(best[0])]


def _label(terms: Sequence[str], documents: Sequence[Document], language: str) -> str:
    """Both terms if some result has them side by side, and otherwise the first, as written."""
    written = [word for each in documents for word in words(f"{each.title} {each.text}")]
    for pair in pairwise(written):
        if sorted(stem(word, language) for word in pair) == sorted(terms):
            return " ".join(pair)
    return next(word for word in written if stem(word, language) == terms[0])
