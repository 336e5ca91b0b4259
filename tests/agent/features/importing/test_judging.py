import pytest

from agent.base.config import Privacy
from agent.features.importing.entries import Bookmark, HistoryEntry
from agent.features.importing.judging import newest_first
from profile_store.records import DAY

NOW = 1_800_000_000
URL = "https://a.example/notes/how-tides-work"


def judged(*entries):
    return list(newest_first(entries, NOW))


def test_longer_reading_and_scrolling_count_for_more_and_a_bookmark_for_most():
    glance, unscrolled, *kept = judged(
        HistoryEntry(URL, "A", NOW, 3),
        HistoryEntry(URL, "A", NOW, 20),
        HistoryEntry(URL, "A", NOW),
        HistoryEntry(URL, "A", NOW, 20, scrolled=True),
        HistoryEntry(URL, "A", NOW, 120),
        Bookmark(URL, "A", NOW),
    )
    assert glance.reason == unscrolled.reason == "glance"
    interests = [each.interest for each in kept]
    assert interests == sorted(set(interests))


@pytest.mark.parametrize("seconds", [2**63 / 1e6, float("inf")])
def test_an_impossible_stay_counts_as_a_day(seconds):
    [seen] = judged(HistoryEntry(URL, "A", NOW, seconds))
    assert (seen.seconds, seen.reason[:25]) == (DAY, "Open for at least 86400 s")


@pytest.mark.parametrize(
    ("url", "visits", "days_apart", "is_habit"),
    [
        ("https://news.example/", 3, 1, True),
        ("https://blog.example/", 1, 1, False),
        ("https://post.example/mail/u/0/#inbox", 5, 0, True),
        ("https://app.example/#/home", 3, 1, True),
        ("https://forum.example/r/all", 20, 5, True),
        ("https://work.example/boards/17?view=mine", 12, 1, True),
        ("https://blog.example/?p=17", 5, 1, False),
        (URL, 20, 7, False),
    ],
)
def test_habit_is_not_interest(url, visits, days_apart, is_habit):
    seen = judged(*(HistoryEntry(url, "A", NOW - n * days_apart * DAY, 90) for n in range(visits)))
    assert [getattr(each, "reason", each) for each in seen].count("habit") == (
        visits if is_habit else 0
    )


def test_search_results_and_a_browsers_own_bookmarks_say_nothing():
    *skipped, own = judged(
        HistoryEntry("https://shop.example/find?lang=en&q=socks", "socks", NOW, 90),
        Bookmark("https://support.mozilla.org/a", "Get Help", NOW, ("Mozilla Firefox",)),
        Bookmark(URL, "Mine", NOW, ("Mozilla Firefox",)),
    )
    assert (skipped, own.url) == (["search results", "came with the browser"], URL)


def test_the_searches_of_shops_and_blogs_are_not_kept_either():
    paths = ("s?k=socks", "sch/i.html?_nkw=socks", "?s=socks")
    visits = [HistoryEntry(f"https://a.example/{path}", "socks", NOW, 90) for path in paths]
    assert set(judged(*visits)) == {"search results"}


def test_only_folders_that_name_a_subject_are_hints():
    folder = ("Imported From Firefox", "Bookmarks Toolbar", "Sea", "Unsorted")
    assert judged(Bookmark(URL, "A", NOW, folder))[0].folder == ("Sea",)


def test_newest_come_first_and_a_time_in_the_future_is_no_time():
    seen = judged(*(HistoryEntry(URL, "A", at) for at in (None, NOW - 9, NOW + 9 * DAY, NOW - 1)))
    times = [(NOW, False), (NOW - 1, True), (NOW - 9, True), (NOW, False)]
    assert [(each.at, each.dated) for each in seen] == times


def test_an_address_standing_in_for_a_title_is_not_kept_with_its_secrets():
    url = "https://a.example/file?token=secret"
    assert judged(HistoryEntry(url, url.removeprefix("https://"), NOW))[0].title == ""


@pytest.mark.parametrize(
    ("title", "kept"),
    [
        ("Just a moment...", False),
        ("404 Not Found", False),
        ("404 - Page not found", False),
        ("Attention Required! | Cloudflare", False),
        ("Redirecting…", False),
        ("Error handling in Rust", True),
        ("Forbidden City", True),
        ("500 days of summer", True),
    ],
)
def test_the_title_of_an_obstacle_is_not_the_pages(title, kept):
    [seen] = judged(HistoryEntry(URL, title, NOW))
    assert seen.title == (title if kept else "")


@pytest.mark.parametrize(
    ("url", "title"),
    [
        (URL, "Payslip for March 2026 | Acme"),
        (URL, "Inbox (3) - ines@post.example"),
        (URL, "Transfer to DE89 3704 0044 0532 0130 00"),
        ("https://helper.example/c/6f1c9a2e-44b7-4d0a-9c3e-8b5f7a1d2e90", "Is this rash serious"),
        ("https://www.facebook.com/groups/7/posts/1", "Living with debt"),
    ],
)
def test_a_visit_that_seems_personal_is_left_out_unless_its_site_is_allowed(url, title):
    visits = [HistoryEntry(url, title, NOW)]
    assert judged(*visits) == ["personal page"]
    [seen] = newest_first(visits, NOW, Privacy(always=[url]))
    assert seen.url == url


@pytest.mark.parametrize(
    ("url", "title", "kept"),
    [
        (f"{URL}?pin=4821", "Door 4821", ""),
        (URL, "See https://b.example/f?id=1&token=4821", "See https://b.example/f?id=1"),
        (URL, "Link: https://b.example/reset/4f9a8b7c6d", "Link: "),
        (f"{URL}?utm_source=Tides", "Tides, and/or moons", "Tides, and/or moons"),
    ],
)
def test_a_title_loses_the_secrets_that_an_address_would(url, title, kept):
    assert [
        each.title for each in judged(HistoryEntry(url, title, NOW), Bookmark(url, title, NOW))
    ] == [kept] * 2


@pytest.mark.parametrize(
    ("visit", "reason"),
    [
        (HistoryEntry(URL, "Payslip for March 2026", NOW, 3), "glance"),
        (HistoryEntry(URL, "A", NOW - 91 * DAY, 3), "glance"),
        (HistoryEntry(URL, "A", None, 3), "glance"),
        (HistoryEntry("https://a.example/find?w=rash", "rash", NOW, 90, routine=True), "habit"),
        (HistoryEntry("https://a.example/find/rash", "rash", NOW, 90, routine=True), "habit"),
    ],
)
def test_personal_old_undated_and_searched_pages_are_not_even_seen(visit, reason):
    assert judged(visit) == [reason]


def test_a_search_that_is_a_habit_is_not_seen():
    url = "https://a.example/find?q=rash"
    visits = (HistoryEntry(url, "rash", NOW - day * DAY, 90) for day in range(12))
    assert set(judged(*visits)) == {"habit"}


def test_a_habitual_front_page_that_may_be_personal_keeps_only_its_address():
    visits = [HistoryEntry("https://github.com/", "Ines's feed", NOW - n * DAY) for n in range(3)]
    kept = {(each.observation.url, each.observation.title) for each in judged(*visits)}
    assert kept == {("https://github.com/", "")}
