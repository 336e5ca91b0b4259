"""Which sense of a query the user means, judged from the cases that match its results."""

import numpy as np

from agent.profile.judging.retrieval import best_few
from agent.profile.similarity import Scores, logistic, mean_of_largest, shared_among_alike, without
from agent.text.encoder import Vector, unit

# The values were chosen on the episodes that are not held out; see docs/relevance.md.
SHARPNESS = 0.045  # A case that matches this much worse counts e times less.
FULL_MATCH = 0.5  # Nearer than this is the same page or template, not more surely the same sense.
CROWDING = 0.25
CROWDED = 0.4  # Cases more alike than this are a subject, which is no fault.
PEER_SHARPNESS = 3
PROMINENCE = 0.25

NEAREST_CASE = 0.5  # Its share in a result's closeness, beside the mean of the cases.
CENTRING = 0.7  # Less than all, because the sense that is meant is part of the mean too.
CONTRAST = 0.4
ECHO = 0.2
SURE = 0.55  # The share of the best score above which a result is taken to be in the sense.

CLEAR_MATCH = 0.55  # A best result that is better still, such as a page read, raises no bar.
ONE_SENSE = 0.6  # When the mean result is this near to the best, the query was not ambiguous.


def case_weights(results: Vector, cases: Vector, strengths: Scores) -> Vector:
    """Each case's share in the sense. A few count, so a large profile cannot drown them."""
    match = mean_of_largest(np.minimum(cases @ results.T, FULL_MATCH), best_few(len(results)))
    # A case that is like many others is near the results by being near everything.
    alike = cases @ cases.T
    match -= CROWDING * np.minimum(mean_of_largest(alike - np.eye(len(cases)), 3), CROWDED)
    # Pages on one subject stand or fall together: one lucky match is not an interest.
    peers = np.maximum(alike, 1e-3) ** PEER_SHARPNESS
    match = peers @ match / peers.sum(axis=1)
    weights = np.exp((match - match.max()) / SHARPNESS) * strengths
    return np.asarray(weights / weights.sum(), np.float32)


def familiarity(results: Vector, cases: Vector, query: Vector, weights: Vector) -> list[float]:
    """Signs that the cases bear on the query: they are near its results, and agree."""
    closeness = without(results, query) @ unit(weights @ without(cases, query))
    return [float(closeness.mean()), float(np.linalg.norm(weights @ cases))]


def openness(results: Vector, read: Vector, scores: Scores, has_word: Scores) -> Scores:
    """Signs that a word added to the query leaves its sense open, as "best agents" does.

    After "travel agents" the results are like one another and unlike what was read, or else those
    that have the word score lowest.
    """
    mean, count = results.mean(axis=0), len(results)
    likeness = (count * (mean @ mean) - 1) / max(count - 1, 1)
    with_word = has_word @ (scores - scores.mean()) / (has_word.sum() + 1)
    return np.array([likeness, mean @ unit(read), with_word])


def signals(results: Vector, cases: Vector, query: Vector, weights: Vector) -> Scores:
    """Signs that a result is in the user's sense: a row for each."""
    # Every result has the query, and much else, in common. The sense is in what is left.
    results, cases = without(results, query), without(cases, query)
    closeness = (1 - NEAREST_CASE) * results @ unit(weights @ cases)
    closeness += NEAREST_CASE * support(results, cases, weights).max(axis=1)
    common = CENTRING * results.mean(axis=0)
    own = unit(results - common)
    sense = unit(weights @ unit(cases - common))
    scores = shared_among_alike(closeness + CONTRAST * (own @ sense), own)

    # The best results say more about the sense than a few pages can, so they join it.
    sure = logistic(10 * (_relative(scores) - SURE)).astype(np.float32)
    others = sure @ own + 2 * sense - sure[:, None] * own
    scores += ECHO * shared_among_alike((own * unit(others)).sum(axis=1), own)

    unanimity = max(0, float(_relative(closeness).mean()) - ONE_SENSE)
    best = min(float(scores.max()), CLEAR_MATCH)
    return np.column_stack(np.broadcast_arrays(scores, best, unanimity, np.log(len(results)) / 10))


def support(results: Vector, cases: Vector, weights: Vector) -> Vector:
    """How much each case (a column) speaks for each result."""
    return np.asarray(results @ cases.T * (weights / weights.max()) ** PROMINENCE)


def _relative(scores: Scores) -> Scores:
    """Each score as a share of the best."""
    return scores / max(float(scores.max()), 0.05)
