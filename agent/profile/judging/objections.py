"""Evidence against: pages that the user disliked, and the pages of muted topics."""

import numpy as np

from agent.profile.similarity import Scores, logistic, mean_of_largest
from agent.text.encoder import Vector, unit

SHARPNESS = 0.04
MARGIN = 0.05  # An objection must be this much nearer than the nearest pages read,
BENEFIT_OF_DOUBT = 0.35  # or than this, where nothing was read.
FEW = 2  # So few objections say little about what objections have in common.


def approval(documents: Vector, cases: Vector, objections: Vector) -> Scores:
    """From 0 to 1: whether each document is more like what was read than what was rejected."""
    if not len(objections):
        return np.ones(len(documents))
    read = mean_of_largest(documents @ cases.T, 3) if len(cases) else 0
    rejected = mean_of_largest(documents @ objections.T, 1)
    return logistic((np.maximum(read, BENEFIT_OF_DOUBT) + MARGIN - rejected) / SHARPNESS)


def discounted(rows: Vector, objections: Vector) -> Vector:
    """The rows less what rejected pages have as well, since that cannot be what the user likes."""
    if not len(objections):
        return rows
    common = unit(objections.mean(axis=0))
    share = len(objections) / (len(objections) + FEW)
    return unit(rows - share * np.outer(rows @ common, common))
