"""Evolving queries against a fixed one, for simulated readers whose interests drift.

The index holds the labelled Wikispeedia articles: half from the start, and the rest as the days go
by. A reader follows one category's topic, and opens each result that they want. From the middle
day on, they also read and want the nearest other category, and want the first less and less.
"""

import asyncio
import gzip
import json
import random
import sqlite3
import time
from collections import Counter

from sklearn.feature_extraction.text import TfidfVectorizer

from agent.application import Application
from agent.base import config
from agent.base.observation import Observation
from agent.core.agent import Agent
from agent.features.newspaper import editions
from agent.text.description import Describer
from agent.text.terms import words
from profile_store import experiences
from profile_store.records import DAY
from tests.benchmarks.harness import Row
from tests.support.web import Reply

DAYS = 20
RESULTS = 10
PAGES_READ = 8  # Of each of three categories, before the first day.
SITES = 12


def run(bench):
    world = World(bench)
    # The constants were chosen on the even categories.
    held_out = range(1, len(world.categories), 2)
    evolving, fixed = (
        [world.follow(each, evolve) for each in held_out] for evolve in (True, False)
    )
    for work, days in (
        ("Wanted new pages", slice(DAYS)),
        ("The same, during the drift", slice(DAYS // 2, DAYS)),
    ):
        ours, theirs = (
            sum(sum(found[days]) for found in arm) / len(arm) for arm in (evolving, fixed)
        )
        yield Row(work, ours, "pages", theirs, "fixed query", 1, 2, higher_is_better=True)


class World:
    def __init__(self, bench):
        with gzip.open(bench.shared / "relevance" / "topics.jsonl.gz", "rt") as file:
            lines = list(map(json.loads, file))
        pages = [line for line in lines if line["type"] == "page"]
        urls = {page["id"]: f"https://site{n % SITES}.example/{n}" for n, page in enumerate(pages)}
        self.pages = {urls[page["id"]]: page for page in pages}
        groups = []
        for topic in (set(topic) for line in lines for topic in line.get("topics", ())):
            joined = topic.union(*(group for group in groups if group & topic))
            groups = [group for group in groups if not group & topic] + [joined]
        self.categories = sorted(sorted(urls[each] for each in group) for group in groups)
        texts = (" ".join(self.pages[url]["text"] for url in each) for each in self.categories)
        vectors = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(texts)
        self.nearest = (-(vectors @ vectors.T).toarray()).argsort()[:, 1:]

        chance = random.Random(0)
        self.index = sqlite3.connect(":memory:", check_same_thread=False)
        self.index.execute(
            "CREATE VIRTUAL TABLE pages"
            " USING fts5(title, text, url UNINDEXED, day UNINDEXED, tokenize = porter)"
        )
        rows = [
            (p["title"], p["text"], url, chance.randint(-DAYS, DAYS))
            for url, p in self.pages.items()
        ]
        self.index.executemany("INSERT INTO pages VALUES (?, ?, ?, ?)", rows)
        self.bench, self.day, self.asked = bench, 0, []
        self.describer = Describer(config.Profile(languages=("en",)))
        bench.web["https://index.example/*"] = self._search

    def _search(self, asked):
        self.asked.append(asked.query["q"])
        rows = self.index.execute(
            "SELECT url, title, snippet(pages, 1, '', '', '', 32) FROM pages"
            " WHERE pages MATCH ? AND day <= ? ORDER BY bm25(pages, 3) LIMIT ?",
            (" OR ".join(f'"{word}"' for word in words(asked.query["q"])), self.day, RESULTS),
        )
        return Reply.json({"results": [{"url": u, "title": t, "content": c} for u, t, c in rows]})

    def follow(self, category, evolve):
        """How many wanted pages the reader's editions hold on each day."""
        home, started = self.bench.home(), time.time() - DAYS * DAY
        config.change(
            home, {"search.engines": ["searxng"], "engines.searxng.url": "https://index.example"}
        )
        self.day, self.asked = 0, []
        agent = Agent(home, describer=self.describer, clock=lambda: started + self.day * DAY)
        found = asyncio.run(self._live(Application(agent), agent, category, evolve))
        assert len(self.asked) == DAYS
        return found

    async def _live(self, app, agent, category, evolve):
        chance = random.Random(category)
        first, later, *others = (
            chance.sample(self.categories[each], len(self.categories[each]))
            for each in (category, self.nearest[category][0], *self.nearest[category][-2:])
        )
        patience = {url: chance.uniform(DAYS / 2, 1.25 * DAYS) for url in first}

        def read(urls):
            agent.learner.learn(
                Observation(url, agent.now(), self.pages[url]["title"], self.pages[url]["text"])
                for url in urls
            )

        read(url for each in (first, *others) for url in each[:PAGES_READ])
        await app.newspaper.follow(_topic_of(agent, set(first[:PAGES_READ])), evolve=evolve)
        found = []
        for self.day in range(DAYS):
            wanted = {url for url in first if self.day < patience[url]}
            if self.day >= DAYS // 2:
                wanted |= set(later)
                read([later[self.day - DAYS // 2]])
            paper = await app.newspaper.suggest()
            opened = [i for s in paper["sections"] for i in s["items"] if i["url"] in wanted]
            for item in opened:
                editions.opened(agent, item["id"])
            read(item["url"] for item in opened)
            found.append(len(opened))
        await app.aclose()
        return found


def _topic_of(agent, urls):
    """The topic that best matches these pages."""
    with agent.store.reading() as db:
        lineages = agent.habits.outline(db).lineages
        pages = experiences.where(db, experiences.experiences.c.topic_id.is_not(None))
    sizes = Counter(topic for page in pages for topic in lineages[page.topic_id])
    held = Counter(topic for page in pages if page.url in urls for topic in lineages[page.topic_id])
    return max(held, key=lambda topic: held[topic] / (sizes[topic] + len(urls)))
