"""How near documents are to the user's interests, where no query says which one is meant.

These functions take cosines, of the documents and then the cases with one another.
"""

import numpy as np

from agent.profile.judging.model import Signals
from agent.profile.judging.retrieval import Evidence
from agent.profile.similarity import Items, Scores, logistic, propagate_over
from agent.text.encoder import Vector

SAME_SUBJECT = 0.2  # At this cosine, two cases are as likely to share a subject as not.
SAME_SUBJECT_SOFTNESS = 0.1
MAX_NEIGHBOURS = 20
WEAK_INTEREST_PENALTY = 0.05  # The cosine that an interest loses as its weight falls by e.
SHORT_CASE_PENALTY = 0.04  # The same for its length, since short texts are often alike by chance.

LINK_NEIGHBOURS = 3
FEW_LINKS = 5  # What is usual on a page is smoothed with this many imaginary links.
USUAL_LINK, USUAL_SPREAD = 0.33, 0.1  # The mean and the deviation of their nearness.


def page_signals(cosines: Vector, _pages: Items, cases: Evidence) -> Signals:
    """The signals of the "pages" curve. A page's values do not depend on the other pages."""
    return {
        "to_interest": _to_interests(cosines, cases),
        "case_length": float(cases.items.lengths.mean()),
    }


def link_signals(cosines: Vector, links: Items, cases: Evidence) -> Signals:
    """The signals of the "links" curve. A link has few words, so the other links count too."""
    count = len(links)
    own = _without_common(cosines, count)
    shared = propagate_over(_to_interests(own, cases), own[:count, :count], LINK_NEIGHBOURS)
    above = shared - (shared.sum() + FEW_LINKS * USUAL_LINK) / (count + FEW_LINKS)
    spread = np.sqrt((above @ above + FEW_LINKS * USUAL_SPREAD**2) / (count + FEW_LINKS))
    return {
        "to_interest": _to_interests(cosines, cases),
        "above_usual_link": above / spread,
        "usual_length": float(links.lengths.mean()),
    }


def _without_common(cosines: Vector, links: int) -> Vector:
    """The cosines once what every link shares with the profile, such as a language, is removed."""
    to_page = cosines[:, :links].sum(axis=1) / (links + FEW_LINKS)
    page = to_page[:links].sum() / (links + FEW_LINKS)
    share = np.clip(to_page[links:].mean() / (page + 1e-9), 0, 1) ** 2
    centred: Vector = cosines - share * (to_page + to_page[:, None] - share * page)
    norms = np.sqrt(centred.diagonal().clip(1e-9))
    return centred / norms / norms[:, None]


def _to_interests(cosines: Vector, cases: Evidence) -> Scores:
    """Each document's cosine with the nearest interest: a case averaged with its neighbours.

    The average keeps what the pages of a subject share, and loses what is particular to each.
    """
    count = len(cases)
    pairwise = cosines[-count:, -count:]
    weights = logistic((pairwise - SAME_SUBJECT) / SAME_SUBJECT_SOFTNESS)
    weights *= cases.strengths
    # Keep only the nearest neighbours, since many weak matches would outvote the few strong ones.
    weights[pairwise < np.sort(pairwise, axis=1)[:, -MAX_NEIGHBOURS:][:, :1]] = 0
    norms = np.sqrt(np.vecdot(weights @ pairwise, weights)) + 1e-9
    totals = weights.sum(axis=1)
    merit = SHORT_CASE_PENALTY * (weights @ cases.items.lengths) / totals
    merit -= WEAK_INTEREST_PENALTY * np.log1p(1 / totals)
    nearness: Scores = (cosines[:-count, -count:] @ weights.T / norms + merit).max(axis=1)
    return nearness
