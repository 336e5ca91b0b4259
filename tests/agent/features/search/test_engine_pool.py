import asyncio
import itertools
import threading
import time

import pytest

from agent.base import config
from agent.core.agent import Agent
from agent.features.search import engine_pool
from agent.features.search.engine_pool import ask_engines
from agent.features.search.engines.registry import engine_named
from tests.support.application import app_of
from tests.support.engines import ADDRESSES, AGENTS, answer, play
from tests.support.web import Reply

DUCKDUCKGO = "html.duckduckgo.com"


@pytest.fixture(autouse=True)
def with_a_second_general_engine(agent):
    config.change(agent.home, {"search.engines": ["duckduckgo", "keenable", "mwmbl", "wikipedia"]})


@pytest.fixture
def ask(agent, run_async):
    """Each engine's answer, by its name."""

    def ask(text="agents", **options):
        _, answers = run_async(ask_engines(app_of(agent).search.engines, text, **options))
        return {each.engine.name: each for each in answers}

    return ask


@pytest.fixture
def wait(agent):
    """Stops the agent's clock, and moves it on by so many seconds."""
    now = [agent.now()]
    agent.now = lambda: now[0]
    return lambda seconds: now.append(now.pop() + seconds)


def test_engines_are_asked_at_the_same_time(web, ask):
    both = threading.Barrier(2, timeout=60)

    def meeting(name):
        return lambda asked: (both.wait(), answer(name, AGENTS))[1]

    play(web, duckduckgo=meeting("duckduckgo"), keenable=meeting("keenable"))
    statuses = {name: each.status for name, each in ask().items()}
    assert statuses == {
        "duckduckgo": "ok",
        "keenable": "ok",
        "mwmbl": "empty",
        "wikipedia": "empty",
    }


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Reply(b"\x00\xffgarbage"), "unrecognised"),
        (Reply(status=302, headers={"Location": ADDRESSES["duckduckgo"]}), "error"),
        (Reply(itertools.repeat(b"x" * 65536)), "error"),
        (Reply(status=202), "blocked"),
        (answer("duckduckgo", [("https://cars.example/", "Winter tyres", "")]), "unrelated"),
    ],
)
def test_a_bad_engine_costs_only_its_own_results(web, agent, run_async, reply, status):
    play(web, duckduckgo=reply, keenable=AGENTS)
    candidates, answers = run_async(ask_engines(app_of(agent).search.engines, "agents"))
    assert (answers[0].status, bool(answers[0].detail)) == (status, True)
    assert [each.hit.url for each in candidates] == [url for url, _, _ in AGENTS]


def test_an_engine_that_keeps_hanging_sits_out(web, agent, ask, wait):
    config.change(agent.home, {"search.timeout": 0.1, "search.engines": ["duckduckgo"]})
    released = threading.Event()
    play(web, duckduckgo=lambda asked: (released.wait(60), "")[1])
    answers = [ask()["duckduckgo"] for _ in range(engine_pool.TIMEOUTS_BEFORE_BACKOFF + 1)]
    released.set()
    assert {each.status for each in answers} == {"timeout"}
    assert ["resting" in each.detail for each in answers[-2:]] == [False, True]


def test_a_block_rests_the_engine_for_an_hour(web, ask, wait):
    play(web, duckduckgo=Reply(status=202))
    ask()
    play(web, duckduckgo=AGENTS)
    resting = ask("travel agents")["duckduckgo"]
    assert (resting.status, len(web.asked_of(DUCKDUCKGO))) == ("blocked", 1)
    assert "resting for 60 min" in resting.detail
    wait(3601)
    assert ask()["duckduckgo"].status == "ok"


def test_a_rest_ends_when_a_clock_that_was_far_ahead_is_put_right(web, ask, wait):
    play(web, duckduckgo=Reply(status=202))
    ask()
    play(web, duckduckgo=AGENTS)
    wait(-2 * engine_pool.MAX_BACKOFF)
    assert ask()["duckduckgo"].status == "ok"


def test_retry_after_sets_the_length_of_the_rest(web, ask, wait):
    play(web, wikipedia=Reply(status=429, headers={"Retry-After": "30"}))
    ask()
    play(web)
    assert ask()["wikipedia"].status == "blocked"
    wait(31)
    assert ask()["wikipedia"].status == "empty"


def test_a_rest_outlives_the_process(web, home, describer, run_async):
    play(web, duckduckgo=Reply(status=202))
    for _ in range(2):
        agent = Agent(home, describer=describer)
        assert (
            run_async(ask_engines(app_of(agent).search.engines, "agents"))[1][0].status == "blocked"
        )
        run_async(agent.aclose())
    assert len(web.asked_of(DUCKDUCKGO)) == 1


def test_a_check_tries_a_resting_engine_and_ends_its_rest(web, ask):
    play(web, duckduckgo=Reply(status=202))
    ask()
    play(web, duckduckgo=AGENTS)
    assert ask(afresh=True)["duckduckgo"].status == "ok"
    assert ask("travel agents")["duckduckgo"].status == "ok"


def test_answers_are_cached_for_a_while_and_failures_are_not(web, ask, wait):
    play(web, duckduckgo=AGENTS, keenable=Reply(status=500))
    ask(), ask()
    assert (len(web.asked_of(DUCKDUCKGO)), len(web.asked_of("api.keenable.ai"))) == (1, 2)
    wait(engine_pool.CACHE_SECONDS)
    ask()
    assert len(web.asked_of(DUCKDUCKGO)) == 2


def test_a_long_run_of_searches_is_paced(web, agent, ask, wait):
    config.change(agent.home, {"search.engines": ["mwmbl"], "search.timeout": 9})
    play(web, mwmbl=AGENTS)
    assert {ask(f"agents {n}")["mwmbl"].status for n in range(engine_pool.BURST)} == {"ok"}
    assert "at most once in 10 s" in ask()["mwmbl"].detail
    wait(11)
    assert ask()["mwmbl"].status == "ok"


def test_searches_in_the_background_are_spaced_out_from_the_first(web, agent, run_async):
    config.change(agent.home, {"search.engines": ["marginalia"]})
    times = []
    play(
        web, marginalia=lambda asked: (times.append(time.monotonic()), answer("marginalia", []))[1]
    )

    async def one_round():
        await asyncio.gather(
            *(
                ask_engines(app_of(agent).search.engines, f"topic {n}", background=True)
                for n in range(3)
            )
        )

    started = time.monotonic()
    run_async(one_round())
    interval = engine_named("marginalia").interval
    assert [at - started >= 0.99 * n * interval for n, at in enumerate(times)] == [True] * 3


def test_duckduckgo_is_sent_what_its_own_form_sends(web, ask):
    ask()
    [headers] = [each.headers for each in web.asked_of(DUCKDUCKGO)]
    assert (headers["Referer"], headers["Sec-Fetch-Mode"]) == (f"https://{DUCKDUCKGO}/", "navigate")
    assert headers["Accept-Language"] == "en"


def test_a_changed_address_takes_effect_at_once(web, agent, ask):
    play(web, duckduckgo=Reply(status=202))
    ask()
    web["https://mirror.example/html/"] = answer("duckduckgo", AGENTS)
    config.change(agent.home, {"engines.duckduckgo.url": "https://mirror.example"})
    assert ask()["duckduckgo"].status == "ok"
    assert web.asked_of("mirror.example")[0].headers["Host"] == "mirror.example"


@pytest.mark.parametrize("path", ["/searx", "/searx/", "/searx/search"])
def test_the_users_own_searxng_may_be_private_and_mounted_anywhere(web, agent, ask, path):
    web["/searx/search"] = answer("searxng", AGENTS)
    config.change(
        agent.home, {"search.engines": ["searxng"], "engines.searxng.url": web.url + path}
    )
    assert ask()["searxng"].status == "ok"
    # Through the upstream proxy, the request would have named the whole address.
    assert web.asked[0].url.startswith("/searx/search?")


def test_a_missing_key_or_address_is_named_and_nothing_is_sent(web, agent, ask):
    config.change(agent.home, {"search.engines": ["brave", "searxng"]})
    details = [each.detail for each in ask().values()]
    assert details == ["set engines.brave.key to use it", "set engines.searxng.url to use it"]
    assert not web.asked


def test_the_next_page_uses_the_engines_own_form_and_repeats_nothing(web, agent, run_async):
    form = '<form><input type=submit value=Next><input type=hidden name=vqd value="4-1"></form>'

    def pages(asked):
        if asked.query.get("vqd") == "4-1":
            return answer("duckduckgo", AGENTS[2:])
        return answer("duckduckgo", AGENTS[:4]).body + form

    play(web, duckduckgo=pages, mwmbl=AGENTS[:1])
    found = run_async(app_of(agent).search.search("agents", page=2))
    assert [result["url"] for result in found["results"]] == [url for url, _, _ in AGENTS[4:]]
    assert (len(web.asked_of(DUCKDUCKGO)), len(web.asked_of("api.mwmbl.org"))) == (2, 1)
