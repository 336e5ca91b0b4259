"""The senses of a query that the profile knows. Someone may read about both kinds of python."""

from dataclasses import dataclass

import numpy as np

from agent.profile.judging import assessment
from agent.profile.judging.assessment import Assessment
from agent.profile.judging.calibration import Calibration
from agent.profile.judging.retrieval import Retrieval, best_few
from agent.profile.similarity import Items
from agent.text.description import Description

MOST_SENSES = 3
BEST_RESULT = 0.5  # In log odds. A sense that the profile knows has a result worth showing.
# Chance matches come second, so a further sense needs this familiarity, by the profile's size.
FURTHER_SENSE = {60: 4.0, 600: 2.0}

FADED = 0.25  # Cases weaker than this share of a sense's are a past interest, not a second one.
STRONGEST = 1.5  # Or one page that was liked just now would count for more than a subject.


@dataclass(frozen=True)
class Sense:
    found: Assessment
    lift: float
    """Added to its results' log odds."""


def known_senses(
    retrieval: Retrieval, results: Items, query: Description, first: Assessment, by: Calibration
) -> list[Sense]:
    """The first sense, and any that the remaining cases show. One less read about counts less."""
    needed = np.interp(len(retrieval), [*FURTHER_SENSE], [*FURTHER_SENSE.values()])
    found, senses = first, []
    for _ in range(MOST_SENSES):
        odds = by.search.log_odds(found.signals)
        lift = max(0, BEST_RESULT - float(odds.max()))
        nearest = np.argsort(-found.support, axis=0)[: best_few(len(results))]
        its_own = (odds[nearest] + lift > 0).mean(axis=0) >= 0.5
        its_own[found.shares.argmax()] = True

        strengths = np.minimum(found.evidence.strengths, STRONGEST)
        fit = (found.shares / found.evidence.strengths)[its_own]
        senses.append((found, lift, np.log(strengths[its_own] @ np.sqrt(fit / fit.max()))))

        others = ~its_own & (strengths > FADED * min(found.shares @ strengths, 1))
        if not others.any():
            break
        found = assessment.of_results(retrieval, results, found.evidence.only(others), query)
        if by.familiarity.log_odds(found.familiarity) < needed:
            break
    most_read = max(read for *_, read in senses)
    return [Sense(found, lift + read - most_read) for found, lift, read in senses]
