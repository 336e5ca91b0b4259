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
        return signals @ np.array(self.weights) + self.intercept


@dataclass(frozen=True)
class Calibration:
    familiarity: Curve
    search: Curve
    links: Curve
    pages: Curve


BY_MEANING = Calibration(
    familiarity=Curve((26.69, 17.78, 2.24, 21.56, 13.83, -22.15), -7.11),
    search=Curve((10.95, 1.58, -4.83, 42.5), -2.2),
    links=Curve((12.6, -6.47, 23.74), -4.85),
    pages=Curve((3.1, 21.53), -5.92),
)
BY_SPELLING = Calibration(
    familiarity=Curve((10.36, 51.53, 0.54, 60.12, 0.88, -11.97), -1.82),
    search=Curve((2.88, 4.64, 2.31, 14.93), -3.82),
    links=Curve((0.3, 0.42, 34.89), -2.05),
    pages=Curve((0.43, 25.85), -3.43),
)
