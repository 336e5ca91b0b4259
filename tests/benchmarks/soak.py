"""Browsing, searches, an import and feed polling all at once, and then nothing at all.

The tabs make the calls that the page script's frames make. There are 20,000 page views, or twice
the largest `--size` if that is fewer.
"""

import itertools
import ssl
import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from html import escape

import httpx
import psutil

from agent.page_scripts import HOST
from tests.benchmarks.harness import Row
from tests.support import pages
from tests.support.product import PATIENCE, eventually
from tests.support.web import Reply

MOST_VIEWS = 20_000
MOST_SECONDS = 30 * 60
GLANCING_TABS, READING_TABS = 2, 8
SITES, FEEDS = 300, 10
IDLE_SECONDS = 60
NAVIGATION = {"Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document", "Accept": "text/html"}


def run(bench):
    wanted = min(MOST_VIEWS, 2 * max(bench.sizes))
    with bench.product() as product:
        soak = Soak(bench, product, wanted)
        soak.go()
        done = soak.done
        besides = f"beside {done['searches']:,} searches and {done['polls']:,} feed polls"
        yield Row("Soak", done["views"], "views", None, besides, wanted, higher_is_better=True)
        causes = ", ".join(f"{count} × {cause}" for cause, count in soak.failures.items())
        yield Row("Soak: failed", soak.failures.total(), "requests", against=causes, floor=0)
        stored = {url for (url,) in product.sql("SELECT url FROM v_experiences")}
        of = f"of {done['read']:,} read and {done['imported']:,} imported"
        yield Row("Soak: lost", len(soak.expected - stored), "experiences", against=of, floor=0)
        for work, unit, series in (
            ("Soak: memory, last quarter", "MB", soak.megabytes),
            ("Soak: file handles, last quarter", "handles", soak.handles),
        ):
            quarter = len(series) // 4
            early, late = series[quarter : 2 * quarter], series[-quarter:]
            medians = statistics.median(late), statistics.median(early)
            yield Row(work, medians[0], unit, medians[1], "second quarter", floor=1.15, target=1.05)
        yield Row("Idle CPU of both processes", _idle_percent(soak.processes), "%", floor=1)


class Soak:
    def __init__(self, bench, product, wanted):
        self.done, self.failures, self.expected = Counter(), Counter(), set()
        self.megabytes, self.handles = [], []
        self._product, self._web, self._wanted = product, bench.web, wanted
        self._articles = list(bench.observations(wanted, seed=1))
        self._imported = list(bench.observations(wanted // 10, seed=2))
        self._numbers = itertools.count()
        self._counting = threading.Lock()
        self._over = threading.Event()
        self._play_the_web()
        service = psutil.Process(product.start().process.pid)
        self.processes = [service, *service.children()]
        for number in range(FEEDS):
            product.run("feeds", "add", f"https://feeds.example/{number}")

    def go(self):
        deadline = time.monotonic() + MOST_SECONDS
        with ThreadPoolExecutor(GLANCING_TABS + READING_TABS + 4) as pool:
            works = [pool.submit(self._repeat, work) for work in (self._search, self._poll)]
            works += [pool.submit(self._import), pool.submit(self._repeat, self._sample)]
            kinds = [False] * GLANCING_TABS + [True] * READING_TABS
            tabs = [pool.submit(self._browse, reads, deadline) for reads in kinds]
            try:
                for tab in tabs:
                    tab.result()
            finally:
                self._over.set()
            for work in works:
                work.result()

    def _play_the_web(self):
        def article(asked):
            said = self._articles[int(asked.url.rpartition("/")[2])]
            return pages.Article(asked.host, said.title, said.text).html

        def some(count):
            start = len(self._web.asked) % (self._wanted - count)
            return self._articles[start : start + count]

        def results(_):
            hits = [{"url": a.url, "title": a.title, "content": a.text[:200]} for a in some(20)]
            return Reply.json({"results": hits})

        def feed(_):
            self._count(self.done, "polls")
            items = "".join(
                f"<item><title>{escape(a.title)}</title><link>{a.url}</link></item>"
                for a in some(20)
            )
            return Reply(f'<rss version="2.0"><channel>{items}</channel></rss>', "application/xml")

        for number in range(SITES):
            self._web[f"https://read{number}.example/*"] = article
        self._web["https://engine.example/*"] = results
        self._web["https://feeds.example/*"] = feed
        engine = {"search.engines": ["searxng"], "engines.searxng.url": "https://engine.example"}
        self._product.configure(engine)

    def _browse(self, reads, deadline):
        trust = ssl.create_default_context(cafile=self._product.home.ca_cert)
        options = {"verify": trust, "timeout": PATIENCE, "trust_env": False}
        with httpx.Client(proxy=self._product.proxy_url, **options) as tab:
            while (number := next(self._numbers)) < self._wanted and time.monotonic() < deadline:
                # People read several pages of a site before they move on.
                origin = f"https://read{number // 10 % SITES}.example"
                self._attempt(self._view, tab, origin, number, reads)
                self._count(self.done, "views")

    def _view(self, tab, origin, number, reads):
        url = f"{origin}/{number}"

        def call(name, **message):
            message |= {"origin": origin, "url": url}
            headers = {"Origin": f"https://{HOST}"}
            answer = tab.post(f"https://{HOST}/call/{name}", json=message, headers=headers)
            return answer.raise_for_status().json()

        markup = tab.get(url, headers=NAVIGATION).raise_for_status().text
        call("open")
        call("report", view=str(number))
        linked = self._articles[number : number + 10]
        call("links", links=[{"url": each.url, "text": each.title} for each in linked])
        if reads:
            self.expected.add(url)
            self._count(self.done, "read")
            report = {"view": str(number), "depth": 1, "copied": True}
            answer = {"wants_text": False}
            for seconds in range(1, PATIENCE):
                time.sleep(1)
                html = markup if answer["wants_text"] else ""
                answer = call("report", **report, seconds=seconds, html=html)
                if answer["state"] == "learned":
                    return

    def _search(self):
        query = self._articles[self.done["searches"] % self._wanted].title
        with self._product.api() as api:
            found = api.get("/api/search", params={"q": query}).raise_for_status().json()
        if (status := found["engines"]["searxng"]["status"]) not in ("ok", "unrelated"):
            self._count(self.failures, f"engine {status}")
        self._count(self.done, "searches")

    def _poll(self):
        for source in self._product.json("feeds", "check")["sources"]:
            if source["status"] != "ok":
                self._count(self.failures, f"feed {source['status']}")
        self._over.wait(10)

    def _import(self):
        lines = [
            {"url": each.url, "title": each.title, "text": each.text} for each in self._imported
        ]
        self._product.read(lines)
        self.expected |= {each.url for each in self._imported}
        self.done["imported"] = len(lines)

    def _sample(self):
        self.megabytes.append(sum(each.memory_info().rss for each in self.processes) / 1e6)
        self.handles.append(sum(each.num_fds() for each in self.processes))

    def _repeat(self, work):
        while not self._over.wait(1):
            self._attempt(work)

    def _attempt(self, work, *arguments):
        try:
            work(*arguments)
        except httpx.HTTPStatusError as error:
            self._count(self.failures, f"{error.request.url.path} {error.response.status_code}")
        except httpx.HTTPError as error:
            self._count(self.failures, type(error).__name__)

    def _count(self, counter, name):
        with self._counting:
            counter[name] += 1


def _idle_percent(processes):
    def percent_over(seconds):
        before = sum(sum(each.cpu_times()[:2]) for each in processes)
        time.sleep(seconds)
        return 100 * (sum(sum(each.cpu_times()[:2]) for each in processes) - before) / seconds

    eventually(lambda: percent_over(5) < 20)  # What the soak left to study is not idling.
    return percent_over(IDLE_SECONDS)
