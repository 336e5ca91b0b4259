"""The fitted model: logistic curves that turn named signals into probabilities.

Their weights are in `model.json`, which `python -m tests.benchmarks.fitting` writes.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from agent.profile.similarity import Scores, logistic

FILE = Path(__file__).with_name("model.json")

type Signals = Mapping[str, Scores | float]
"""By name, a value for each document, or one that holds for them all."""


@dataclass(frozen=True)
class Curve:
    weights: Mapping[str, float]
    intercept: float

    def log_odds(self, signals: Signals) -> Scores:
        weighted = (weight * signals[name] for name, weight in self.weights.items())
        return np.asarray(sum(weighted, self.intercept))

    def probability(self, signals: Signals) -> Scores:
        return logistic(self.log_odds(signals))


type Model = Mapping[str, Curve]


@cache
def fitted(by_spelling: bool) -> Model:
    """The curves for texts that the sentence model understands, or for those that it does not."""
    curves = json.loads(FILE.read_bytes())["by_spelling" if by_spelling else "by_meaning"]
    return {name: Curve(**curve) for name, curve in curves.items()}
