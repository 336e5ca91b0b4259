"""A search with 100,000 rules in a list, beside the same search with none."""

import random
import string
import time

from agent.core import sites
from agent.core.agent import Agent
from agent.core.rules import Page
from agent.features.sites import lists
from tests.benchmarks.harness import Row, interleaved
from tests.support.engines import play

RULES, EXPRESSIONS = 100_000, 1000


def run(bench):
    chance = random.Random(0)

    def word(letters=string.ascii_lowercase, length=10):
        return "".join(chance.choices(letters, k=length))

    found = [(p.url, p.title, f"river. {p.text[:200]}") for p in bench.observations(100, seed=4)]
    host = found[0][0].split("/")[2]
    # A tenth of the rules are paths on one host that is among the results, as on a blogging site.
    lines = [f"*://{host}/{word()}/*" for _ in range(RULES // 10)]
    lines += [rf"/{word()}\.(com|net)\//" for _ in range(EXPRESSIONS)]
    lines += [f"*://*.{word()}.example/*" for _ in range(RULES - len(lines))]
    (path := bench.scratch / "rules.txt").write_text("\n".join(lines))
    play(bench.web, duckduckgo=found[:20], mwmbl=found[20:])

    with (
        bench.product(100) as listed,
        bench.product(100) as plain,
        listed.start("--no-proxy").api() as ours,
        plain.start("--no-proxy").api() as theirs,
    ):
        start = time.perf_counter()
        assert listed.json("sites", "import", path)["rules"] == RULES
        yield Row(f"Importing {RULES:,} rules", 1000 * (time.perf_counter() - start))
        searches = (
            lambda api=api: api.get("/api/search?q=river").raise_for_status()
            for api in (ours, theirs)
        )
        with_rules, without = interleaved(*searches, rounds=41)
    work = f"A repeated search of 100 results, with {RULES:,} rules"
    yield Row(work, with_rules, "ms", without, "with none", floor=1.2, target=1.05)

    # Each of these defeats RE2's cache of states, on addresses of the same two letters.
    agent = Agent(bench.home())
    hostile = (f"/[ab]*a[ab]{{{chance.randint(200, 900)}}}{word()}/" for _ in range(EXPRESSIONS))
    lists.add(agent, "hostile.txt", "\n".join(hostile).encode())
    pages = [Page(f"https://a.example/{word('ab', 1900)}") for _ in range(100)]
    work = "Rules for 100 results, with a list that is made to be slow"
    yield Row(work, *interleaved(lambda: sites.rulings(agent.store, pages), rounds=3))
    start = time.thread_time()
    sites.rulings(agent.store, pages)
    yield Row("The same, in processor time", 1000 * (time.thread_time() - start), floor=250)
    agent.store.close()
