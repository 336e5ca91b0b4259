"""Evidence against: pages that the user disliked, and the pages of muted topics."""

import numpy as np

from agent.profile.similarity import Scores, logistic, mean_of_largest
from agent.text.encoder import Vector

SHARPNESS = 0.04
MARGIN = 0.05  # An objection must be this much nearer than the nearest pages read.
MIN_READ_COSINE = 0.35  # The nearest pages read count as at least this near.
SAME_SUBJECT = 0.35  # Pages with a higher cosine are on one subject.
OBJECTION_WEIGHT = 2  # One objection counts as much as this many pages read.


def approval(documents: Vector, cases: Vector, objections: Vector) -> Scores:
    """From 0 to 1: whether each document is more like what was read than what was rejected."""
    return approval_by_cosines(documents @ cases.T, documents @ objections.T)


def approval_by_cosines(to_read: Vector, to_rejected: Vector) -> Scores:
    if not to_rejected.size:
        return np.ones(len(to_rejected))
    read = mean_of_largest(to_read, 3) if to_read.size else 0
    # Within a subject that is mostly liked, an objection affects only very similar pages.
    liked, disliked = ((each > SAME_SUBJECT).sum(axis=1) for each in (to_read, to_rejected))
    backing = liked / (liked + OBJECTION_WEIGHT * np.maximum(disliked, 1))
    rejected = 1 - (1 + backing) * (1 - to_rejected.max(axis=1))
    return logistic((np.maximum(read, MIN_READ_COSINE) + MARGIN - rejected) / SHARPNESS)
