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
    familiarity=Curve((14.98, 4.4, 23.37, 14.52, 12.0, -16.58), -11.2),
    search=Curve((13.63, -5.81, 44.69, -5.38), 0.66),
    links=Curve((9.89, 9.06, -2.85), -4.66),
    pages=Curve((20.62, 24.65), -16.66),
)
BY_SPELLING = Calibration(
    familiarity=Curve((52.34, 2.88, 10.92, 0.04, 65.02, -10.42), -3.74),
    search=Curve((14.0, -1.84, 20.88, -6.65), 0.83),
    links=Curve((3.29, 14.91, -2.71), -1.73),
    pages=Curve((20.09, 14.53), -9.53),
)
