from tests.support.engines import AGENTS, play
from tests.support.pages import BAKING, SOFTWARE
from tests.support.web import Reply


def test_search_history_and_sites_work_through_the_running_service(web, agent, product):
    agent.learner.learn([article.observation() for article in SOFTWARE + BAKING])
    hostile = ("https://x.example/", "Software \x1b[2J agents [bold]", "AI agents")
    play(web, duckduckgo=[*AGENTS, hostile], mwmbl=Reply(status=429))
    product.start("--no-proxy")

    done = product.run("search", "agents", "-holiday", "--threshold", "0")
    assert "you read “" in done.stdout and "[bold]" in done.stdout
    assert "\x1b" not in done.stdout and "trips.example" not in done.stdout
    assert "mwmbl: blocked" in done.stderr
    assert "2 left out by the query's operators" in done.stdout
    assert "whole query in quotes" in product.run("search", "git", "--force", status=2).stderr
    assert "--limit" in product.run("history", "-h").stdout
    with product.api() as api:
        from_api = api.get("/api/search?q=agents").json()
    assert product.json("search", "agents")["hidden"][0]["url"] == from_api["hidden"][0]["url"]

    assert BAKING[1].url in product.run("history", "gummy").stdout
    assert product.run("sites", "block", "ai.example").stdout == "Blocked ai.example.\n"
    assert product.json("sites") == {"ai.example": "block"}

    for arguments in (
        ["search", ""],
        ["search", "a", "--threshold", "2"],
        ["search", "a", "--treshold", "1"],
        ["history", "a", "--limit", "0"],
        ["sites", "ban", "a.example"],
        ["sites", "pin", "not a site"],
    ):
        assert product.run(*arguments, status=2).stdout == ""


def test_search_fails_when_no_engine_answers(product):
    assert "No engine gave an answer" in product.run("search", "agents", status=1).stderr


def test_search_says_when_no_engine_is_switched_on(product):
    product.configure({"search.engines": []})
    assert "search.engines" in product.run("search", "agents", status=2).stderr


def test_keenable_is_offered_and_asked_only_on_request(web, product):
    play(web, duckduckgo=Reply(status=202), keenable=AGENTS)
    assert "`--also keenable` asks Keenable, which logs" in product.run("search", "agents").stderr
    assert not web.asked_of("api.keenable.ai")
    assert AGENTS[0][0] in product.run("search", "agents", "--also", "keenable").stdout
    assert "no engine 'gogle'" in product.run("search", "a", "--also", "gogle", status=2).stderr
