"""How near documents are to the user's interests, where no query says which one is meant."""

import numpy as np

from agent.profile.judging.model import Signals
from agent.profile.similarity import Scores, logistic, mean_of_largest, propagate_scores
from agent.text.encoder import Vector, unit

SAME_SUBJECT = 0.2  # At this cosine, two cases are as likely to share a subject as not.
SAME_SUBJECT_SOFTNESS = 0.1
MAX_NEIGHBOURS = 20
WEAK_INTEREST_PENALTY = 0.05  # The cosine that an interest loses as its weight falls by e.
NEAREST_CASES_SHARE = 0.25  # Set by hand, since a fitted share ordered rated pages worse.

FEW_LINKS = 5  # A page's mean link is smoothed with this many imaginary links.
USUAL_LINK = 0.15  # The nearness of each imaginary link.
CLOSE_LINK = 0.45  # A link nearer than this raises the bar for the page's other links.


def page_signals(pages: Vector, cases: Vector, strengths: Scores, lengths: Scores) -> Signals:
    """The signals of the "pages" curve. A page's values do not depend on the other pages."""
    cosines = pages @ cases.T
    nearness = (1 - NEAREST_CASES_SHARE) * _to_interests(cosines, cases @ cases.T, strengths)
    nearness += NEAREST_CASES_SHARE * mean_of_largest(cosines, 3)
    return {"nearness": nearness, "length": lengths}


def link_signals(links: Vector, cases: Vector, strengths: Scores) -> Signals:
    """The signals of the "links" curve. A link has few words, so the other links count too."""
    pairwise = cases @ cases.T
    alone = _to_interests(links @ cases.T, pairwise, strengths)
    # Remove what the page shares with the whole profile, such as its language: every link has it.
    page = links.sum(axis=0) / (len(links) + FEW_LINKS)
    overlap = np.clip(cases.mean(axis=0) @ page / (page @ page + 1e-9), 0, 1)
    common = overlap**2 * page
    own = unit(links - common)
    shared = propagate_scores(
        _to_interests(*_centred(common, own, cases, pairwise), strengths), own
    )
    usual = (shared.sum() + FEW_LINKS * USUAL_LINK) / (len(links) + FEW_LINKS)
    competition = max(0, float(alone.max()) - CLOSE_LINK)
    return {"to_interest": alone, "above_usual_link": shared - usual, "competition": competition}


def _centred(
    common: Vector, rows: Vector, cases: Vector, pairwise: Vector
) -> tuple[Vector, Vector]:
    """The cosines of `unit(cases - common)` with some rows and with one another.

    They are derived from `pairwise`, since computing those is half the cost of judging links.
    """
    along = cases @ common
    among = pairwise - along - along[:, None] + common @ common
    lengths = np.sqrt(among.diagonal().clip(1e-9))
    cosines = (rows @ cases.T - (rows @ common)[:, None]) / lengths
    return cosines, among / lengths / lengths[:, None]


def _to_interests(cosines: Vector, pairwise: Vector, strengths: Scores) -> Scores:
    """Each document's cosine with the nearest interest: a case averaged with its neighbours.

    The average keeps what the pages of a subject share, and loses what is particular to each. It
    takes the `cosines` of the documents with the cases, and those of the cases with each other.
    """
    weights = logistic((pairwise - SAME_SUBJECT) / SAME_SUBJECT_SOFTNESS) * strengths
    # Keep only the nearest neighbours, since many weak matches would outvote the few strong ones.
    weights[pairwise < np.sort(pairwise, axis=1)[:, -MAX_NEIGHBOURS:][:, :1]] = 0
    norms = np.sqrt(((weights @ pairwise) * weights).sum(axis=1)) + 1e-9
    nearness = cosines @ weights.T / norms
    return mean_of_largest(nearness - WEAK_INTEREST_PENALTY * np.log1p(1 / weights.sum(axis=1)), 1)
