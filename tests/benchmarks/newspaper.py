"""Opening an edition, judging items, mining habits beside a search, and the forecast."""

import asyncio
import statistics
import threading
import time
from itertools import batched, count

import numpy as np

from agent.core import habits
from agent.core.agent import Agent
from agent.features.newspaper import sources
from agent.features.reading import history
from agent.profile import routines
from agent.profile.relationships import discover
from agent.profile.routines import Forecast, Readings
from profile_store.records import DAY
from tests.benchmarks.harness import Row, interleaved
from tests.support.application import app_of
from tests.support.feeds import opml, rss
from tests.support.pages import Article
from tests.support.product import Product
from tests.support.reader import forecast_losses

FEEDS, ITEMS = 200, 10_000
QUERIES = ["river", "music history", "language", "war", "energy", "city government", "species"]


def run(bench):
    losses = np.mean([forecast_losses(seed, weeks=12) for seed in range(100, 110)], axis=0)
    yield Row("Forecast's loss on later weeks", losses[0], "bits", losses[1], "constant", floor=1)
    yield _mining_alone()
    urls = _publish(bench)
    for size in bench.sizes:
        home = bench.home(size)
        agent = Agent(home)
        sources.add_opml(agent.store, opml(urls))
        started = time.perf_counter()
        asyncio.run(_refresh(agent))
        each = (time.perf_counter() - started) * 1000 / ITEMS
        yield Row(f"Fetching and judging one of {ITEMS:,} items, {size:,} pages", each)
        yield _search_while_mining(Agent(home), size)
        with Product(home).start() as product:
            yield from _editions(product, size)


def _publish(bench):
    pages = batched(bench.observations(ITEMS, seed=1), ITEMS // FEEDS)
    urls = [f"https://feed{number}.example/rss" for number in range(FEEDS)]
    for number, (url, batch) in enumerate(zip(urls, pages, strict=True)):
        articles = (
            # The same title as a page of the profile would count as read.
            Article(f"news{number}.example", f"News of {page.title}", page.text[:400])
            for page in batch
        )
        bench.web[url] = rss(articles)
    return urls


async def _refresh(agent):
    await app_of(agent).newspaper.poller.refresh()
    await agent.aclose()


def _queries():
    """Never the same twice, since the description of a query is cached."""
    return (
        f"{QUERIES[number % len(QUERIES)]}{'!' * (number // len(QUERIES))}" for number in count()
    )


def _editions(product, size):
    queries = _queries()
    with product.api() as api:
        edition, search = interleaved(
            lambda: api.get("/").raise_for_status(),
            lambda: api.get(
                "/search", params={"q": next(queries), "in": "read"}
            ).raise_for_status(),
            rounds=35,
        )
    work = f"Edition of {FEEDS} feeds and {ITEMS:,} items, {size:,} pages"
    yield Row(f"{work}, UI", edition, baseline=search, against="history search", floor=1)
    edition, search = interleaved(
        lambda: product.run("suggest"), lambda: product.run("history", next(queries))
    )
    yield Row(f"{work}, CLI", edition, baseline=search, against="history search")


def _search_while_mining(agent, size):
    """Mining runs without a break here, which it never does in the product."""
    queries, times = _queries(), {False: [], True: []}

    def mine(stop):
        while not stop.is_set():
            habits.Habits(agent).current().prepare()

    for is_mining in [False, True] * 5:
        stop = threading.Event()
        miner = threading.Thread(target=mine if is_mining else threading.Event.wait, args=[stop])
        miner.start()
        times[is_mining] += interleaved(lambda: history.search(agent, next(queries)), rounds=14)
        stop.set()
        miner.join()
    agent.store.close()
    during, alone = statistics.median(times[True]), statistics.median(times[False])
    work = f"History search during constant mining, {size:,} pages"
    return Row(work, during, baseline=alone, against="with no mining")


def _mining_alone(readings=100_000, topics=2000):
    chance = np.random.default_rng(0)
    at = chance.integers(365 * DAY, size=readings)
    year = Readings(at, at, (topics * chance.random(readings) ** 3).astype(np.int64))
    lineages = {t: tuple(dict.fromkeys((t % 20, t % 200, t))) for t in range(topics)}

    def mine():
        discover(year, lineages)
        Forecast(routines.by_topic(year, lineages), range(20))

    return Row(f"Rules and forecast from {readings:,} readings", *interleaved(mine, rounds=3))
