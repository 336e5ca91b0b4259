"""The cost of judging, as the profile grows."""

import itertools
from contextlib import closing

from agent.core.agent import Agent
from agent.core.scoring import judge
from agent.features.search.engines.contract import Hit
from agent.features.search.merging import of_one_engine
from agent.features.search.scoring import judge_results
from agent.profile.judging.relevance import Surface
from agent.text.document import Document
from tests.benchmarks.harness import Row, interleaved

SMALL = 100


def run(bench):
    with closing((small := Agent(bench.home(SMALL))).store):
        for size in (size for size in bench.sizes if size > SMALL):
            with closing((large := Agent(bench.home(size))).store):
                yield from compare_judging(bench, large, small, size)


def rank_results(agent, documents):
    hits = (Hit(each.url, each.title, each.text) for each in documents)
    judge_results(agent, "history", of_one_engine(hits))


def judge_links(agent, documents):
    judge(agent, documents, Surface.LINKS)


def compare_judging(bench, large, small, size):
    seeds = itertools.count(size)  # Or the small profile would have these results cached.

    def unseen():
        seen = bench.observations(100, next(seeds))
        return [Document(each.url, each.title, each.text[:200]) for each in seen]

    def timed(ranker, documents):
        works = [lambda agent=agent: ranker(agent, documents()) for agent in (large, small)]
        ours, baseline = interleaved(*works)
        return {"ours": ours, "baseline": baseline, "against": f"{SMALL} pages"}

    again = unseen()
    pages = f"{size:,} pages"
    yield Row(f"Ranking 100 results, {pages}", **timed(rank_results, unseen), floor=1.5, target=1.1)
    yield Row(f"The same results again, {pages}", **timed(rank_results, lambda: again))
    yield Row(f"Judging 100 links, {pages}", **timed(judge_links, unseen))
