import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.base.errors import Failure
from agent.features.newspaper.feed_dates import UNREAD_AGE
from agent.features.newspaper.feeds import MAX_ENTRIES, MAX_OPML, MAX_SUMMARY, read_feed, read_opml
from agent.text.spelling import normalize_text

NOW = 1_800_000_000
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Caffè &amp; co</title>
<entry><title>Use &lt;vector&gt; when a &lt; b</title><link href="/a?x=1&amp;y=2"/>
<updated>2026-01-01T01:00:00+01:00</updated>
<content type="html"><![CDATA[<p>Crème <b>brûlée</b></p><script>x()</script>]]></content>
</entry></feed>"""


def read(text):
    data = text.encode() if isinstance(text, str) else text
    return read_feed(data, "https://a.example/blog/feed", NOW)


def rss(*items):
    return f"<rss><channel>{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"


@pytest.mark.parametrize(
    "data",
    [
        ATOM,
        f"\ufeff\n\n<?xml version='1.0'?>{ATOM}",
        f"<b>Warning</b>: a server's complaint\n{ATOM}",
        ATOM.encode("utf-16"),
        ATOM.encode("cp1252"),
        f'<?xml version="1.0" encoding="iso-8859-1"?>{ATOM}'.encode("latin-1"),
        f'<?xml version="1.0" encoding="utf-8"?>{ATOM}'.encode() + b"<!-- \xa9 -->",
    ],
)
def test_an_entry_becomes_plain_text_with_a_full_address(data):
    feed = read(data)
    (entry,) = feed.entries
    assert feed.title == "Caffè & co"
    assert (entry.title, entry.summary) == ("Use <vector> when a < b", "Crème brûlée")
    assert (entry.url, entry.published_at) == ("https://a.example/a?x=1&y=2", 1_767_225_600)


def test_a_feed_with_small_faults_is_read():
    text = rss("<title>Salt & pepper&nbsp;mills</title><link>https://a.example/?a=1&b=2</link>")
    (entry,) = read(text.removesuffix("</rss>")).entries
    assert (entry.title, entry.url) == ("Salt & pepper mills", "https://a.example/?a=1&b=2")


@pytest.mark.parametrize(
    "link",
    [
        "<link>https://a.example/changes#v{}</link>",
        "<link>https://a.example/</link>",
        '<enclosure url="https://a.example/{}.mp3" type="audio/mpeg"/>',
    ],
)
def test_items_need_no_page_of_their_own(link):
    items = (f"<title>Number {n}</title>{link.format(n)}" for n in (1, 2, 3, 3))
    assert len({entry.key for entry in read(rss(*items)).entries}) == 3


def test_only_entries_that_lead_to_a_web_page_are_kept():
    links = [
        "<link>javascript:alert(1)</link>",
        "<title>None</title>",
        "<guid>https://a.example/p</guid>",
    ]
    assert [entry.url for entry in read(rss(*links)).entries] == ["https://a.example/p"]


@pytest.mark.parametrize("date", ["", "Fri, 01 Jan 2100 00:00:00 GMT", "0001-01-01"])
def test_a_missing_or_impossible_date_is_the_time_of_arrival(date):
    (entry,) = read(rss(f"<link>/p</link><pubDate>{date}</pubDate>")).entries
    assert entry.published_at == NOW


def test_a_long_feed_gives_its_newest_entries_shortened():
    item = "<link>/{0}</link><pubDate>{0}-01-01</pubDate><description>{1}</description>"
    entries = read(rss(*(item.format(y, "word " * 200) for y in range(1971, 2021)))).entries
    assert entries[0].url == "https://a.example/2020"
    assert all(len(entry.summary) <= MAX_SUMMARY + 1 for entry in entries)
    assert len(read(rss(*(f"<link>/{n}</link>" for n in range(150)))).entries) == MAX_ENTRIES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_are_never_expanded(encoding):
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    text = f'<!DOCTYPE rss [<!ENTITY e0 "ha">{nested}]>' + rss("<title>&e9;</title><link>/p</link>")
    with pytest.raises(Failure, match="entities"):
        read(text.encode(encoding))


def test_a_post_may_speak_of_entities():
    post = '<link>/p</link><title>XML</title><description><![CDATA[<!ENTITY a "b">]]></description>'
    assert read(rss(post)).entries[0].title == "XML"


@pytest.mark.parametrize(
    ("text", "problem"),
    [("", "not an RSS"), ("<html><p>Hello", "not an RSS"), ("<rss><chan", "damaged")],
)
def test_what_is_no_feed_is_named(text, problem):
    with pytest.raises(Failure, match=problem):
        read(text)


@given(st.integers(0, len(ATOM)), st.integers(0, 30), st.text("<>&#;![]/\"' x0\0", max_size=12))
def test_damage_gives_entries_or_a_failure(start, length, junk):
    with suppress(Failure):
        entries = read(ATOM[:start] + junk + ATOM[start + length :]).entries
        assert all(entry.title and entry.url.startswith("http") for entry in entries)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_opml_is_read_leniently(encoding):
    text = """<opml><body><outline text="Food">
    <outline text="Caffè &amp; cake" XMLURL="https://a.example/feed?a=1&b=2&copy=3"/>
    <outline title="Sky&nbsp;notes" xmlUrl=" https://b.example/rss "/></outline></body></opml>"""
    assert read_opml(text.encode(encoding)) == {
        "https://a.example/feed?a=1&b=2&copy=3": "Caffè & cake",
        "https://b.example/rss": "Sky notes",
    }


@given(st.text(st.characters(categories=["Lu", "Ll", "Lo"]), min_size=1, max_size=5))
def test_xml_that_names_no_encoding_is_utf_8(title):
    assert read(f"<rss><channel><title>{title}</title></channel></rss>").title == normalize_text(
        title
    )


def test_a_feeds_name_in_opml_holds_no_control_characters():
    text = '<opml><body><outline text="A\u202eb\x7fc" xmlUrl="https://a.example/"/></body></opml>'
    assert read_opml(text.encode()) == {"https://a.example/": "A b c"}


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"", "no feeds"),
        (b" ", "no feeds"),
        (b"<opml/>", "no feeds"),
        (b" " * (MAX_OPML + 1), "2 MB"),
    ],
    ids=["empty", "blank", "bare", "huge"],
)
def test_opml_without_feeds_is_refused(data, problem):
    with pytest.raises(Failure, match=problem):
        read_opml(data)


@pytest.mark.parametrize(("name", "feeds"), [("listparser", 2), ("netnewswire-default", 10)])
def test_real_opml(shared, name, feeds):
    assert len(read_opml((shared / f"browsers/samples/opml/{name}.opml").read_bytes())) == feeds


def test_a_guid_is_a_link_only_if_it_is_an_address():
    recording = '<enclosure url="/7.mp3" type="audio/mpeg"/>'
    feed = rss(f"<guid>a7</guid>{recording}", f"<guid>/8</guid>{recording}")
    urls = [entry.url for entry in read(feed).entries]
    assert urls == ["https://a.example/7.mp3", "https://a.example/8"]


def test_an_empty_description_gives_way_to_the_content():
    content = '<c:encoded xmlns:c="http://purl.org/rss/1.0/modules/content/">Text</c:encoded>'
    item = f"<title>A</title><link>/a</link><description></description>{content}"
    assert read(rss(item)).entries[0].summary == "Text"


MARCH_9 = 1_709_942_400
AFTERNOON = MARCH_9 + 15 * 3600 + 20 * 60


def times(*dates, language=""):
    items = (f"<link>/{n}</link><pubDate>{date}</pubDate>" for n, date in enumerate(dates))
    feed = read(rss(*items).replace("<channel>", f"<channel><language>{language}</language>"))
    return [entry.published_at for entry in sorted(feed.entries, key=lambda entry: entry.url)]


@pytest.mark.parametrize(
    "date",
    ["Sat, 09 Mar 2024 10:20:00 EST", "Sat, 09 Mar 2024 16:20:00 CET", "2024/03/09 15:20:00",
     "2024-03-09 15:20:00 UTC", "2024-03-09 16:20:00 +0100", "2024.3.9 15:20", "09.03.2024 15:20",
     "Sa, 09 Mär 2024 16:20:00 +0100", "sáb, 09 mar 2024 15:20:00 GMT", "9 mars 2024 à 15:20",
     "9 de marzo de 2024 15:20", "Сб, 09 марта 2024 18:20:00 +0300", "2024年3月9日 15:20",
     "2024年03月09日(土) 15:20", "March 9th, 2024 3:20 pm", "Saturday, March 9, 2024 - 15:20",
     "Sat, 03/09/2024 - 15:20", "Sat Mar 09 2024 16:20:00 GMT+0100 (Central European Time)",
     "Sat, 9 March 2024 15:20:00 +00:00", "Sat Mar 9 15:20:00 2024", str(AFTERNOON)],
)  # fmt: skip
def test_dates_outside_the_standards_are_read(date):
    assert times(date) == [AFTERNOON]


def test_the_order_of_day_and_month_comes_from_other_dates_or_the_language():
    assert times("09/03/2024", "25/02/2024")[0] == MARCH_9
    assert times("03/09/2024", "02/25/2024", language="fr")[0] == MARCH_9
    assert times("09/03/2024", language="en-GB") == times("03/09/2024") == [MARCH_9]
    assert times("9 Mar 2024", language="zz") == [MARCH_9]


def test_a_date_that_cannot_be_read_does_not_make_its_item_new():
    assert times("at harvest time", "2024-03-09", "") == [MARCH_9, MARCH_9, NOW]
    assert times("March") == [NOW - UNREAD_AGE]


def json_feed(*items):
    return json.dumps(
        {"version": "https://jsonfeed.org/version/1", "title": "Kiln", "items": items}
    )


def test_a_json_feed_is_read():
    feed = read(
        json_feed(
            {"url": "/a", "title": "Ash <glazes>", "content_html": "<p>Sieve <b>twice</b></p>",
             "date_published": "2024-03-09T16:20:00+01:00"},
            {"id": "https://a.example/b", "content_text": "No title",
             "date_modified": "2024-03-09"},
            {"id": 3, "title": "Nowhere to go"},
            None,
        )
    )  # fmt: skip
    assert feed.title == "Kiln"
    assert [(it.url, it.title, it.summary, it.published_at) for it in feed.entries] == [
        ("https://a.example/a", "Ash <glazes>", "Sieve twice", AFTERNOON),
        ("https://a.example/b", "No title", "", MARCH_9),
    ]


@pytest.mark.parametrize(
    ("text", "problem"), [('{"items": []}', "not an RSS"), (json_feed()[:-3], "JSON is damaged")]
)
def test_other_json_is_refused(text, problem):
    with pytest.raises(Failure, match=problem):
        read(text)
