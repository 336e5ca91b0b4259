"""Learns from likes and dislikes together, as Syskill & Webert did, by kernel ridge regression.

The bar is set by the user's own ratings. Each is predicted from the others, and the share of those
predictions that pass is the share that was liked.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agent.profile.cases import largest
from agent.profile.similarity import Scores, logistic, mean_of_largest
from agent.text.encoder import Vector

type Ratings = NDArray[np.int8]
"""For each case 1, -1, or 0 if it was only read."""

RATING_IN_READINGS = 4.0  # A page that was only read is a weak like.
READINGS = 100  # Of the pages only read, those nearest to a rated one take part.
STEEPNESS = 3.0  # Log odds for each standard deviation of the predictions.
MOST_SHOWN = 0.9  # Even where everything was liked, the least typical do not pass.

# Ratings are half trusted after six likes, or three likes and a dislike.
FEW_RATINGS = 10
HALF_TRUSTED = 0.35

NEAREST = 3
MARGIN = 0.2  # Ratings reach this much further, as a cosine, than they lie from one another.
SOFTNESS = 0.04


@dataclass(frozen=True)
class Prediction:
    """Each field is from 0 to 1, for each document."""

    liked: Scores
    raising: Scores
    """How far the likes may raise a relevance. Far from anything rated, it is 0."""
    lowering: Scores
    """How far the dislikes may lower it."""

    def applied_to(self, relevances: Scores) -> Scores:
        change = self.liked - relevances
        say: Scores = np.where(change > 0, self.raising, self.lowering)
        return relevances + say * change


def predict(to_cases: Vector, pairwise: Vector, ratings: Ratings) -> Prediction:
    """From the documents' cosines with the cases, and the cases' with one another."""
    likes, dislikes = int((ratings > 0).sum()), int((ratings < 0).sum())
    if not likes:
        return Prediction(*np.zeros((3, len(to_cases))))
    # This grows with the count of the rarer side. Likes alone need many to say much.
    evidence = likes * (dislikes + 1) / (likes + dislikes + FEW_RATINGS)
    say = evidence**2 / (evidence**2 + HALF_TRUSTED**2) * _reach(to_cases, pairwise, ratings != 0)
    # Each side counts by how far it outweighs the close cases that were only read.
    closeness = np.square(to_cases**2)
    read = closeness @ (ratings == 0) / RATING_IN_READINGS + 1e-12
    sides = (closeness @ (ratings == side) for side in (1, -1))
    return Prediction(
        _liked(to_cases, pairwise, ratings), *(say * side / (side + read) for side in sides)
    )


def _liked(to_cases: Vector, pairwise: Vector, ratings: Ratings) -> Scores:
    rated = ratings != 0
    share = float(np.mean(ratings[rated] > 0))
    used = largest(pairwise[:, rated].max(axis=1) + rated, int(rated.sum()) + READINGS)
    # What resembles no case is predicted at 0, which must never stand for "probably liked".
    targets = (ratings[used] >= 0) - min(share, 0.5)
    noise = np.where(rated[used], 1, RATING_IN_READINGS)
    # Squaring favours the close cases over the many that are faintly alike.
    inverse = np.linalg.inv(pairwise[np.ix_(used, used)] ** 2 + np.diag(noise))
    weights = inverse @ targets
    left_out = (targets - weights / inverse.diagonal())[rated[used]]
    above = to_cases[:, used] ** 2 @ weights - np.quantile(left_out, 1 - min(share, MOST_SHOWN))
    return logistic(STEEPNESS * above / (left_out.std() + 1e-6))


def _reach(to_cases: Vector, pairwise: Vector, rated: NDArray[np.bool_]) -> Scores:
    """Whether each document is about as near to the rated pages as they are to one another."""
    among = pairwise[np.ix_(rated, rated)]
    np.fill_diagonal(among, 0)
    bar = np.median(mean_of_largest(among, NEAREST)) - MARGIN
    return logistic((mean_of_largest(to_cases[:, rated], NEAREST) - bar) / SOFTNESS)
