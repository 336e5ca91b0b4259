"""How near documents are to the user's interests, where no query says which one is meant."""

import numpy as np

from agent.profile.similarity import Scores, logistic, mean_of_largest, shared_among_alike
from agent.text.encoder import Vector, unit

KINSHIP = 0.2  # Cases this alike are as likely to be on one subject as not.
KINSHIP_SOFTNESS = 0.1
DOUBT = 0.05  # What an interest loses, as a cosine, for each factor of e that it has faded.
FEW_LINKS = 5  # Fewer than this say little about their page.

OBJECTION_SHARPNESS = 0.05
BENEFIT_OF_DOUBT = 0.35  # An objection must be nearer than this, even if nothing speaks for it.
OBJECTION_CENTRING = 0.5
RAW = 0.5
TOP = 1


def page_signals(pages: Vector, cases: Vector, strengths: Scores) -> Scores:
    """Signs that a page is of interest: a row for each, which does not depend on the others."""
    nearest = mean_of_largest(pages @ cases.T, 3)
    return np.column_stack([_to_interests(pages, cases, strengths), nearest])


def link_signals(links: Vector, cases: Vector, strengths: Scores) -> Scores:
    """Signs that a link is of interest. Its few words say little, so the other links have a say."""
    alone = _to_interests(links, cases, strengths)
    # What the page has in common with the whole profile, such as its language, tells no link apart.
    page = links.sum(axis=0) / (len(links) + FEW_LINKS)
    overlap = np.clip(cases.mean(axis=0) @ page / (page @ page + 1e-9), 0, 1)
    common = overlap**2 * page
    own = unit(links - common)
    shared = shared_among_alike(_to_interests(own, unit(cases - common), strengths), own)
    standing = (shared - shared.mean()) * len(links) / (len(links) + FEW_LINKS)
    return np.column_stack([alone, shared, standing])


def approval(documents: Vector, cases: Vector, objections: Vector) -> Scores:
    """From 0 to 1: whether each document is more like what was read than what was rejected."""
    if not len(objections):
        return np.ones(len(documents))

    def nearness(side: Vector) -> Scores:
        if not len(side):
            return np.zeros(len(documents))
        nearest = mean_of_largest(documents @ side.T, TOP)
        return RAW * nearest + (1 - RAW) * _to_interests(documents, side, np.ones(len(side)))

    margin = np.maximum(nearness(cases), BENEFIT_OF_DOUBT) - nearness(objections)
    return logistic(margin / OBJECTION_SHARPNESS)


def _to_interests(documents: Vector, cases: Vector, strengths: Scores) -> Scores:
    """The cosine with the nearest interest: a case averaged with its kin.

    The average keeps what the pages of a subject share, and loses what is particular to each.
    """
    alike = cases @ cases.T
    weights = logistic((alike - KINSHIP) / KINSHIP_SOFTNESS) * strengths
    lengths = np.sqrt(((weights @ alike) * weights).sum(axis=1)) + 1e-9
    cosines = (documents @ cases.T) @ weights.T / lengths
    doubt = DOUBT * np.log1p(1 / weights.sum(axis=1))
    return mean_of_largest(cosines - doubt, 1)
