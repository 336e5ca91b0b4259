"""Learns from likes and dislikes together, as Syskill & Webert did, by kernel ridge regression.

The bar is set by the user's own ratings. Each is predicted from the others, and the share of those
predictions that pass is the share that was liked.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agent.profile.similarity import Scores, logistic, mean_of_largest
from agent.text.encoder import Vector

RATING_NOISE = 1.0
READING_NOISE = 4.0  # A page that was only read is a weak like.
STEEPNESS = 2.0  # Log odds for each standard deviation of the predictions.
FEW_RATINGS = 1.0  # With this many on the rarer side, ratings decide about half of a judgement.
NEAREST = 3
OUTLIERS = 0.05  # Ratings reach as far as all but this share of them lie from one another.
MARGIN = 0.1
SOFTNESS = 0.04


@dataclass(frozen=True)
class Prediction:
    liked: Scores
    """From 0 to 1, for each document."""
    say: Scores
    """From 0 to 1: how far the ratings decide. Far from anything rated, they say nothing."""


def predict(to_cases: Vector, pairwise: Vector, ratings: NDArray[np.int8]) -> Prediction:
    """From the documents' cosines with the cases, and the cases' with one another.

    A case's rating is 1, -1, or 0 if it was only read.
    """
    likes, dislikes, rated = (ratings > 0).sum(), (ratings < 0).sum(), ratings != 0
    if not (likes and dislikes):
        return Prediction(*np.zeros((2, len(to_cases))))
    share = float(likes / (likes + dislikes))
    targets = (ratings >= 0) - np.float32(share)
    noise = np.where(rated, RATING_NOISE, READING_NOISE).astype(np.float32)
    # Squaring favours the close cases over the many that are faintly alike.
    inverse = np.linalg.inv(pairwise**2 + np.diag(noise))
    weights = inverse @ targets
    left_out = (targets - weights / inverse.diagonal())[rated]
    above = to_cases**2 @ weights - np.quantile(left_out, 1 - share)
    trust = 1 / (1 + (FEW_RATINGS / (share * dislikes)) ** 2)
    return Prediction(
        logistic(STEEPNESS * above / (left_out.std() + 1e-6)),
        trust * _reach(to_cases, pairwise, rated),
    )


def _reach(to_cases: Vector, pairwise: Vector, rated: NDArray[np.bool_]) -> Scores:
    """Whether each document is among the rated pages, and not clearly nearer to those only read."""
    among = pairwise[np.ix_(rated, rated)]
    np.fill_diagonal(among, 0)
    to_read = 0 if rated.all() else mean_of_largest(to_cases[:, ~rated], NEAREST)
    bar = np.maximum(np.quantile(mean_of_largest(among, NEAREST), OUTLIERS), to_read)
    return logistic((mean_of_largest(to_cases[:, rated], NEAREST) + MARGIN - bar) / SOFTNESS)
