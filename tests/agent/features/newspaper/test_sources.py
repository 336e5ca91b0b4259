import gzip
from email.utils import formatdate

import pytest

from agent.base.errors import BadUsage, Failure
from agent.features.newspaper import editions, polling, sources
from agent.features.newspaper.feeds import MAX_FEED
from profile_store.records import DAY
from tests.support.application import app_of
from tests.support.feeds import BAKING_NEWS, SKY_NEWS, opml, rss
from tests.support.web import Reply

FEED = "https://crumb.example/feed"
BAD = "https://bad.example/feed"


@pytest.fixture
def later(agent):
    """Moves the agent's clock on by some seconds."""

    def move(seconds):
        now = agent.now() + seconds
        agent.now = lambda: now

    return move


def listed(agent):
    return {source["url"]: source for source in sources.listed(agent.store)["sources"]}


def test_a_feed_is_polled_when_due_and_conditionally(agent, web, run_async, later):
    marks = {"ETag": '"v1"', "Last-Modified": "Fri, 01 Jan 2027 00:00:00 GMT"}
    web[FEED] = rss(BAKING_NEWS, "The Crumb", headers=marks | {"Set-Cookie": "who=1"})
    assert (
        run_async(app_of(agent).newspaper.add("crumb.example/feed"))
        == "Added “The Crumb”, with 7 items."
    )
    web[FEED] = Reply(status=304)
    for seconds in (3000, 700, 3700):
        later(seconds)
        run_async(app_of(agent).newspaper.poller.refresh())
    _, *again = web.asked
    sent = [[a.headers[h] for h in ("If-None-Match", "If-Modified-Since", "Cookie")] for a in again]
    assert sent == [[*marks.values(), None]] * 2
    assert (listed(agent)[FEED]["status"], listed(agent)[FEED]["items"]) == ("ok", 7)


def test_a_failing_feed_is_asked_ever_less_until_it_recovers(agent, web, run_async, later):
    sources.add_opml(agent.store, opml([FEED]))
    waits = []
    busy = Reply(status=429, headers={"Retry-After": "108000"})
    for reply in (Reply(status=500), Reply(status=500), busy, rss(BAKING_NEWS)):
        web[FEED] = reply
        later(2 * DAY)
        run_async(app_of(agent).newspaper.poller.refresh())
        waits.append((listed(agent)[FEED]["due_at"] - agent.now()) / 3600)
    assert waits == pytest.approx([2, 4, 30, 1])
    assert listed(agent)[FEED]["problem"] == ""


@pytest.mark.parametrize(("ahead", "hours"), [(3 * DAY, 72), (-DAY, 2), (None, 2)])
def test_retry_after_can_be_a_date(agent, web, run_async, ahead, hours):
    sources.add_opml(agent.store, opml([FEED]))
    date = formatdate(agent.now() + ahead, usegmt=True) if ahead else "Fri, 99 Jan 99999999999 soon"
    web[FEED] = Reply(status=503, headers={"Retry-After": date})
    run_async(app_of(agent).newspaper.poller.refresh())
    assert (listed(agent)[FEED]["due_at"] - agent.now()) / 3600 == pytest.approx(hours, abs=0.1)


def test_a_feed_that_is_gone_is_not_asked_until_it_is_added_again(agent, web, run_async, later):
    newspaper = app_of(agent).newspaper
    sources.add_opml(agent.store, opml([FEED]))
    web[FEED] = Reply(status=410)
    for _ in range(2):
        later(9 * DAY)
        run_async(newspaper.check())
    assert (len(web.asked), listed(agent)[FEED]["gone"]) == (1, True)
    web[FEED] = rss(BAKING_NEWS)
    run_async(newspaper.add(FEED))
    assert not listed(agent)[FEED]["gone"]


@pytest.mark.parametrize(
    ("statuses", "scheme", "kept"),
    [
        ([301, 308], "https", 2),
        ([301, 302], "https", 1),
        ([307, 301], "https", 0),
        ([301], "http", 0),
    ],
)
def test_only_permanent_redirects_change_the_address(agent, web, run_async, statuses, scheme, kept):
    urls = [FEED, *(f"{scheme}://hop{n}.example/feed" for n in range(len(statuses)))]
    for url, status, following in zip(urls, statuses, urls[1:], strict=False):
        web[url] = Reply(status=status, headers={"Location": following})
    web[urls[-1]] = rss(BAKING_NEWS)
    run_async(app_of(agent).newspaper.add(FEED))
    assert list(listed(agent)) == [urls[kept]]
    with agent.store.reading() as db:
        assert db.exec_driver_sql("SELECT trusted FROM sources").scalar() == (kept == 0)


def test_a_feed_that_moves_keeps_its_password_and_joins_its_twin(agent, web, run_async):
    web[BAD] = rss(BAKING_NEWS[:2])
    web["https://bad.example/old"] = Reply(status=301, headers={"Location": BAD})
    for _ in range(2):
        run_async(app_of(agent).newspaper.add("https://me:secret@bad.example/old"))
    assert [(url, each["items"]) for url, each in listed(agent).items()] == [
        ("https://me:secret@bad.example/feed", 2)
    ]


def test_feeds_that_share_items_each_have_them(agent, web, run_async):
    newspaper = app_of(agent).newspaper
    web[FEED], web[BAD] = rss(BAKING_NEWS[:4], "First"), rss(BAKING_NEWS[2:5], "Second")
    run_async(newspaper.add(FEED))
    assert run_async(newspaper.add(BAD)) == "Added “Second”, with 3 items."
    assert newspaper.unread()["unread"] == 5
    newspaper.remove(listed(agent)[FEED]["id"])
    assert [item["source"] for item in newspaper.unread()["items"]] == ["Second"] * 3


@pytest.mark.parametrize(
    ("path", "said"), [("/", "robots.txt forbids"), ("/open", "not an RSS"), ("/missing", "404")]
)
def test_an_address_that_fails_says_why_and_is_not_kept(agent, web, run_async, path, said):
    web["https://bad.example/robots.txt"] = "User-agent: *\nAllow: /open\nDisallow: /"
    web["https://bad.example/"] = web["https://bad.example/open"] = "<p>A page"
    with pytest.raises(Failure, match=said):
        run_async(app_of(agent).newspaper.add(f"https://bad.example{path}"))
    assert not listed(agent)


def test_a_bad_feed_costs_only_itself_and_shows_why(agent, web, run_async):
    bomb = gzip.compress(b" " * (MAX_FEED + 1))
    replies = {
        "404 Not Found": Reply(status=404),
        "not an RSS, Atom or JSON feed": "<html><p>Parked domain",
        "damaged": "<rss><channel><ti",
        "entities": '<!DOCTYPE rss [<!ENTITY a "b">]><rss/><rss>',
        "larger than": Reply(bomb, headers={"Content-Encoding": "gzip"}),
        "without end": lambda asked: Reply(status=302, headers={"Location": asked.url}),
        "private network": Reply(status=302, headers={"Location": f"{web.url}/inside"}),
    }
    for number, reply in enumerate(replies.values()):
        web[f"{BAD}{number}"] = reply
    web[FEED] = Reply(status=301, headers={"Location": "/moved"})
    web["https://crumb.example/moved"] = rss(BAKING_NEWS)
    sources.add_opml(agent.store, opml([*(f"{BAD}{n}" for n in range(len(replies))), FEED]))
    run_async(app_of(agent).newspaper.poller.refresh())
    after = listed(agent)
    assert after["https://crumb.example/moved"]["items"] == 7
    for number, problem in enumerate(replies):
        assert problem in after[f"{BAD}{number}"]["problem"]
    assert not web.asked_of("127.0.0.1")


def test_a_feed_that_would_take_hours_to_parse_is_cut_off(agent, web, run_async, monkeypatch):
    monkeypatch.setattr(polling, "PARSE_SECONDS", 1)
    web[BAD] = f"<rss><channel><item><author>{'a' * 2_000_000}</author></item></channel></rss>"
    with pytest.raises(Failure, match="too tangled"):
        run_async(app_of(agent).newspaper.add(BAD))


def test_a_feed_can_have_a_password_which_its_links_do_not_get(agent, web, run_async):
    web[FEED] = "<rss><channel><item><link>/post</link></item></channel></rss>"
    run_async(app_of(agent).newspaper.add(FEED.replace("//", "//me:secret@")))
    assert web.asked[0].headers["Authorization"] == "Basic bWU6c2VjcmV0"
    (section,) = editions.edition(agent)["sections"]
    assert section["items"][0]["url"] == "https://crumb.example/post"


def test_a_private_address_is_fetched_only_once_the_user_has_typed_it(agent, web, run_async):
    inside = f"{web.url}/feed"
    web["/feed"] = rss(BAKING_NEWS)  # Loopback is asked directly, so the request has only a path.
    sources.add_opml(agent.store, opml([inside]))
    run_async(app_of(agent).newspaper.poller.refresh())
    assert "private" in listed(agent)[inside]["problem"]
    assert not web.asked
    run_async(app_of(agent).newspaper.add(inside))
    assert [source["items"] for source in listed(agent).values()] == [7]


def test_a_site_leads_to_its_feed(agent, web, run_async):
    link = '<link rel="alternate" type="application/rss+xml" href="{}">'
    web["https://crumb.example/"] = link.format("/comments/feed") + link.format("/feed")
    web[FEED] = rss(BAKING_NEWS)
    run_async(app_of(agent).newspaper.add(" crumb.example "))
    assert list(listed(agent)) == [FEED]


@pytest.mark.parametrize("address", ["", "two words", "file:///feed.xml", "ftp://a.example/feed"])
def test_what_is_no_address_is_refused(agent, run_async, address):
    with pytest.raises(BadUsage, match="address of a feed"):
        run_async(app_of(agent).newspaper.add(address))
    assert not listed(agent)


def test_opml_adds_each_feed_once_and_all_or_none(agent):
    urls = [FEED, "http://www.crumb.example/feed/", f"{FEED}?token=1", "mailto:a@b.example"]
    assert sources.add_opml(agent.store, opml(urls)) == {"feeds": 4, "added": 2, "unusable": 1}
    assert sources.add_opml(agent.store, opml(urls))["added"] == 0
    with pytest.raises(Failure, match="2,000 sources"):
        sources.add_opml(agent.store, opml(f"{BAD}{n}" for n in range(sources.MAX_SOURCES)))
    assert len(listed(agent)) == 2


def test_old_items_go_once_the_feed_has_dropped_them(agent, web, run_async, later):
    web[FEED] = rss(BAKING_NEWS[:4])
    run_async(app_of(agent).newspaper.add(FEED))
    web[FEED] = rss(BAKING_NEWS[3:])
    counts = []
    for seconds in (DAY, polling.MAX_ITEM_AGE):
        later(seconds)
        run_async(app_of(agent).newspaper.poller.refresh())
        counts.append(listed(agent)[FEED]["items"])
    assert counts == [7, 4]


def test_the_feed_of_a_site_that_is_read_often_is_offered_and_not_fetched(agent, web, run_async):
    web[FEED] = rss(BAKING_NEWS)
    offered = []
    for article in [*BAKING_NEWS[:3], *SKY_NEWS[:3]]:
        agent.learner.record([article.observation()])
        sources.remember_feed(agent.store, article.url, [f"https://{article.site}/feed"])
        offered.append(len(sources.listed(agent.store)["offers"]))
    run_async(app_of(agent).newspaper.poller.refresh())
    assert (offered, web.asked) == ([0, 0, 1, 1, 1, 2], [])

    run_async(app_of(agent).newspaper.answer("crumb.example", accept=True))
    run_async(app_of(agent).newspaper.answer("nightsky.example", accept=False))
    sources.remember_feed(agent.store, SKY_NEWS[1].url, ["https://nightsky.example/feed"])
    assert (list(listed(agent)), sources.listed(agent.store)["offers"]) == ([FEED], [])


def test_a_feed_of_commentary_is_not_taken_for_one_of_comments(agent, web, run_async):
    feed = "https://commentary.example/commentisfree/rss"
    web["https://commentary.example/"] = (
        f"<link rel=alternate type=application/rss+xml href={feed}>"
    )
    web[feed] = rss(BAKING_NEWS)
    run_async(app_of(agent).newspaper.add("commentary.example"))
    assert list(listed(agent)) == [feed]


@pytest.mark.parametrize("kind", ["application/feed+json", "application/json"])
def test_a_json_feed_is_found_from_its_site(agent, web, run_async, kind):
    web["https://kiln.example/"] = Reply(
        "<link rel=alternate type=application/json href=/api/pages/2>"
        f"<link rel=alternate type={kind} href=/feed.json>"
    )
    web["https://kiln.example/feed.json"] = Reply.json(
        {"version": "https://jsonfeed.org/version/1.1", "title": "Kiln", "items": [{"url": "/a"}]}
    )
    assert run_async(app_of(agent).newspaper.add("kiln.example")) == "Added “Kiln”, with 1 item."
