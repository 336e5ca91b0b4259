"""The relationship manager (section 3.4): association rules between topics.

Three things are added to the paper's four steps. A rule must beat chance, or a topic that is read
all day would follow from every other. It must beat its ancestral rules by more than chance, since
some subtopic is nearly always a little above the mean. And only recent readings count, so a rule
that stops holding goes away.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, product

import numpy as np
from numpy.typing import NDArray

from agent.profile.routines import Readings, surprise
from profile_store.records import DAY

WINDOW = 30 * 60  # The usual length of a sitting in studies of browsing logs.
HORIZON = 120 * DAY  # Long enough to see a weekly habit often, and short enough to notice its end.
MIN_ODDS = 5  # Long sittings hold many topics, which alone can double or treble the odds.
MIN_SURPRISE = 6.0  # Chance gives this to about one pair of topics in 4,000.

Lineages = Mapping[int, Sequence[int]]
"""For each topic: its ancestors from the top down, then itself."""


@dataclass(frozen=True)
class Thresholds:
    """The paper's s_min and c_min, and the fewest transactions that can make a habit."""

    support: float = 0.01
    confidence: float = 0.5
    transactions: int = 5


@dataclass(frozen=True)
class Relationship:
    """Whoever reads `antecedent` also reads `consequent`; `afterwards` if mostly in that order."""

    antecedent: int
    consequent: int
    support: float
    confidence: float
    afterwards: bool


def discover(readings: Readings, lineages: Lineages) -> list[Relationship]:
    """The relationships that hold in the readings of the last months, the surest first."""
    recent = np.flatnonzero(readings.at >= readings.at.max(initial=0) - HORIZON)
    recent = recent[readings.at[recent].argsort()]  # Far quicker than sorting the pairs.
    visits = zip(readings.at[recent].tolist(), readings.topics[recent].tolist(), strict=True)
    runs = transactions(visits)
    rules = prune(mine(runs, lineages, Thresholds()), lineages)
    return [rule for rule in rules if _beats_ancestors(rule, rules, lineages, len(runs))]


def transactions(visits: Iterable[tuple[float, int]]) -> list[list[int]]:
    """Cut (time, topic) pairs into runs of topics, none of which lasts longer than the window."""
    runs: list[list[int]] = []
    closes = -np.inf
    for at, topic in sorted(visits):
        if at > closes:
            runs.append([])
            closes = at + WINDOW
        runs[-1].append(topic)
    return runs


def mine(
    runs: Sequence[Sequence[int]], lineages: Lineages, least: Thresholds
) -> list[Relationship]:
    """Steps 1 to 3: add ancestors, then keep the rules with enough support and confidence."""
    extended = [_with_ancestors(run, lineages) for run in runs]
    needed = max(least.transactions, least.support * len(runs))
    counts = Counter(chain.from_iterable(extended))
    frequent = sorted(topic for topic, count in counts.items() if count >= needed)
    places = _places(extended, frequent)
    held = (places > 0).astype(np.float32)
    together = held.T @ held

    rules = []
    for x, y in np.argwhere(together >= needed).tolist():
        if frequent[x] in lineages[frequent[y]] or frequent[y] in lineages[frequent[x]]:
            continue
        both, with_x, with_y = int(together[x, y]), int(together[x, x]), int(together[y, y])
        if both / with_x >= least.confidence and beats_chance(both, with_x, with_y, len(runs)):
            later = int(np.sum((places[:, x] > 0) & (places[:, y] > places[:, x])))
            support, confidence = both / len(runs), both / with_x
            rules.append(
                Relationship(frequent[x], frequent[y], support, confidence, 2 * later >= both)
            )
    return rules


def beats_chance(both: int, with_x: int, with_y: int, total: int) -> bool:
    """Whether Y is clearly more common in the transactions with X than in the others (a G-test)."""
    only_y, without_x = with_y - both, total - with_x
    if both * (without_x - only_y) <= MIN_ODDS * only_y * (with_x - both):
        return False
    chance = with_y / total
    return bool(
        surprise(both, with_x, chance) + surprise(only_y, without_x, chance) >= MIN_SURPRISE
    )


def prune(rules: Iterable[Relationship], lineages: Lineages) -> list[Relationship]:
    """Step 4: drop the rules that an ancestral rule covers.

    An ancestral rule never has less support, so only its confidence is compared.
    """
    by_pair = {(rule.antecedent, rule.consequent): rule for rule in rules}

    def is_covered(rule: Relationship) -> bool:
        pairs = product(lineages[rule.antecedent], lineages[rule.consequent])
        above = (by_pair[pair] for pair in pairs if pair in by_pair)
        return any(other is not rule and other.confidence >= rule.confidence for other in above)

    kept = [rule for rule in by_pair.values() if not is_covered(rule)]
    return sorted(kept, key=lambda rule: (-rule.confidence, -rule.support))


def _beats_ancestors(
    rule: Relationship, rules: Sequence[Relationship], lineages: Lineages, total: int
) -> bool:
    """Whether a rule is surer than each ancestral one by more than chance."""
    both = round(rule.support * total)
    return all(
        surprise(both, round(both / rule.confidence), other.confidence) >= MIN_SURPRISE
        for other in rules
        if other is not rule
        and other.antecedent in lineages[rule.antecedent]
        and other.consequent in lineages[rule.consequent]
    )


def _with_ancestors(run: Sequence[int], lineages: Lineages) -> list[int]:
    """The run's topics and their ancestors, each once, in the order first read."""
    return list(dict.fromkeys(chain.from_iterable(map(lineages.__getitem__, run))))


def _places(runs: Sequence[Sequence[int]], topics: Sequence[int]) -> NDArray[np.int32]:
    """A row for each run and a column for each topic: its place in the run from 1, or 0."""
    columns = {topic: column for column, topic in enumerate(topics)}
    places = np.zeros((len(runs), len(topics)), np.int32)
    for row, run in enumerate(runs):
        for place, topic in enumerate(run, start=1):
            if topic in columns:
                places[row, columns[topic]] = place
    return places
