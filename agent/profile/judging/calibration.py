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
    openness: Curve
    search: Curve
    links: Curve
    pages: Curve


BY_MEANING = Calibration(
    familiarity=Curve((12.5, 2.04, 25.39, 13.7, 15.49, -18.8), -9.5),
    openness=Curve((-27.58, 14.42, 23.86), 5.43),
    search=Curve((14.17, -7.37, 45.76, -3.7), 0.44),
    links=Curve((9.89, 9.06, -2.84), -4.66),
    pages=Curve((20.62, 24.66), -16.66),
)
BY_SPELLING = Calibration(
    familiarity=Curve((45.76, 2.84, 10.54, 0.52, 71.3, -11.46), -3.2),
    openness=Curve((-13.31, 10.46, 23.94), 0.1),
    search=Curve((16.36, -2.5, 26.97, -6.59), 0.79),
    links=Curve((7.51, 10.89, -6.69), -1.84),
    pages=Curve((19.4, 14.61), -9.34),
)
