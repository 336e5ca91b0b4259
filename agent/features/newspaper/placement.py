"""Which topic an item is about, and so under which heading it may stand."""

from collections import defaultdict
from collections.abc import Collection

from agent.profile.cases import spread
from agent.profile.judging.relevance import Judgement
from agent.profile.topics.tree import Tree
from agent.text.description import Description

CLEARLY_ABOUT = 0.5  # From this cosine, an item needs none of its topic's words.
NEAREST_TOPICS = 3
SAMPLE = 30  # Pages from which a topic's words are taken.
KEY_TERMS = 20
ENOUGH_WORDS = 0.75  # The weight of the shared terms, where the topic's first term has 1.


class Placement:
    """Use one for a run of items only, since it keeps each topic's words."""

    def __init__(self) -> None:
        self._key_terms: dict[int, dict[str, float]] = {}

    def topic_about(
        self, tree: Tree, item: Description, judged: Judgement, source_terms: Collection[str]
    ) -> int | None:
        """The most specific topic whose classifier accepts the item, and whose words it uses.

        A headline's vector is too vague alone: a C library is as near to PostgreSQL as its own
        manual is. The name of its source counts among an item's words.
        """
        cosines = {t: float(each.direction @ item.vector) for t, each in tree.classifiers.items()}
        nearest = sorted(cosines, key=cosines.__getitem__, reverse=True)[:NEAREST_TOPICS]
        supporting = [topic for topic, _ in judged.topics if topic in cosines]
        words = {*item.terms, *source_terms}
        for topic in (above for each in (*supporting, *nearest) for above in tree.lineage(each)):
            if cosines[topic] < tree.classifiers[topic].threshold:
                continue
            is_clear = item.understood and cosines[topic] >= CLEARLY_ABOUT
            shared = sum(
                weight for term, weight in self._terms_of(tree, topic).items() if term in words
            )
            if is_clear or shared >= ENOUGH_WORDS:
                return topic
        return None

    def _terms_of(self, tree: Tree, topic: int) -> dict[str, float]:
        if topic not in self._key_terms:
            weights: dict[str, float] = defaultdict(float)
            for terms in tree.cases.terms(spread(tree.members(topic), SAMPLE).tolist()):
                for term, weight in terms.items():
                    weights[term] += weight * tree.cases.idf(term)
            best = sorted(weights, key=weights.__getitem__, reverse=True)[:KEY_TERMS]
            self._key_terms[topic] = {term: weights[term] / weights[best[0]] for term in best}
        return self._key_terms[topic]
