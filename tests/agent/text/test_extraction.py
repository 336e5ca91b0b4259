import gzip
import json
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.text.extraction import MAX_LINKS, MAX_TEXT, extract, plain
from tests.support.pages import BAKING

URL = "https://a.example/dir/page"


def test_an_article_is_read_without_its_template():
    page = extract(
        f"""<html lang="de-AT"><title>Bread</title>
        <link rel=alternate type="application/rss+xml" href="/feed">
        <nav><a href="/shop">Shop</a> <b>Sale</b></nav><script>var tracker</script>
        <article><h2>Hydration</h2><p>{BAKING[0].text} <b>Be patient.</b>
        <a href="rye#top">Rye flour</a> <a href="rye">more</a> <a href="javascript:go()">Go</a>
        <a href="#notes">Notes</a></p></article><footer>Imprint</footer>""",
        URL,
    )
    assert BAKING[0].text in page.document.text
    assert not re.search("Shop|tracker|Imprint", page.document.text)
    assert page.document.emphasis == "Hydration\nBe patient."
    assert (page.document.title, page.document.language, page.private) == ("Bread", "de", None)
    assert [(link.url, link.title) for link in page.links] == [
        ("https://a.example/dir/rye", "Rye flour")
    ]
    assert not page.is_link_list
    assert page.feeds == ["https://a.example/feed"]


def test_a_page_written_by_hand_keeps_its_loose_text():
    text = extract(
        f"<h1>Band</h1>Folk<br>from Maine<p>{BAKING[0].text}</html> End", URL
    ).document.text
    assert text == f"# Band\n\nFolk\nfrom Maine\n\n{BAKING[0].text} End"


@pytest.mark.parametrize("in_view", [0, 1])
def test_an_endless_page_is_the_story_that_its_title_names(in_view):
    stories = "".join(f"<article><h1>{it.title}</h1><p>{it.text}</article>" for it in BAKING[:2])
    text = extract(f"<title>{BAKING[in_view].title} | News</title>{stories}", URL).document.text
    assert [it.text in text for it in BAKING[:2]] == [in_view == 0, in_view == 1]


@pytest.mark.parametrize(
    "unread",
    ["<textarea>My draft</textarea>", "<select><option>Chad</select>",
     "<div contenteditable>My draft</div>", "<noscript>Please enable JavaScript</noscript>"],
)  # fmt: skip
def test_fields_and_notices_are_not_the_pages_text(unread):
    assert extract(f"<h1>Notes</h1>{unread} Save", URL).document.text == "# Notes\n\nSave"


def test_a_thread_for_browsers_without_scripts_is_read():
    thread = f"<body><noscript>{BAKING[0].text * 2}</noscript>"
    assert BAKING[0].text in extract(thread, URL).document.text


def test_a_front_page_is_its_headlines():
    headlines = [f"Astronomers find moon number {number} of Saturn" for number in range(20)]
    rows = "".join(
        f'<div class=row><a href="/{number}">{headline}</a><p>12 points by someone</p></div>'
        for number, headline in enumerate(headlines)
    )
    page = extract(rows, URL)
    assert page.is_link_list
    assert set(headlines) <= set(page.document.text.splitlines())


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        ("<input type=PASSWORD>", "sign-in page"),
        ("<html><body>x</body></html><input type=password>", "sign-in page"),
        ("<p>x</p>" * 30_000 + "<input autocomplete=cc-csc>", "card field"),
        ('<input autocomplete="billing cc-number">', "card field"),
        ('<meta name=ROBOTS content="NoIndex,follow">', "noindex"),
        ('<meta name=robots content="none">', "noindex"),
        ('<meta name=robots content="index, max-image-preview: none">', None),
        ("<input type=search>", None),
    ],
    ids=range(8),
)
def test_private_pages_are_recognised(markup, reason):
    assert extract(markup, URL).private == reason


@pytest.mark.parametrize(
    ("data", "charset", "text"),
    [
        ("<meta charset=gbk><p>天气".encode("gbk"), None, "天气"),
        ("<meta charset=utf-8><p>погода".encode("cp1251"), "windows-1251", "погода"),
        ("<p>caffè".encode("utf-8-sig"), "iso-8859-1", "caffè"),
        ("<p>caffè".encode("utf-16"), None, "caffè"),
        (f"<!--{'x' * 980}--><meta charset=utf-8><p>caffè".encode(), None, "caffè"),
        ("<meta charset=utf-8><p>caffè".encode(), "no-such-charset", "caffè"),
        ("<p>“5 €”".encode("cp1252"), "iso-8859-1", "“5 €”"),
        ("<p>погода ".encode() + b"\xd0 x", "utf-8", "погода \ufffd x"),
        ("<meta charset=utf-8><p>Größe ü".encode()[:-1], None, "Größe \ufffd"),
    ],
    ids=range(9),
)
def test_charsets_take_the_precedence_that_browsers_give_them(data, charset, text):
    assert extract(data, URL, f"text/html; charset={charset or ''}").document.text == text


def test_huge_and_deep_pages_are_cut():
    links = "".join(f'<a href="/{number}">link {number}</a> ' for number in range(60_000))
    page = extract(f"<main>{links}", URL)
    assert len(page.links) == MAX_LINKS
    assert 0 < len(page.document.text) <= MAX_TEXT
    assert extract("<title>Deep</title>" + "<div>" * 100_000, URL).document.title == "Deep"


PIECES = [
    "<a href='", "http://[", "'>", "</a>", "<base href=//[>", "<article>", "<nav>", "<b>",
    "<html role=banner>", "<svg>", "<table><td>", "&#0;", "&#27;", "&#xD800;", "\ud800", "\x00",
    "<pre>", "<td>", "<noscript>", "<p contenteditable>", "&#1;", "<main>", "<h1>", "<li>",
    "<?xml encoding='x'?>", "<!--", "</html>", "<p>", "words ", "<frameset>", "<title>",
]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.binary(max_size=40))
def test_any_markup_gives_clean_text(markup):
    page = extract(markup, URL)
    for text in (page.document.title, page.document.text, *(link.title for link in page.links)):
        assert not re.search("[\x00-\x08\x1b\ud800-\udfff]", text)


def test_a_long_reference_page_is_kept_to_its_end():
    sections = "".join(
        f"<section id={name}-{n}><h2>{name}{n}()</h2><p>Call {name}{n}. {BAKING[0].text}</p>"
        f"<pre>loaf.{name}{n}()</pre></section>"
        for n in range(300)
        for name in ("knead", "menu", "related")
    )
    text = extract(f"<nav><a href=/>Home</a></nav><main>{sections}</main>", URL).document.text
    assert len(text) > 150_000
    assert text.count("## ") == text.count("    loaf.") == text.count("Call ") == 900


def test_tags_left_open_do_not_end_the_page():
    assert "Last words" in extract("<div><font>x" * 400 + "<p>Last words", URL).document.text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<ruby>東<rt>とう</rt>京<rt>きょう</rt></ruby>駅", "東京駅"),
        ("<ruby><rb>北</rb><rp>(</rp><rt>běi</rt><rp>)</rp></ruby>京", "北京"),
        ("<ruby>漢<rt>かん<rb>字<rt>じ</ruby>です", "漢字です"),
        ("<ruby>\n  京\n  <rt>きょう</rt>\n</ruby><ruby>都 <rt>と</rt></ruby>", "京都"),
        ("Pem<wbr>broke<span class=sr-only>opens a window</span>shire", "Pembrokeshire"),
        ("<span class=drop>O</span><span>nce</span>", "Once"),
        ("<math><mi>x</mi><annotation>\\mathit{x}</annotation></math>", "x"),
    ],
    ids=range(7),
)
def test_annotations_do_not_split_words(markup, text):
    document = extract(f"<h1>{markup}</h1><p>{markup}", URL).document
    assert document.text == f"# {text}\n\n{text}"


SUMMARY = "Splitting ash logs into chair legs with a froe and a mallet."
SHELL = "<div id=app></div><div class=links><a href=/a>About</a><a href=/t>Terms</a></div>"


@pytest.mark.parametrize(
    "scraps", ["", "<div>Loading…</div><p>© 2026 Clips Ltd. All rights reserved."]
)
@pytest.mark.parametrize(
    "tag",
    [f'<meta name=description content="{SUMMARY}">',
     f'<meta name=description content=Clips><meta property=og:description content="{SUMMARY}">',
     f'<script type=application/ld+json>{{"@graph": [{{"description": "{SUMMARY}"}}]}}</script>'],
    ids=range(3),
)  # fmt: skip
def test_a_shell_for_scripts_is_its_description(tag, scraps):
    page = extract(f"<title>Part 3</title>{tag}<body>{SHELL}{scraps}", URL)
    assert page.document.text.startswith(SUMMARY)
    assert "Terms" not in page.document.text
    assert not page.signs.description


def test_a_description_does_not_displace_a_text():
    markup = f'<meta name=description content="{SUMMARY}"><main><p>{BAKING[0].text}'
    assert extract(markup, URL).document.text == BAKING[0].text


def test_a_snippet_becomes_one_line():
    assert plain("a <b>bo</b>ld&amp;<br>new\n<script>x</script>line") == "a bold& new line"
    assert plain("") == ""


def test_real_articles_match_their_true_text(shared):
    def shingles(text):
        words = re.findall(r"\w+", text)
        return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))

    folder, scores = shared / "pages" / "articles", []
    for name, truth in json.loads((folder / "ground-truth.json").read_text()).items():
        markup = gzip.decompress((folder / f"{name}.html.gz").read_bytes())
        ours = shingles(extract(markup, truth["url"]).document.text)
        true = shingles(truth["articleBody"])
        scores.append(2 * (ours & true).total() / (ours.total() + true.total()))
    assert sum(scores) / len(scores) > 0.93


def test_real_pages_in_legacy_charsets(shared):
    folder = shared / "pages" / "encodings"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        data = (folder / name).read_bytes()
        page = extract(data, URL)
        decoded = extract(data.decode(expected["declared"], "replace"), URL)
        assert page.document.title == decoded.document.title, name
        # A page that names the wrong charset is read as a browser shows it.
        is_mislabelled = expected["declared"].lower() != expected["encoding"]
        assert ("\ufffd" in page.document.text) == is_mislabelled, name
