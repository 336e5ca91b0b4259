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
    familiarity=Curve((12.04, 1.75, 25.62, 13.71, 17.82, -19.04), -9.3),
    search=Curve((13.58, -5.84, 44.63, -5.65), 0.81),
    links=Curve((9.89, 9.06, -2.85), -4.66),
    pages=Curve((20.62, 24.65), -16.66),
)
BY_SPELLING = Calibration(
    familiarity=Curve((47.62, 2.01, 11.86, 0.91, 72.46, -11.94), -3.16),
    search=Curve((15.06, -1.87, 26.49, -6.48), 0.69),
    links=Curve((7.51, 10.89, -6.69), -1.84),
    pages=Curve((19.4, 14.61), -9.34),
)
