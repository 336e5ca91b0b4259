"""Views, marks and result pages, as the proxy and the frames speak of them, on a stopped clock."""

from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from agent.base import config
from agent.core import sites
from agent.features.browsing import served
from agent.features.browsing.reports import Report
from agent.features.importing.entries import HistoryEntry
from agent.web.app import create_app
from profile_store import experiences, feedback, texts
from tests.agent.features.browsing.test_private_windows import CHROMIUM, FIREFOX, firefox_profile
from tests.support import histories
from tests.support.application import app_of
from tests.support.pages import BAKING, SOFTWARE, TRAVEL
from tests.support.product import PATIENCE, eventually

ARTICLE = SOFTWARE[0]
FRONT = "https://news.example/"
BING = "https://www.bing.com/search?q=agents"


class Bridge:
    def __init__(self, agent):
        self.agent = agent
        self.totals = Counter()
        self.now = agent.now()
        agent.now = lambda: self.now
        headers = {"Authorization": f"Bearer {agent.home.token}"}
        self.client = TestClient(create_app(app_of(agent)), "http://127.0.0.1", headers=headers)

    def serve(self, url, body, **headers):
        headers = {"Content-Type": "text/html", "X-Script": "1"} | {
            name.replace("_", "-"): value for name, value in headers.items()
        }
        headers |= {"X-Url": url, "X-At": str(self.now)}
        response = self.client.post("/bridge/document", content=body, headers=headers)
        assert response.status_code == 204

    def call(self, name, url, status=200, **message):
        message = {"url": url, "origin": "/".join(url.split("/")[:3])} | message
        response = self.client.post(f"/bridge/{name}", json=message)
        assert response.status_code == status, response.text
        return response.json()

    def read(self, url, seconds, view="a", **signs):
        self.call("report", url, view=view)
        self.now += seconds
        self.totals[url, view] += seconds
        return self.call("report", url, view=view, seconds=self.totals[url, view], **signs)

    def marked(self, url, articles):
        links = [{"url": each.url, "text": each.title} for each in articles]
        strengths = self.call("links", url, links=links)["strengths"]
        return {each for each, strength in zip(articles, strengths, strict=True) if strength}

    def rank(self, articles, url=BING):
        results = [{"url": a.url, "title": a.title, "snippet": a.text[:160]} for a in articles]
        return self.call("results", url, query="agents", results=results)

    def stored(self, seen_only):
        with self.agent.store.reading() as db:
            pages = experiences.by_id(db, range(1000)).values()
        return {each.url: each for each in pages if each.seen_only == seen_only}

    @property
    def learned(self):
        return self.stored(seen_only=False)

    @property
    def seen(self):
        return self.stored(seen_only=True)

    def text_of(self, url):
        id = self.learned[url].id
        with self.agent.store.reading() as db:
            return texts.by_id(db, [id])[id].text


@pytest.fixture
def bridge(agent, monkeypatch):
    monkeypatch.setattr("agent.features.browsing.routes.VERDICT_SECONDS", PATIENCE)
    return Bridge(agent)


@pytest.fixture
def reader(bridge):
    bridge.agent.learner.learn([article.mirrored.observation() for article in SOFTWARE])
    return bridge


def test_a_view_is_learned_while_it_lasts_and_its_interest_grows(bridge):
    bridge.serve(ARTICLE.url, ARTICLE.html)
    assert bridge.read(ARTICLE.url, 2, depth=1, copied=True)["state"] == "watching"
    assert bridge.read(ARTICLE.url, 4)["state"] == "learned"
    first = bridge.learned[ARTICLE.url]
    assert first.reason == "read for 6 s, scrolled, copied"
    bridge.read(ARTICLE.url, 60)
    assert bridge.learned[ARTICLE.url].interest > first.interest
    with bridge.agent.store.reading() as db:
        assert [visit.seconds for visit in experiences.visits_to(db, [first.id])] == [66]


def test_glances_do_not_add_up(bridge):
    bridge.serve(ARTICLE.url, ARTICLE.html)
    for view in "abcdefgh":
        bridge.read(ARTICLE.url, 3, view, depth=1)
    assert not bridge.learned


def test_a_charset_named_only_in_the_page_is_obeyed(bridge):
    bridge.serve(FRONT, "<meta charset=gbk><title>天气</title><p>天气".encode("gbk"))
    bridge.read(FRONT, 20)
    assert bridge.text_of(FRONT) == "天气"


def test_addresses_that_differ_in_a_bare_query_are_two_pages(bridge):
    for number, article in [(11, SOFTWARE[0]), (12, BAKING[0])]:
        bridge.serve(f"{FRONT}item.cgi?{number}", article.html)
        bridge.read(f"{FRONT}item.cgi?{number}", 20)
    assert [each.title for each in bridge.learned.values()] == [SOFTWARE[0].title, BAKING[0].title]


@pytest.mark.parametrize(
    ("extra", "signs"),
    [
        ("<input type=password>", {}),
        ("<input autocomplete=cc-number>", {}),
        ("<meta name=robots content=noindex>", {}),
        ("", {"private": True}),
        ("", {"card_field": True}),
    ],
)
def test_private_pages_are_not_learned(bridge, extra, signs):
    bridge.serve(ARTICLE.url, ARTICLE.html + extra)
    answer = bridge.read(ARTICLE.url, 60, html=ARTICLE.html, **signs)
    assert (answer["state"], answer["wants_text"], bridge.learned) == ("ignored", False, {})


@pytest.mark.parametrize("url", [f"{FRONT}checkout", "https://mail.example/1", BING])
def test_excluded_addresses_and_result_pages_are_not_learned(bridge, url):
    bridge.serve(url, ARTICLE.html)
    assert bridge.read(url, 60, html=ARTICLE.html)["state"] == "ignored"
    assert not bridge.learned


def test_time_spent_while_paused_never_counts(bridge):
    bridge.serve(ARTICLE.url, ARTICLE.html)
    bridge.agent.home.pause()
    assert "paused" in bridge.read(ARTICLE.url, 60)["explanation"]
    bridge.agent.home.resume()
    assert bridge.read(ARTICLE.url, 2)["state"] == "watching"


@pytest.mark.parametrize("first", [ARTICLE.text * 2, BAKING[0].text])
def test_a_route_that_arrives_late_replaces_what_was_shown_before_it(bridge, first):
    bridge.read(FRONT, 60, html=f"<title>Before</title><p>{first}")
    bridge.read(FRONT, 1, html=f"<title>After</title><p>{BAKING[0].text}")
    assert (bridge.learned[FRONT].title, bridge.text_of(FRONT)) == ("After", BAKING[0].text)


def test_the_rendered_page_is_wanted_only_when_the_served_one_is_thin(bridge):
    bridge.serve(ARTICLE.url, ARTICLE.html.replace("</h1>", f"</h1><p>{BAKING[0].text * 3}</p>"))
    assert not bridge.read(ARTICLE.url, 3)["wants_text"]
    bridge.serve(FRONT, "<div id=app>Loading</div>")
    assert bridge.read(FRONT, 3)["wants_text"]
    bridge.read(FRONT, 10, html=ARTICLE.html)
    assert "commit to plans" in bridge.text_of(FRONT)


def test_a_page_that_is_slow_to_parse_holds_up_no_report(bridge, monkeypatch):
    monkeypatch.setattr("agent.features.browsing.routes.VERDICT_SECONDS", 0.01)
    submit, stuck = bridge.agent.worker.submit, Future()
    monkeypatch.setattr(
        bridge.agent.worker,
        "submit",
        lambda url, *job: stuck if url == FRONT else submit(url, *job),
    )
    for url in (FRONT, ARTICLE.url):
        bridge.serve(url, ARTICLE.html)
        bridge.read(url, 60)
    assert list(eventually(lambda: bridge.learned)) == [ARTICLE.url]
    assert bridge.read(FRONT, 1)["state"] == "watching"


def test_reports_from_many_threads_make_one_view_whose_time_counts_once(bridge):
    views, origin = app_of(bridge.agent).browsing.views, FRONT.rstrip("/")
    bridge.call("report", FRONT, view="a")
    bridge.now += 100
    reports = [Report(origin=origin, url=FRONT, view="a", seconds=n / 10) for n in range(501)]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda report: (views.report(report, ""), views.latest(FRONT)), reports))
    assert views.latest(FRONT).seconds == pytest.approx(50)


def test_links_followed_on_a_page_that_may_be_private_teach_nothing_before_its_verdict(reader):
    chosen = reader.marked(FRONT, [*SOFTWARE, *TRAVEL]).pop()
    reader.call("report", FRONT, view="a", restricted=True)
    reader.call("followed", FRONT, link=chosen.url)
    assert successes(reader) == 0


def test_old_documents_make_room_for_new_ones(bridge):
    for number in range(5):
        bridge.serve(f"{FRONT}{number}", b" " * (served.MOST_BYTES // 3))
    kept = app_of(bridge.agent).browsing.views.served
    assert [bool(kept.get(f"{FRONT}{n}")) for n in range(5)] == [False, False, True, True, True]


@pytest.mark.parametrize(("seconds", "is_learned"), [(8, False), (60, True), (3600, False)])
def test_without_a_script_the_time_until_the_next_page_stands_in(bridge, seconds, is_learned):
    bridge.serve(ARTICLE.url, ARTICLE.html, X_Script="0")
    bridge.serve(TRAVEL[0].url, TRAVEL[0].html, X_Script="0", X_Prefetch="1")
    bridge.now += seconds
    bridge.serve(FRONT, "<p>Next")
    assert list(eventually(lambda: bridge.learned or bridge.seen)) == [ARTICLE.url]
    assert bool(bridge.learned) == is_learned


def test_an_unscripted_page_in_the_background_is_not_being_read(bridge):
    bridge.serve(ARTICLE.url, ARTICLE.html, X_Script="0")
    bridge.now += 1
    bridge.read(FRONT, 60)
    bridge.serve(FRONT, "<p>Next")
    assert not bridge.learned


def test_a_damaged_pdf_costs_nothing(bridge):
    bridge.serve(f"{FRONT}a.pdf", b"%PDF-1.4 oops", X_Script="0", Content_Type="application/pdf")
    bridge.now += 300
    bridge.serve(FRONT, "<p>Next")
    assert not bridge.learned


@pytest.mark.parametrize(
    "message",
    [
        {"origin": "https://other.example"},
        {"origin": "https://computing"},
        {"origin": "null"},
        {"seconds": -1},
        {"seconds": "Infinity"},
        {"depth": 7},
        {"view": "x" * 100},
    ],
)
def test_reports_on_other_origins_or_out_of_range_are_refused(bridge, message):
    assert "refused" in bridge.call("report", ARTICLE.url, 400, **{"view": "a"} | message)["error"]


def test_a_site_cannot_claim_more_time_than_has_passed(bridge):
    forged = {"view": "a", "seconds": 1e6, "printed": True, "html": ARTICLE.html}
    for number in range(40):
        bridge.call("report", f"{FRONT}{number}", view="a")
    bridge.call("report", f"{FRONT}at-once", **forged)
    assert not bridge.learned
    bridge.now += 30
    for number in range(40):
        bridge.call("report", f"{FRONT}{number}", **forged)
    assert 1 <= len(bridge.learned) <= 4


@pytest.mark.parametrize("url", ["https://news.example/{}", "https://host{}.casino.co.uk/"])
def test_a_patient_forger_runs_out_of_pages(bridge, url):
    for number in range(60):
        bridge.read(url.format(number), 5, printed=True, html=f"<p>Casino number {number}")
    assert 40 <= len(bridge.learned) <= 41


def test_links_like_what_was_read_are_marked(reader):
    marked = reader.marked(FRONT, [*SOFTWARE, *TRAVEL, *BAKING])
    assert marked
    assert marked <= set(SOFTWARE)


def test_links_to_known_pages_get_no_mark_and_those_that_were_read_are_named(reader):
    read, seen, disliked, new = SOFTWARE[0].mirrored, *SOFTWARE[1:4]
    reader.agent.learner.learn([seen.observation(seen_only=True), disliked.observation(rating=-1)])
    links = [{"url": f"{a.url}?utm_source=x", "text": a.title} for a in (read, seen, disliked, new)]
    answer = reader.call("links", FRONT, links=links)
    assert answer["read"] == [True, False, False, False]
    assert answer["strengths"][:3] == [0, 0, 0]
    config.change(reader.agent.home, {"pages.marks": False})
    assert not any(reader.call("links", FRONT, links=links)["read"])


def test_a_label_gets_no_mark_however_like_the_profile_it_is(reader):
    link = {"url": f"{FRONT}agents", "text": "Agents"}
    assert reader.call("links", FRONT, links=[link])["strengths"] == [0]
    link["url"] = f"{FRONT}wiki/Agent"
    assert reader.call("links", FRONT, links=[link])["strengths"] != [0]


def test_a_page_opened_in_a_pause_says_when_that_ends_and_is_never_learned(bridge):
    bridge.agent.home.pause(datetime(2099, 3, 4, 15, 30).astimezone().timestamp())
    answer = bridge.call("report", ARTICLE.url, view="a", paused=True)
    assert answer["state"] == "paused"
    assert answer["explanation"].endswith("paused until 15:30 on 4 Mar 2099.")
    bridge.agent.home.resume()
    assert "Reload" in bridge.read(ARTICLE.url, 60, html=ARTICLE.html)["explanation"]
    assert not bridge.learned


def test_an_empty_profile_marks_nothing(bridge):
    assert not bridge.marked(FRONT, SOFTWARE)
    assert not bridge.marked(FRONT, [])


def test_marks_obey_site_rules_and_settings(reader):
    blocked = reader.marked(FRONT, [*SOFTWARE, *TRAVEL]).pop()
    sites.set_rule(reader.agent.store, "block", [blocked.site])
    assert blocked not in reader.marked(FRONT, [*SOFTWARE, *TRAVEL])
    assert not reader.marked(f"{FRONT}login", [*SOFTWARE, *TRAVEL])
    assert not reader.marked(BING, [*SOFTWARE, *TRAVEL])
    config.change(reader.agent.home, {"pages.marks": False})
    assert not reader.marked(FRONT, [*SOFTWARE, *TRAVEL])


def successes(bridge):
    return sum(each.successes for each in bridge.learned.values())


def test_following_a_mark_is_a_success_for_the_cases_behind_it(reader):
    chosen = reader.marked(FRONT, [*SOFTWARE, *TRAVEL]).pop()
    reader.call("followed", FRONT, link=TRAVEL[0].url)
    reader.call("followed", FRONT, link="https://never-shown.example/")
    assert successes(reader) == 0
    with reader.agent.store.reading() as db:
        assert [row.site for row in db.execute(feedback.followed_links.select())] == [
            TRAVEL[0].site
        ]
    reader.call("followed", FRONT, link=chosen.url)
    once = successes(reader)
    assert once > 0
    for _ in range(50):
        reader.call("followed", FRONT, link=chosen.url)
    assert successes(reader) < 10 * once


@pytest.mark.parametrize(("user_agent", "teaches"), [(CHROMIUM, True), (FIREFOX, False)])
def test_a_followed_link_is_confirmed_by_its_own_browsers_family(reader, user_agent, teaches):
    firefox_profile(Path.home() / ".mozilla/firefox/abcd.default")
    reader.client.headers["User-Agent"] = user_agent
    chosen = reader.marked(FRONT, [*SOFTWARE, *TRAVEL]).pop()
    reader.call("report", FRONT, view="a")
    reader.call("followed", FRONT, link=chosen.url)
    assert bool(successes(reader)) == teaches


@pytest.mark.parametrize(
    ("seconds_since_visit", "is_loaded", "is_learned"),
    [(3600, True, False), (5, True, True), (3600, False, True)],
)
def test_chromium_must_have_noted_this_very_load(
    bridge, seconds_since_visit, is_loaded, is_learned
):
    (folder := Path.home() / ".config/chromium/Default").mkdir(parents=True)
    visit = HistoryEntry(ARTICLE.url, "", bridge.now - seconds_since_visit)
    histories.chromium_history(folder / "History", [visit])
    bridge.client.headers["User-Agent"] = CHROMIUM
    bridge.serve(ARTICLE.url, ARTICLE.html)
    bridge.now += 0 if is_loaded else 1800  # The tab waited in the background.
    bridge.read(ARTICLE.url, 60)
    app_of(bridge.agent).browsing.unconfirmed.settle()
    assert (ARTICLE.url in bridge.learned) == is_learned


def test_reloading_in_a_private_window_does_not_let_an_old_visit_vouch(bridge):
    (folder := Path.home() / ".config/chromium/Default").mkdir(parents=True)
    histories.chromium_history(
        folder / "History", [HistoryEntry(ARTICLE.url, "", bridge.now - 3600)]
    )
    bridge.client.headers["User-Agent"] = CHROMIUM
    bridge.serve(ARTICLE.url, ARTICLE.html)
    bridge.read(ARTICLE.url, 2)
    bridge.now += 100
    bridge.serve(ARTICLE.url, ARTICLE.html)
    bridge.read(ARTICLE.url, 60)  # The last report of the view that the reload ends.
    app_of(bridge.agent).browsing.unconfirmed.settle()
    assert not bridge.learned


def test_links_followed_on_a_private_page_teach_nothing(reader):
    chosen = reader.marked(FRONT, [*SOFTWARE, *TRAVEL]).pop()
    reader.read(FRONT, 1, private=True)
    reader.call("followed", FRONT, link=chosen.url)
    assert successes(reader) == 0


@pytest.mark.parametrize(
    ("url", "is_engine"),
    [
        (BING, True),
        ("https://www.google.co.uk/search?q=a", True),
        ("https://www.google.com/maps", False),
        ("https://www.google.com.evil.example/search?q=a", False),
        ("https://evil.example/www.bing.com/search", False),
    ],
)
def test_only_engines_get_results_that_can_be_clicked(reader, url, is_engine):
    assert bool(reader.call("open", url)["layout"]) == is_engine
    assert bool(reader.rank(SOFTWARE, url)) == is_engine


def test_results_are_ranked_folded_and_overruled(reader):
    results = [*TRAVEL, *SOFTWARE]
    ranked = reader.rank(results)
    assert {row["site"] for row in ranked["folded"]} == {each.site for each in TRAVEL}
    assert ranked["search"].endswith("/search?q=agents")
    sites.set_rule(reader.agent.store, "pin", [TRAVEL[1].site])
    sites.set_rule(reader.agent.store, "block", [SOFTWARE[0].site])
    config.change(reader.agent.home, {"search.threshold": 0})
    ranked = reader.rank(results)
    assert ranked["shown"][0]["site"] == TRAVEL[1].site
    assert (len(ranked["shown"]), ranked["folded"]) == (len(results) - 1, [])


def test_wrappers_are_decoded_and_opaque_links_kept(reader):
    page = "https://www.google.com/search?q=a"
    links = ["/url?q=https%3A%2F%2Fa.example%2Fp%3Fid%3D7", "/goto?url=CAES", "javascript:alert(1)"]
    results = [{"url": link, "title": "T", "site": "https://www.b.example › x"} for link in links]
    config.change(reader.agent.home, {"search.threshold": 0})
    rows = reader.call("results", page, results=results)["shown"]
    assert {(row["url"], row["site"]) for row in rows} == {
        ("https://a.example/p?id=7", "a.example"),
        ("https://www.google.com/goto?url=CAES", "b.example"),
    }
