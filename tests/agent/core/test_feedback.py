import pytest

from agent.base.errors import Failure
from agent.core import feedback, recall
from agent.text.document import Document
from tests.support.pages import SOFTWARE

PAGE = SOFTWARE[0]


def test_rating_a_snippet_of_a_page_that_was_read_keeps_its_text(agent):
    agent.learner.learn([PAGE.observation(agent.now() - 999)])
    said = feedback.rate(agent, Document(PAGE.url, "A result", PAGE.text[:40]), 1)
    assert said == "You will see more like “A result”."
    with agent.store.reading() as db:
        kept = recall.document_at(db, PAGE.url)
        assert db.exec_driver_sql("SELECT rating FROM experiences").scalar_one() == 1
    assert (kept.title, kept.text) == (PAGE.title, PAGE.text)


def test_a_rating_that_teaches_nothing_says_why(agent):
    with pytest.raises(Failure, match="address"):
        feedback.rate(agent, Document("https://shop.example/login", "Sign in"), -1)
