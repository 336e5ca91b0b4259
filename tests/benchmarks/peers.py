"""Recommending through other people, against content alone and counting alone.

Half of a researcher's library is read, and the other half is wanted. They follow 30 cards, and
the measure is the mean average precision of what those offer, in the order of relevance.
`python -m tests.benchmarks.peers` fits `peers.BOOST` on readers whom the benchmark does not use.
"""

import tempfile
import time
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from agent.base import config
from agent.base.addresses import key_of
from agent.core.agent import Agent
from agent.core.scoring import judge
from agent.profile import peers
from agent.profile.card import CardTopic
from agent.profile.judging.relevance import Surface
from agent.profile.peers import Peer
from agent.text.description import Describer
from profile_store import experiences
from tests.benchmarks.harness import Bench, Row
from tests.benchmarks.libraries import COLLEAGUES, Libraries

EVERY = 24  # One person in this many is a reader, to keep the run to some minutes.
ARTICLES_PER_TOPIC = 12


def run(bench):
    world = World(bench)
    readers = world.readers(first=EVERY // 2)
    ours, content, counting = np.mean(
        [_precisions(world.evidence(each)) for each in readers], axis=0
    )
    for baseline, against in ((content, "content alone"), (counting, "counting alone")):
        yield Row(
            "Following 30 people", ours, "MAP", baseline, against, 1, 1.25, higher_is_better=True
        )


def fit(evidence):
    """The signals' weights, in the log-odds of the content's own relevance."""
    rows = [row for reader in evidence for row in reader]
    names = list(rows[0]["signals"])
    values = [[peers.log_odds(row["content"]), *row["signals"].values()] for row in rows]
    weights = [1 / sum(row["wanted"] for row in reader) for reader in evidence for _ in reader]
    model = LogisticRegression(alpha=0.01).fit(values, [row["wanted"] for row in rows], weights)
    content, *others = model.coef_[0]
    return {name: round(float(each / content), 1) for name, each in zip(names, others, strict=True)}


def _precisions(rows):
    wanted = [row["wanted"] for row in rows]
    # Equal counts are in a random order, since the measure would otherwise rank a tie last.
    luck = np.random.default_rng(0).random(len(rows)) / 2
    orders = [[row[name] for row in rows] for name in ("ours", "content", "count")]
    return [average_precision_score(wanted, each) for each in (*orders[:2], orders[2] + luck)]


class World:
    def __init__(self, bench):
        self.bench = bench
        self.libraries = Libraries(bench.shared / "libraries")
        self.describer = Describer(config.Profile(languages=("en",)))
        self.describe = cache(lambda document: self.describer.describe([document])[0])
        self.topics_of = cache(self._topics_of)

    def readers(self, first, colleagues=COLLEAGUES):
        return self.libraries.readers(range(first, len(self.libraries.cards), EVERY), colleagues)

    def evidence(self, reader):
        """For each page that the reader is offered, its relevance and what went into that."""
        agent, document = (
            Agent(self.bench.home(), describer=self.describer),
            self.libraries.document,
        )
        agent.learner.learn(document(each).observed(time.time()) for each in reader.read)
        recommenders = defaultdict(list)
        with agent.learner.reading() as profile, agent.store.reading() as db:
            for person in reader.follows:
                card = self.libraries.cards[person]
                read = experiences.by_key(db, (key_of(document(each).url) for each in card))
                known = [page.id for page in read.values()]
                peer = Peer.of(profile.hierarchy, *self.topics_of(person), len(card), known)
                for article in set(card) - set(reader.read):
                    recommenders[article].append(peer)
        documents = list(map(document, recommenders))
        described = list(map(self.describe, documents))
        content = judge(agent, documents, Surface.PAGES, described).judgements
        agent.store.close()
        return [
            {
                "wanted": article in reader.wanted,
                "ours": peers.relevance_with(judged.relevance, each.vector, people),
                "content": judged.relevance,
                "count": len(people),
                "signals": peers.signals(each.vector, people),
            }
            for (article, people), judged, each in zip(
                recommenders.items(), content, described, strict=True
            )
        ]

    def _topics_of(self, person):
        """A card's topics and their vectors. K-means stands in for learning everyone's profile."""
        articles = np.array(self.libraries.cards[person])
        vectors = [self.describe(self.libraries.document(each)).vector for each in articles]
        groups = KMeans(len(articles) // ARTICLES_PER_TOPIC, random_state=0).fit_predict(vectors)
        topics = {}
        for number, group in enumerate(set(groups), start=1):
            used = Counter(
                w for each in articles[groups == group] for w in self.libraries.words[each]
            )
            terms = [word for word, _ in used.most_common(12)]
            topics[number] = CardTopic(id=number, label=terms[0], terms=terms)
        return topics, {id: self.describe(topic.document).vector for id, topic in topics.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        world = World(Bench(Path(scratch), Path(scratch)))
        print(fit([world.evidence(reader) for reader in world.readers(first=0)]))
