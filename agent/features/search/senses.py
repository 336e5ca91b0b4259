"""Grouping results by what they take the query to mean: "agents: software, travel, insurance"."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np

from agent.profile.linkage import average_linkage
from agent.profile.ontology.subjects import Subject
from agent.profile.topics.labels import Name, Namer, Sample
from agent.text.description import Describer
from agent.text.document import Document
from agent.text.encoder import Vector, unit
from agent.text.titles import without_site_name
from profile_store.topics import Opening

# The mean cosine, once what all results share is taken away, at which two groups are one sense.
SAME_SENSE = 0.1
ONE_SUBJECT = 0.6  # results this alike on average have no senses, only details
MAX_SENSES = 7
QUERY_SHARE = 0.3  # How much of the query's own meaning is taken out of a result before naming it.


@dataclass(frozen=True)
class SenseGroup:
    label: str
    members: list[int]  # indexes of the documents


def find_senses(
    query: str, documents: Sequence[Document], describer: Describer
) -> list[SenseGroup]:
    """The largest groups of two or more, in the order of their best members. None, if only one.

    They are named as topics are. A group that no name is true of is no sense.
    """
    asked, *described = describer.describe([Document(title=query), *documents])
    vectors = np.stack([each.vector for each in described])
    if (vectors @ vectors.T).mean() > ONE_SUBJECT:
        return []
    groups = [group for group in _cluster(vectors) if len(group) > 1]
    # The first group holds the best result, so it is kept however small it is.
    groups[1:] = sorted(sorted(groups[1:], key=len, reverse=True)[: MAX_SENSES - 1])
    # Or every sense of "jaguar" would look like a wild cat.
    vectors = unit(vectors - QUERY_SHARE * np.outer(vectors @ asked.vector, asked.vector))
    holders = Counter(term for each in described for term in each.terms)
    namer = Namer(describer, lambda term: log((1 + len(documents)) / (1 + holders[term])) + 1)
    # Without their addresses, since "IMDb" may name a topic but is no sense of a word.
    pages = [Opening(without_site_name(each.title, each.url), each.text) for each in documents]
    senses: dict[Name, list[int]] = {}
    subjects: dict[Name, set[Subject]] = {}
    for group in groups:
        sample = Sample([pages[index] for index in group], vectors[group], said=[query])
        if names := namer.true_names(sample):
            senses.setdefault(names[0], []).extend(group)
            subjects[names[0]] = {up for n in names if n.subject for up in n.subject.lineage}
    for name in list(senses):  # Neither "Mammals" nor "Wildlife" is another sense than "Animals".
        broader = (other for other in senses if other != name and other.subject in subjects[name])
        if other := next(broader, None):
            senses[other] += senses.pop(name)
    found = [SenseGroup(name.text, sorted(members)) for name, members in senses.items()]
    return sorted(found, key=lambda sense: sense.members) if len(found) > 1 else []


def _cluster(vectors: Vector) -> list[list[int]]:
    """Groups the vectors after taking out their mean, which stands for the query."""
    groups = {index: [index] for index in range(len(vectors))}
    rest = unit(vectors - vectors.mean(axis=0))
    for kept, joined, likeness in average_linkage(rest @ rest.T):
        if likeness >= SAME_SENSE:
            groups[kept] += groups.pop(joined)
    return sorted(map(sorted, groups.values()))
