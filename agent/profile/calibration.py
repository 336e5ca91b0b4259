"""Turns signals into probabilities, so that one threshold suits every surface and profile size.

The numbers are logistic regressions on labelled episodes; `tests.benchmarks.calibration` fits them.
"""

from dataclasses import dataclass

import numpy as np

from agent.profile.similarity import Scores


@dataclass(frozen=True)
class Curve:
    weights: tuple[float, ...]
    intercept: float

    def log_odds(self, signals: Scores) -> Scores:
        return np.asarray(signals @ self.weights + self.intercept)


@dataclass(frozen=True)
class Calibration:
    familiarity: Curve
    search: Curve
    links: Curve
    pages: Curve


BY_MEANING = Calibration(
    familiarity=Curve((13.68, 1.53, 25.38, 14.11, 18.79, -18.78), -9.39),
    search=Curve((13.5, -5.68, 43.77, -5.55), 0.68),
    links=Curve((9.89, 9.06, -2.85), -4.66),
    pages=Curve((20.62, 24.65), -16.66),
)
BY_SPELLING = Calibration(
    familiarity=Curve((53.17, 1.18, 13.52, 1.22, 64.34, -12.01), -3.46),
    search=Curve((13.19, -1.7, 19.98, -6.48), 0.79),
    links=Curve((3.29, 14.91, -2.71), -1.73),
    pages=Curve((20.09, 14.53), -9.53),
)
