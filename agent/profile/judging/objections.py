"""Evidence against: pages that the user disliked, and the pages of muted topics."""

import numpy as np

from agent.profile.similarity import Scores, logistic, mean_of_largest
from agent.text.encoder import Vector, unit

SHARPNESS = 0.04
MARGIN = 0.05  # An objection must be this much nearer than the nearest pages read,
BENEFIT_OF_DOUBT = 0.35  # or than this, where nothing was read.
KIN = 0.35  # Pages this alike are on one subject.
SAID = 2  # The pages read that one objection weighs against.
FEW = 5  # What fewer objections have in common is their subject, which the user may well like.


def approval(documents: Vector, cases: Vector, objections: Vector) -> Scores:
    """From 0 to 1: whether each document is more like what was read than what was rejected."""
    if not len(objections):
        return np.ones(len(documents))
    to_read, to_rejected = documents @ cases.T, documents @ objections.T
    read = mean_of_largest(to_read, 3) if len(cases) else 0
    # In a subject that is mostly liked, an objection is to one page, and reaches less far.
    liked, disliked = ((each > KIN).sum(axis=1) for each in (to_read, to_rejected))
    backing = liked / (liked + SAID * np.maximum(disliked, 1))
    rejected = 1 - (1 + backing) * (1 - to_rejected.max(axis=1))
    return logistic((np.maximum(read, BENEFIT_OF_DOUBT) + MARGIN - rejected) / SHARPNESS)


def discounted(rows: Vector, objections: Vector) -> Vector:
    """The rows less what rejected pages have as well, since that cannot be what the user likes."""
    if not len(objections):
        return rows
    common = unit(objections.mean(axis=0))
    share = 1 / (1 + (FEW / len(objections)) ** 3)
    return unit(rows - share * np.outer(rows @ common, common))
