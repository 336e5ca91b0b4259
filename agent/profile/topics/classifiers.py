"""A topic's classifier (section 3.3): linear, as in the paper, but over sentence vectors."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from agent.text.encoder import Vector, unit

# τ, the evidence that a page needs to join a topic, is a share of what its own pages have.
MIN_EVIDENCE = 0.2
EVIDENCE_SHARE = 0.5


@dataclass(frozen=True)
class Classifier:
    direction: Vector
    threshold: float


def fit(vectors: Vector) -> Classifier:
    mean = vectors.mean(axis=0)
    usual_evidence = float(np.linalg.norm(mean))
    return Classifier(unit(mean), max(MIN_EVIDENCE, EVIDENCE_SHARE * usual_evidence))


def evidence(vectors: Vector, classifiers: Mapping[int, Classifier]) -> Vector:
    """The paper's F for each document and topic, and 0 where that is below the topic's τ."""
    directions = np.array([each.direction for each in classifiers.values()], np.float32)
    cosines = vectors @ directions.reshape(len(classifiers), vectors.shape[1]).T
    accepted = cosines >= [each.threshold for each in classifiers.values()]
    return np.asarray(cosines.clip(0, 1) * accepted, np.float32)


def best_topics(vectors: Vector, classifiers: Mapping[int, Classifier]) -> list[int | None]:
    """For each document, the topic with most evidence, if any accepts it."""
    choices = [None, *classifiers]
    strongest = np.c_[np.zeros(len(vectors)), evidence(vectors, classifiers)].argmax(axis=1)
    return [choices[column] for column in strongest]
