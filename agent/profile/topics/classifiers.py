"""A topic's classifier (section 3.3): linear, as in the paper, but over sentence vectors."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from agent.profile.ontology.mapping import NO_ONTOLOGY, Ontology
from agent.text.encoder import Vector, unit

# τ, the evidence that a page needs to join a topic, is a share of what its own pages have.
MIN_EVIDENCE = 0.2
EVIDENCE_SHARE = 0.5
# τ for a typed interest, whose few words are seldom nearer than this to a page on its subject.
TYPED_EVIDENCE = 0.33


@dataclass(frozen=True)
class Classifier:
    direction: Vector
    threshold: float


def fit(vectors: Vector) -> Classifier:
    mean = vectors.mean(axis=0)
    usual_evidence = float(np.linalg.norm(mean))
    return Classifier(unit(mean), max(MIN_EVIDENCE, EVIDENCE_SHARE * usual_evidence))


def best_topics(
    vectors: Vector, classifiers: Mapping[int, Classifier], ontology: Ontology = NO_ONTOLOGY
) -> list[int | None]:
    """For each document the topic with most evidence, the paper's F, if that reaches its τ."""
    directions = np.array([each.direction for each in classifiers.values()], np.float32)
    directions = directions.reshape(len(classifiers), vectors.shape[1])
    evidence = vectors @ directions.T * ~ontology.foreign(vectors, directions)
    evidence *= evidence >= [each.threshold for each in classifiers.values()]
    choices = [None, *classifiers]
    return [choices[column] for column in np.c_[np.zeros(len(vectors)), evidence].argmax(axis=1)]
