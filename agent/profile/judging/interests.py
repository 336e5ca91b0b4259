"""How near documents are to the user's interests, where no query says which one is meant."""

import numpy as np

from agent.profile.judging.model import Signals
from agent.profile.similarity import Scores, logistic, mean_of_largest, propagate_scores
from agent.text.encoder import Vector, unit

KINSHIP = 0.2  # Cases this alike are as likely to be on one subject as not.
KINSHIP_SOFTNESS = 0.1
MAX_KIN = 20
DOUBT = 0.05  # What an interest loses, as a cosine, for each factor of e that it has faded.
NEAREST_CASES = 0.25  # Their share in a page's nearness. Fitting it orders rated pages worse.

FEW_LINKS = 5  # Fewer than this say little about their page,
USUAL_LINK = 0.15  # and are compared with a link of this nearness instead.
CLOSE_LINK = 0.45  # Beside a link that is nearer than this, the others need to be nearer too.


def page_signals(pages: Vector, cases: Vector, strengths: Scores, lengths: Scores) -> Signals:
    """Signs that a page is of interest: none of them depends on the others."""
    cosines = pages @ cases.T
    nearness = (1 - NEAREST_CASES) * _to_interests(cosines, cases @ cases.T, strengths)
    nearness += NEAREST_CASES * mean_of_largest(cosines, 3)
    return {"nearness": nearness, "length": lengths}


def link_signals(links: Vector, cases: Vector, strengths: Scores) -> Signals:
    """Signs that a link is of interest. Its few words say little, so the other links have a say."""
    alike = cases @ cases.T
    alone = _to_interests(links @ cases.T, alike, strengths)
    # What the page has in common with the whole profile, such as its language, tells no link apart.
    page = links.sum(axis=0) / (len(links) + FEW_LINKS)
    overlap = np.clip(cases.mean(axis=0) @ page / (page @ page + 1e-9), 0, 1)
    common = overlap**2 * page
    own = unit(links - common)
    shared = propagate_scores(_to_interests(*_less(common, own, cases, alike), strengths), own)
    usual = (shared.sum() + FEW_LINKS * USUAL_LINK) / (len(links) + FEW_LINKS)
    competition = max(0, float(alone.max()) - CLOSE_LINK)
    return {"to_interest": alone, "above_usual_link": shared - usual, "competition": competition}


def _less(common: Vector, rows: Vector, cases: Vector, alike: Vector) -> tuple[Vector, Vector]:
    """The cosines of `unit(cases - common)` with some rows and with one another.

    They follow from `alike`, whose product is half the cost of judging links.
    """
    along = cases @ common
    among = alike - along - along[:, None] + common @ common
    lengths = np.sqrt(among.diagonal().clip(1e-9))
    cosines = (rows @ cases.T - (rows @ common)[:, None]) / lengths
    return cosines, among / lengths / lengths[:, None]


def _to_interests(cosines: Vector, alike: Vector, strengths: Scores) -> Scores:
    """Each document's cosine with the nearest interest: a case averaged with its kin.

    The average keeps what the pages of a subject share, and loses what is particular to each. It
    takes the `cosines` of the documents with the cases, and how `alike` the cases are.
    """
    weights = logistic((alike - KINSHIP) / KINSHIP_SOFTNESS) * strengths
    # Or the many cases that are not kin would outweigh the few that are.
    weights[alike < np.sort(alike, axis=1)[:, -MAX_KIN:][:, :1]] = 0
    norms = np.sqrt(((weights @ alike) * weights).sum(axis=1)) + 1e-9
    nearness = cosines @ weights.T / norms
    return mean_of_largest(nearness - DOUBT * np.log1p(1 / weights.sum(axis=1)), 1)
