"""The pages that are promoted on a site, from the visits to it."""

import time

from agent.base.observation import Observation
from profile_store import destinations
from profile_store.records import DAY

NOW = time.time()
SITE = "portal.example"


def visit(agent, path, days_ago, after=0, **details):
    details = {"seen_only": True, "interest": 0} | details
    agent.learner.record(
        Observation(f"https://{SITE}{path}", NOW - day * DAY + after, path, **details)
        for day in days_ago
    )


def offered(agent, but=""):
    with agent.store.reading() as db:
        return [page.title for page in destinations.on_site(db, SITE, NOW, most=5, but=but)]


def test_the_end_of_the_way_is_offered_and_not_the_menus_on_it(agent):
    for step, path in enumerate(["/", "/travel", "/travel/trains"]):
        visit(agent, path, [1, 2, 3], after=4 * step)
    visit(agent, "/once", [5])
    assert offered(agent) == ["/travel/trains"]
    assert offered(agent, but=f"{SITE}/travel/trains") == []


def test_a_page_that_was_read_while_another_was_opened_is_no_menu(agent):
    visit(agent, "/forecast", [1, 2, 3], seconds=60)
    visit(agent, "/radar", [1, 2], after=5)
    assert offered(agent) == ["/forecast", "/radar"]


def test_a_new_habit_overtakes_an_old_one(agent):
    visit(agent, "/old", [60, 61, 62, 63, 64])
    visit(agent, "/new", [1, 2, 3])
    assert offered(agent) == ["/new", "/old"]


def test_a_site_must_be_returned_to_and_a_page_must_stand_out_on_it(agent):
    visit(agent, "/twice", [1, 2])
    assert offered(agent) == []
    visit(agent, "/", [3])
    assert offered(agent) == ["/twice"]
    visit(agent, "/", range(4, 60))
    assert offered(agent) == []


def test_a_disliked_page_is_not_offered(agent):
    visit(agent, "/gossip", [1, 2, 3], seen_only=False, rating=-1)
    visit(agent, "/sport", [4, 5, 6], seen_only=False)
    assert offered(agent) == ["/sport"]
