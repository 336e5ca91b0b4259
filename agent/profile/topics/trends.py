"""How much each topic matters to the user, these weeks and over the seasons."""

from dataclasses import dataclass

import numpy as np

from agent.profile import forgetting
from agent.profile.topics.tree import Tree

CHANGE = 1.5  # One weight must be this many times the other to make a trend.


@dataclass(frozen=True)
class Weight:
    """Shares of all the user's reading, from 0 to 1."""

    short_term: float = 0
    long_term: float = 0
    is_pinned: bool = False  # Then it keeps its strength in ranking, however little it is read.

    @property
    def trend(self) -> str:
        if self.short_term > CHANGE * self.long_term:
            return "rising"
        is_fading = self.long_term > CHANGE * self.short_term and not self.is_pinned
        return "fading" if is_fading else "steady"


def weights(tree: Tree, now: float) -> dict[int, Weight]:
    """For each topic, of the pages in or below it.

    As in ranking, ages run from the latest reading, and an old one never counts for nothing.
    """
    cases = tree.cases
    interest = cases.interest * (cases.rating >= 0)
    holders, slots = np.unique(cases.topic_ids, return_inverse=True)
    latest = min(now, cases.read_at[interest > 0].max(initial=0))
    short_term = forgetting.short_term(cases.read_at, latest)
    long_term = np.maximum(forgetting.long_term(cases.read_at, latest), forgetting.REMAINDER)
    sums = [np.bincount(slots, interest * left) for left in (short_term, long_term)]
    short, long = [own / (own.sum() or 1) for own in sums]
    inside = {topic_id: np.isin(holders, tree.branch(topic_id)) for topic_id in tree.topics}
    pinned = {each for top in tree.topics.values() if top.pinned for each in tree.branch(top.id)}
    return {
        topic_id: Weight(float(short[held].sum()), float(long[held].sum()), topic_id in pinned)
        for topic_id, held in inside.items()
    }
