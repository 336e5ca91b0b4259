"""Chooses the results that are worth embedding, and gathers all that is known of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from agent.base.addresses import site_of
from agent.features.search.merging import FIRST_PAGE, Candidate
from agent.features.search.ranking import quality
from agent.features.search.ranking.meaning import Comparison, Meaning
from agent.profile.judging.model import Model, Signals, fitted
from agent.profile.judging.retrieval import Evidence
from agent.profile.similarity import Items, Scores
from agent.text.description import Describer, hashed
from agent.text.document import Document

# The rest could not reach the top of the page, and embedding is most of a search's time.
MOST_GENERAL, MOST_OTHERS = 400, 20

type Retrieve = Callable[[Items], tuple[Evidence, Items] | None]
"""From results to the cases that match them, and the pages that the user has rejected."""


@dataclass(frozen=True)
class Shortlist:
    indexes: list[int]  # in the merged list
    candidates: Sequence[Candidate]
    query: str
    signals: Signals  # of quality
    phrase_share: float
    by_spelling: bool
    comparison: Comparison | None  # None where the profile is empty or left out.

    def meaning(self, model: Model) -> Meaning | None:
        if self.comparison and self.comparison.evidence:
            return self.comparison.meaning(model, self.phrase_share)
        return None


def shortlist(
    candidates: Sequence[Candidate],
    query: str,
    describer: Describer,
    retrieve: Retrieve,
    lifts: Scores | float = 0,
    full_texts: Mapping[str, Document] = {},
) -> Shortlist:
    """`lifts` are added to the results' log odds in the choice, which is by their words alone."""
    by_words = quality.word_signals(candidates, query, describer.languages[0])
    indexes = _best(candidates, fitted(by_spelling=False)["first_pass"].log_odds(by_words) + lifts)
    chosen = [candidates[index] for index in indexes]
    documents = [full_texts.get(each.key) or each.hit.opening for each in chosen]
    asked, *described = describer.describe([Document(title=query), *documents], hurry=True)
    items = Items.of(described, (site_of(each.hit.url) for each in chosen))
    cases = retrieve(items)
    if items.by_spelling:  # To the English model all foreign texts are alike.
        items, asked = items.without_model(), replace(asked, vector=hashed(asked.terms))
        if cases:
            cases = (
                replace(cases[0], items=cases[0].items.without_model()),
                cases[1].without_model(),
            )

    weights = quality.reference_weights(chosen)
    comparison = cases and Comparison(items, asked, *cases, weights)
    to_reading = comparison.likeness.max(axis=1, initial=0) if comparison else np.zeros(len(chosen))
    signals = {name: values[indexes] for name, values in by_words.items()}
    return Shortlist(
        indexes,
        chosen,
        query,
        {**signals, **quality.vector_signals(items.vectors, asked.vector, weights, to_reading)},
        quality.phrase_share(chosen[: np.count_nonzero(weights)], query),
        items.by_spelling,
        comparison,
    )


def _best(candidates: Sequence[Candidate], promise: Scores) -> list[int]:
    """The general engines' results and the most promising of the others, in their merged order."""
    general = sum(each.is_general for each in candidates)
    room = MOST_OTHERS + (0 if general else FIRST_PAGE)
    others = general + np.argsort(-promise[general:], kind="stable")[:room]
    return [*range(min(general, MOST_GENERAL)), *sorted(others.tolist())]
