"""Views that are too short to learn from, on a stopped clock."""

import pytest

from agent.base import config
from tests.agent.features.browsing.test_routes import ARTICLE, FRONT, bridge  # noqa: F401


@pytest.fixture
def served(bridge):  # noqa: F811
    bridge.serve(ARTICLE.url, ARTICLE.html)
    return bridge


def test_a_view_is_watched_then_seen_then_learned_in_one_visit(served):
    answers = [served.read(ARTICLE.url, seconds) for seconds in (2, 2, 30)]
    assert [each["state"] for each in answers] == ["watching", "seen", "learned"]
    assert answers[1]["explanation"].startswith("Kept only as seen")
    with served.agent.store.reading() as db:
        assert db.exec_driver_sql("SELECT seconds, seen_only FROM visits").all() == [(34, 0)]


def test_a_page_in_view_needs_no_input_but_does_need_time(served):
    served.call("report", ARTICLE.url, view="a", in_view=True)
    served.now += 3
    assert served.call("report", ARTICLE.url, view="a")["state"] == "watching"
    assert served.call("report", ARTICLE.url, view="a", in_view=True)["state"] == "seen"


@pytest.mark.parametrize("sign", ["card_field", "noindex", "private", "signing_in"])
def test_a_seen_page_that_turns_out_private_is_deleted(served, sign):
    assert served.read(ARTICLE.url, 3)["state"] == "seen"
    assert served.read(ARTICLE.url, 1, **{sign: True})["state"] == "ignored"
    assert not served.seen


def test_switched_off_only_reading_is_kept(served):
    config.change(served.agent.home, {"privacy.keep_seen": False})
    assert (served.read(ARTICLE.url, 4)["state"], served.seen) == ("watching", {})
    assert served.read(ARTICLE.url, 30)["state"] == "learned"


def test_a_site_can_add_only_so_many_seen_pages(served):
    urls = [f"{FRONT}{number}" for number in range(150)]
    for url in urls:
        served.call("report", url, view="a")
        served.now += 2
        served.call("report", url, view="a", in_view=True, html=f"<p>Casino {url}")
    assert 120 <= len(served.seen) <= 130
