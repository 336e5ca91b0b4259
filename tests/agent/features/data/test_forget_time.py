"""Forgetting a range of time: revisited pages, undated pages and wrong clocks."""

import json
import time
from dataclasses import replace

import pytest

from agent.base.observation import HISTORY, Observation
from agent.core import feedback, recall
from agent.core.agent import Agent
from agent.features.data import export, forget
from agent.features.data.restore import restore
from agent.profile import forgetting
from agent.profile.page_history import MOST_EARLIER_TEXTS
from agent.text.document import Document
from profile_store.records import DAY, HOUR
from tests.agent.features.data.test_forget import SECRETS, traces
from tests.support.pages import BAKING, SOFTWARE, TRAVEL
from tests.support.product import make_home

NOW = time.time()
PAGE = TRAVEL[0]
OLD = PAGE.observation(NOW - 3 * DAY, interest=0.5, reason="read for 30 s")
NEW = Observation(PAGE.url, NOW - 1200, SECRETS[0].title, SECRETS[0].text, interest=0.9)


def sql(agent, query):
    with agent.store.reading() as db:
        return db.exec_driver_sql(query).all()


def said(agent):
    with agent.store.reading() as db:
        document = recall.document_at(db, PAGE.url)
    return document.title, document.text


def exported(agent, folder, version=2):
    lines = [json.loads(line) for line in export.as_jsonl(agent.store)]
    if version == 1:
        lines[0]["version"] = 1
        for page in (line for line in lines if line.get("type") == "page"):
            del page["earlier_texts"], page["link_successes"]
            for visit in page["visits"]:
                del visit["text_digest"], visit["rating"], visit["gave_folder"]
    (file := folder / "profile.jsonl").write_text("".join(f"{json.dumps(x)}\n" for x in lines))
    return file


def forget_last_hour(agent):
    return forget.forget(agent, since=NOW - HOUR)


@pytest.fixture
def revisited(agent):
    agent.learner.learn([OLD])
    agent.learner.learn([NEW, *(page.observation(NOW - 600) for page in SECRETS[1:])])
    assert "zygomorphosis" in str(sql(agent, "SELECT label FROM topics")).lower()
    return agent


def test_a_revisited_page_is_as_it_was_before(revisited):
    answer = forget_last_hour(revisited)
    assert (answer["pages"], answer["visits"], traces(revisited)) == (2, 3, [])
    assert said(revisited) == (PAGE.title, PAGE.text)
    assert sql(revisited, "SELECT read_at, interest FROM experiences") == [(OLD.at, 0.5)]
    with revisited.learner.reading() as profile:
        assert len(profile.cases) == 1


def test_forgetting_the_earlier_visit_takes_the_earlier_text(revisited):
    forget.forget(revisited, until=NOW - DAY)
    assert said(revisited) == (NEW.title, NEW.text)
    assert PAGE.text[:40].encode() not in revisited.home.database.read_bytes()


def test_a_text_that_another_visit_saw_too_stays(agent):
    agent.learner.learn([OLD, replace(OLD, at=NOW - 60)])
    forget_last_hour(agent)
    assert said(agent) == (PAGE.title, PAGE.text)


def test_few_texts_are_kept_of_a_page_that_keeps_changing_but_the_oldest_is(agent):
    agent.learner.learn([OLD])
    for number in range(10):
        agent.learner.learn([replace(NEW, at=NEW.at + 100 * number, text=f"{NEW.text} {number}")])
    assert sql(agent, "SELECT count(*) FROM earlier_texts") == [(MOST_EARLIER_TEXTS,)]
    forget_last_hour(agent)
    assert (said(agent), traces(agent)) == ((PAGE.title, PAGE.text), [])


def test_a_rating_and_a_bookmarks_folder_go_with_their_time(agent):
    agent.learner.learn([OLD, replace(OLD, at=NOW - 600, folder=("Zygomorphosis",))])
    feedback.rate(agent, Document(PAGE.url, PAGE.title), -1)
    forget_last_hour(agent)
    assert sql(agent, "SELECT rating, folder FROM experiences") == [(0, "")]
    assert traces(agent) == []


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("is_emptied", [False, True])
def test_an_older_export_does_not_bring_the_new_text_back(revisited, tmp_path, version, is_emptied):
    file = exported(revisited, tmp_path, version)
    forget_last_hour(revisited)
    if is_emptied:
        with revisited.learner.rewriting() as db:
            db.exec_driver_sql("DELETE FROM experiences")
    restore(revisited, file, lambda *_: None)
    revisited.learner.study()
    assert traces(revisited) == []
    assert said(revisited) == (("", "") if is_emptied and version == 1 else (PAGE.title, PAGE.text))


def test_a_restored_profile_still_has_the_earlier_text(revisited, tmp_path, web, describer):
    other = Agent(make_home(tmp_path / "other", web), describer=describer)
    restore(other, exported(revisited, tmp_path), lambda *_: None)
    forget_last_hour(other)
    assert (said(other), traces(other)) == ((PAGE.title, PAGE.text), [])
    other.store.close()


def test_undated_pages_were_not_read_in_the_last_hour(agent):
    agent.learner.learn(page.observation(NOW, dated=False) for page in BAKING)
    answer = forget_last_hour(agent)
    assert (answer["pages"], answer["undated"]) == (0, len(BAKING))
    assert forget.forget(agent, until=NOW - DAY)["pages"] == 0
    assert forget.forget(agent, until=NOW + 1)["pages"] == len(BAKING)


def test_undated_pages_get_no_lift_for_being_read_just_now(agent):
    agent.learner.learn([BAKING[0].observation(NOW, dated=False), PAGE.observation(NOW)])
    restarted = Agent(agent.home, describer=agent.describer)
    for each in (agent, restarted):
        with each.learner.reading() as profile:
            undated, dated = sorted(forgetting.weights(profile.cases.read_at, NOW))
        assert dated - undated > 0.99 * forgetting.PRESENT_LIFT
    restarted.store.close()


def test_a_page_read_under_a_fast_clock_goes_with_the_last_hour(agent):
    agent.learner.learn([SECRETS[0].observation(NOW + 400 * DAY)])
    assert forget_last_hour(agent)["pages"] == 1
    assert traces(agent) == []
    assert agent.learner.learn([SOFTWARE[0].observation(source=HISTORY)]).learned == 1


@pytest.mark.parametrize(
    "scope", [{"everything": True}, {"site": PAGE.site}, {"url": PAGE.url}, {"since": NOW - DAY}]
)
def test_reading_teaches_again_after_forgetting_under_a_fast_clock(agent, scope):
    agent.learner.learn([PAGE.observation(NOW - 60)])
    agent.now = lambda: time.time() + 400 * DAY
    assert forget.forget(agent, **scope)["pages"] == 1
    agent.now = time.time
    assert agent.learner.learn([PAGE.observation(), BAKING[0].observation()]).learned == 2
