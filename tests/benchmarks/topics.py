"""The cost of keeping the hierarchy."""

import time
from contextlib import closing
from dataclasses import replace
from itertools import batched
from unittest import mock

from agent.core import topic_storage
from agent.core.agent import Agent
from agent.profile.topics.hierarchy import Hierarchy
from agent.text.description import Describer
from tests.benchmarks.harness import Row

ARTICLES = 60


def run(bench):
    yield _learning_one_article(bench)
    yield from _placing_titles(bench)


def _learning_one_article(bench):
    """The total over many articles, so that reviews and labels are counted too."""
    pages = max(bench.sizes)
    agents = [Agent(bench.home(size)) for size in (pages, 1000)]
    totals = [0.0, 0.0]
    for number, article in enumerate(bench.observations(ARTICLES + 1, seed=1)):
        for index, agent in enumerate(agents):
            start = time.perf_counter()
            agent.learner.learn([article])
            if number:  # The first loads the profile and the model.
                totals[index] += (time.perf_counter() - start) * 1000 / ARTICLES
    for agent in agents:
        agent.store.close()
    work = f"Learning one article, {pages:,} pages"
    return Row(work, totals[0], baseline=totals[1], against="with 1,000", floor=2)


def _placing_titles(bench):
    pages = max(bench.sizes)
    with closing((agent := Agent(bench.home())).store):
        for batch in batched(bench.observations(pages), 2000):
            agent.learner.record(replace(each, text="") for each in batch)
        spent = {"hierarchy": 0.0, "describe": 0.0}

        def timed(owner, name, account):
            def call(*arguments, function=getattr(owner, name)):  # noqa: B008
                start, labelling = time.process_time(), spent["describe"]
                result = function(*arguments)
                spent[account] += time.process_time() - start
                if account == "hierarchy":
                    spent["describe"] = labelling  # Embedding a label is the hierarchy's cost.
                return result

            return mock.patch.object(owner, name, call)

        with (
            timed(Hierarchy, "place", "hierarchy"),
            timed(topic_storage, "save", "hierarchy"),
            timed(Describer, "describe", "describe"),
        ):
            agent.learner.study()
        work = f"Placing and labelling {pages:,} titles"
        yield Row(work, spent["hierarchy"], "s", spent["describe"], "embedding them", floor=1)
        with agent.learner.reading() as profile:
            yield Row("Topics that they make", len(profile.hierarchy.topics), "topics", floor=90)
