import time

import pytest

from agent.features.browsing.reports import Links
from agent.features.browsing.served import Served
from agent.features.reading.related import related_reading
from agent.text.document import Document
from profile_store import experiences
from profile_store.records import DAY
from tests.support.application import app_of
from tests.support.pages import BAKING, BREAD, BREAD_NEWS, GERMAN_NEWS, SOFTWARE, TRAVEL

FRONT = "https://news.example/"


def serve(agent, url, markup):
    app_of(agent).browsing.views.served.add(Served(url, markup.encode(), "text/html"))


def test_marks_are_explained_and_stay_text(agent, ui):
    agent.learner.learn([article.mirrored.observation() for article in SOFTWARE])
    links = [{"url": a.url, "text": f"<i> {a.title}"} for a in [*SOFTWARE, *BAKING]]
    app_of(agent).browsing.marks.verdicts(Links(origin=FRONT[:-1], url=FRONT, links=links))
    shown = ui.get("/page", params={"url": FRONT}).text
    assert "Because you read" in shown
    assert "&lt;i&gt;" in shown
    assert "<i>" not in shown
    assert "sourdough" not in shown


@pytest.mark.parametrize(("wish", "rating"), [("more", 1), ("less", -1)])
def test_a_page_can_be_rated_without_reading_it(agent, ui, wish, rating):
    serve(agent, BAKING[0].url, BAKING[0].html)
    ui.post("/page/rate", data={"url": BAKING[0].url, "rating": wish}, follow_redirects=False)
    with agent.store.reading() as db:
        (page,) = experiences.by_id(db, [1]).values()
    assert (page.title, page.rating) == (BAKING[0].title, rating)


def test_a_private_page_cannot_be_rated(agent, ui):
    serve(agent, FRONT, BAKING[0].html + "<input type=password>")
    assert "More like this" not in ui.get("/page", params={"url": FRONT}).text
    form = {"url": FRONT, "rating": "more"}
    assert ui.post("/page/rate", data=form, headers={"Accept": "*/*"}).status_code == 422


@pytest.mark.parametrize("url", ["", "javascript:alert(1)", "https://"])
def test_the_window_needs_a_web_address(ui, url):
    assert ui.get("/page", params={"url": url}).status_code == 400


def test_related_reading_is_on_the_subject_and_never_the_page_itself(agent):
    agent.learner.learn([article.observation() for article in [*SOFTWARE, *BAKING]])
    page = BAKING[0]
    related = related_reading(agent, Document(page.url, page.title, page.text))
    assert related
    assert {each.url for each in related} <= {each.url for each in BAKING[1:]}


def test_related_reading_shares_more_than_a_language(agent):
    agent.learner.learn([article.observation() for article in BREAD])
    assert related_reading(agent, Document(title=BREAD_NEWS.title))
    assert not any(related_reading(agent, Document(title=each.title)) for each in GERMAN_NEWS)


@pytest.mark.parametrize("company", [BAKING, TRAVEL])
def test_of_two_like_pages_the_one_read_in_a_like_context_comes_first(agent, company):
    now, page = time.time(), SOFTWARE[0]
    for days, others in [(3, BAKING), (6, TRAVEL)]:
        twin = type(page)(f"with-{others[0].site}", page.title, page.text)
        agent.learner.learn([each.observation(now - days * DAY) for each in (twin, others[0])])
    agent.learner.learn([company[1].observation(now)])
    first, *_ = related_reading(agent, Document(FRONT, page.title, page.text))
    assert first.site == f"with-{company[0].site}"
