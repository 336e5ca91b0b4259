"""`profile`, `topic`, `explain`, `card` and `compare`, through the installed command."""

import pytest

from tests.support.pages import BAKING, SOFTWARE


@pytest.fixture
def running(agent, product):
    agent.learner.learn([each.observation(reason="bookmarked") for each in SOFTWARE + BAKING])
    return product.start("--no-proxy")


def test_an_empty_profile_without_the_service(product):
    empty = {"experiences": 0, "topics": [], "relationships": []}
    assert product.json("profile").items() >= empty.items()


def test_inspecting_editing_and_sharing(running, tmp_path):
    profile = running.json("profile")
    software, baking = profile["topics"]
    assert profile["experiences"] == 7
    assert (software["parent"], software["label"]) == (None, "Software agents")
    assert (len(software["hours"]), sum(software["hours"]), software["experiences"]) == (24, 4, 4)

    running.run("topic", "rename", baking["id"], "Bread\x1b[2J {0}")
    running.run("topic", "move", baking["id"], software["id"])
    running.run("topic", "pin", baking["id"])
    assert "  Bread [2J {0} (pinned)" in running.run("profile").stdout
    assert running.sql("SELECT parent_id FROM v_topics WHERE id = ?", baking["id"]) == [
        (software["id"],)
    ]
    assert running.run("topic", "show", baking["id"]).stdout.count("bookmarked") == 3
    assert "no topic 99" in running.run("topic", "split", 99, status=2).stderr
    assert "passes the threshold" in running.run("explain", "-", input=BAKING[0].text).stdout

    card = tmp_path / "card.json"
    running.run("card", "make", software["id"], "--recommend", BAKING[0].url, "-o", card)
    compared = running.run("compare", card).stdout
    assert "↔ your Bread" in compared
    assert f"{BAKING[0].title} (already read)" in compared
    card.write_bytes(b"\x89PNG\xff")
    assert "not a card" in running.run("card", "seed", card, status=1).stderr
