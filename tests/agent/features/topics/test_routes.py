import json

import pytest

from agent.features.topics import inspection
from profile_store import clicks
from tests.support.pages import BAKING, SOFTWARE, Article

MARKUP = "<script>alert(1)</script>"


@pytest.fixture
def here(agent):
    """The address of the topic on software agents, in a profile of two topics."""
    agent.learner.learn([each.observation(reason="copied some text") for each in SOFTWARE + BAKING])
    return f"/profile/{inspection.outline(agent)[0]['id']}"


@pytest.mark.parametrize("path", ["", "/unsorted", "/explain", "/cards", "/7"])
def test_every_page_opens_on_an_empty_profile(ui, path):
    assert ui.get(f"/profile{path}").status_code == 200


def test_a_topic_shows_why_its_pages_counted_and_how_to_forget_them(ui, here):
    page = ui.get(here).text
    assert page.count("copied some text") == len(SOFTWARE)
    assert "/data?url=https%3A%2F%2Fcomputing.example%2Fhow-software-agents-plan" in page


def test_the_ranks_of_clicks_are_shown(agent, ui, here):
    with agent.store.writing() as db:
        clicks.add(db, clicks.Click("a.example/", "a.example", 0, rank=2, plain_rank=9))
    page = ui.get("/profile").text
    assert "<dd>2.0</dd>" in page
    assert "<dd>9.0</dd>" in page


def test_text_from_pages_users_and_cards_stays_text(agent, ui, here):
    agent.learner.learn([Article("x.example", MARKUP, "Tyres.").observation(reason=MARKUP)])
    card = {"format": "personal-searcher-card", "version": 1, "name": MARKUP}
    card |= {"topics": [{"id": 1, "label": MARKUP}]}
    answers = [
        ui.post(f"{here}/rename", data={"label": MARKUP}),
        *(ui.get(f"/profile{path}") for path in ("", "/unsorted", "/cards")),
        ui.post("/profile/explain", data={"subject": MARKUP}),
        ui.post("/profile/cards", files={"card": json.dumps(card).encode("utf-8-sig")}),
    ]
    for answer in answers:
        assert "&lt;script&gt;" in answer.text
        assert MARKUP not in answer.text


@pytest.mark.parametrize(
    "path, form, cause",
    [
        ("{here}/merge", {"topic": "x"}, "by its number"),
        ("{here}/move", {"topic": "999"}, "no topic 999"),
        ("/profile/pages/move", {}, "at least one page"),
        ("/profile/pages/move", {"page": "9" * 30}, "no page 9999"),
        ("/profile/pages/" + "9" * 30 + "/more", {}, "no page 9999"),
        ("/profile/cards", {}, "file first"),
        ("/profile/cards/make", {}, "at least one topic"),
        ("/profile/explain", {"subject": " "}, "Give an address"),
    ],
)
def test_a_mistake_is_explained(ui, here, path, form, cause):
    referer = {"Referer": f"{ui.base_url}{here}"}
    assert cause in ui.post(path.format(here=here), data=form, headers=referer).text
