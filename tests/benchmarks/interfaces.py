"""Every other page, API call and command, beside one that does nothing with the profile.

A page is learned before each round, as it would be in use, so that no snapshot is up to date.
"""

import itertools
import statistics
import subprocess
import sys
import time

from tests.benchmarks.harness import Row
from tests.browser.browsing import links_to
from tests.support.engines import answer, play
from tests.support.pages import Article

ROUNDS = 3
RESULTS = 30


def run(bench):
    for size in bench.sizes:
        with bench.product(size) as product:
            use = Use(bench, product)
            yield from use.rows("without the service", size, use.commands_alone())
            with product.start("--no-proxy").api() as api:
                yield from use.rows("UI", size, use.pages(api))
                yield from use.rows("API", size, use.calls(api))
                yield from use.rows("CLI", size, use.commands())


class Use:
    """Each method gives some pieces of work by name, of which the first is the baseline."""

    def __init__(self, bench, product):
        self._bench, self._product = bench, product
        self._fresh = bench.observations(10_000, seed=4)
        self._card = bench.scratch / "card.json"
        product.configure({"search.engines": ["keenable"]})

    def rows(self, interface, size, works):
        times = {name: [] for name in works}
        for _ in range(ROUNDS + 1):
            self._prepare()
            for name, work in works.items():
                start = time.perf_counter()
                work()
                times[name].append((time.perf_counter() - start) * 1000)
        medians = {name: statistics.median(taken[1:]) for name, taken in times.items()}
        baseline = medians.pop(against := next(iter(works)))
        for name, median in medians.items():
            yield Row(f"{name}, {interface}, {size:,} pages", median, "ms", baseline, against)

    def pages(self, api):
        def opening(path, **names):
            return lambda: api.get(path, params=self._values(names)).raise_for_status()

        return {
            "the settings page": opening("/settings"),
            "The profile": opening("/profile"),
            "A topic": lambda: api.get(f"/profile/{self.topic}").raise_for_status(),
            "Pages in no topic": opening("/profile/unsorted"),
            "The badge's window": opening("/page", url="url"),
            "What `forget` would erase": opening("/data", site="site"),
            "A search of 30 results": opening("/search", q="query"),
            "A search of the history": opening("/search", q="title", **{"in": "read"}),
            "Scoring a text": lambda: api.post("/profile/explain", data={"subject": self.text}),
        }

    def calls(self, api):
        return {
            "a refused call": lambda: api.get("/api/search"),
            "A search of 30 results": lambda: api.get(
                "/api/search", params={"q": self.query}
            ).raise_for_status(),
        }

    def commands(self):
        run, scratch = self._product.run, self._bench.scratch
        return {
            "`--help`": lambda: run("--help"),
            "`search`": lambda: run("search", self.query),
            "`profile`": lambda: run("profile"),
            "`topic show`": lambda: run("topic", "show", self.topic),
            "`topic pin`": lambda: run("topic", "pin", self.topic),
            "`explain`": lambda: run("explain", self.text),
            "`card make`": lambda: self._card.write_text(run("card", "make", self.topic).stdout),
            "`compare`": lambda: run("compare", self._card),
            "`look-ahead`": lambda: run("look-ahead", self.front),
            "`export`": lambda: run("export", scratch / "export.jsonl"),
            "`forget` of one page": lambda: run("forget", "--url", self.url, "--yes"),
        }

    def commands_alone(self):
        run = self._product.run
        importing = [sys.executable, "-c", "import mitmproxy.tools.main"]
        return {
            "importing mitmproxy": lambda: subprocess.run(importing, check=True),
            "`search`": lambda: run("search", self.query),
            "`history`": lambda: run("history", self.title),
            "`profile`": lambda: run("profile"),
            "`run` until it is ready": lambda: self._product.start(),
            "`stop`": self._product.stop,
        }

    def _prepare(self):
        page, *found = itertools.islice(self._fresh, RESULTS + 1)
        self.url, self.site, self.title = page.url, page.url.split("/")[2], page.title
        self.text, self.query, self.read = found[0].text, found[0].title, "read"
        hits = [(each.url, each.title, f"{self.query}. {each.text[:200]}") for each in found]
        play(self._bench.web, keenable=answer("keenable", hits))
        self._product.read([{"url": page.url, "html": Article("", page.title, page.text).html}])
        self.front = f"{page.url}/links"
        self._bench.web[self.front] = links_to(found)
        for each in found:
            self._bench.web[each.url] = Article("", each.title, each.text).html
        largest = "SELECT id FROM v_topics ORDER BY experiences DESC LIMIT 1"
        [(self.topic,)] = self._product.sql(largest)

    def _values(self, names):
        return {parameter: getattr(self, name) for parameter, name in names.items()}
