"""How good a group of answers is, given its labels."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score, precision_recall_curve

from agent.evaluation.references import Scores
from agent.evaluation.replay import Answer

FIRST_PAGE = 10
MAX_TOPICS = 60  # Enough topics would match any category by chance.

type Flags = NDArray[np.bool_]


def labels(answer: Answer) -> Flags:
    relevant = set(answer.episode.relevant or ())
    return np.array([page in relevant for page in answer.episode.candidates], dtype=bool)


def shown(answer: Answer, threshold: float) -> Flags:
    return np.isin(np.arange(len(answer.episode.candidates)), list(answer.ranking.shown(threshold)))


def average_precision(labels_in_order: Flags) -> float:
    ranks = np.flatnonzero(labels_in_order) + 1
    return float(np.mean(np.arange(1, len(ranks) + 1) / ranks))


def pooled_f1(answers: Sequence[Answer], threshold: float) -> float:
    truth = np.concatenate([labels(answer) for answer in answers])
    return float(f1_score(truth, np.concatenate([shown(answer, threshold) for answer in answers])))


def best_f1(truth: Flags, scores: Scores) -> float:
    """F1 at the threshold that turns out best, which flatters a reference."""
    precision, recall, _ = precision_recall_curve(truth, scores)
    return float(np.max(2 * precision * recall / np.maximum(precision + recall, 1e-9)))


def first_page_kept(answer: Answer, threshold: float) -> float:
    """The share of the engine's top ten that is still shown in ours."""
    passing = answer.ranking.shown(threshold)
    ours = [index for index in answer.ranking.order if index in passing][:FIRST_PAGE]
    theirs = range(min(FIRST_PAGE, len(answer.episode.candidates)))
    return fmean(index in ours for index in theirs)


def topic_f1(answer: Answer) -> float:
    """For each true category, the F1 of the topic that matches it best, weighted by size."""
    topics = sorted(map(set, answer.topics), key=len, reverse=True)[:MAX_TOPICS]
    categories = [set(category) for category in answer.episode.topics or () if category]
    best = [
        max((2 * len(true & found) / (len(true) + len(found)) for found in topics), default=0)
        for true in categories
    ]
    return fmean(best, weights=[len(category) for category in categories])
