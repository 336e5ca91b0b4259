"""What every adapter must do, on synthetic answers and on the engines' real ones."""

import csv
import json
from dataclasses import replace
from datetime import date
from urllib.parse import unquote_plus

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.base.addresses import is_web
from agent.base.config import ENGINE_NAMES
from agent.features.search.asking import interpret
from agent.features.search.decoys import is_decoy
from agent.features.search.engines.contract import NoAnswer, Question
from agent.features.search.engines.registry import engine_named
from agent.text.query import parse
from tests.support.engines import ADDRESSES, AGENTS, answer

QUESTION = Question(parse("agents"))
# The folders of captures that are for an adapter, where their names differ from its own.
FOLDERS = {
    "bing": ["bing", "bing-rss"],
    "brave": ["brave-api"],
    "duckduckgo": ["duckduckgo-html", "duckduckgo-lite"],
}
UNCAPTURED = {"kagi", "keenable", "marginalia"}
each_engine = pytest.mark.parametrize("name", ENGINE_NAMES)


def read(name, body, status=200, url=None):
    """The status that a body gets, and its hits."""
    request = httpx.Request("GET", url or ADDRESSES[name])
    response = httpx.Response(status, content=body, request=request)
    try:
        hits = interpret(engine_named(name), response, QUESTION).hits
    except NoAnswer as failure:
        return failure.status, []
    return "ok" if hits else "empty", hits


def sent(name, question):
    request = engine_named(name).request(question)
    return unquote_plus(f"{request.url} {request.content.decode()} {dict(request.headers)}")


@each_engine
def test_the_request_holds_the_query(name):
    assert engine_named(name).name == name
    assert "agents" in sent(name, QUESTION)


@pytest.mark.parametrize("name", ["brave", "github", "kagi", "keenable", "marginalia"])
def test_the_key_goes_in_a_header(name):
    request = engine_named(name).request(replace(QUESTION, key="s3cret"))
    assert any("s3cret" in value for value in request.headers.values())
    assert "s3cret" not in str(request.url)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("duckduckgo", "kl=at-de&kp=1"),
        ("bing", "setlang=de&adlt=strict&cc=at"),
        ("brave", "offset=1&country=AT&search_lang=de&safesearch=strict"),
        ("searxng", "pageno=2&language=de-AT&safesearch=2"),
        ("wikipedia", "https://de.wikipedia.org/"),
        ("wikipedia", "sroffset=10"),
        ("yahoo", "vm=r&b=8"),
    ],
)
def test_language_region_safety_and_page_are_passed_on(name, expected):
    assert expected in sent(name, Question(parse("a"), "de", "at", "strict", page=2))


@pytest.mark.parametrize(
    ("name", "language", "region", "expected"),
    [
        ("brave", "ja", "", "search_lang=jp&"),
        ("brave", "pt", "br", "search_lang=pt-br&"),
        ("brave", "zh", "tw", "search_lang=zh-hant&"),
        ("duckduckgo", "en", "de", "kl=de-de&"),
        ("duckduckgo", "fr", "ca", "kl=ca-fr&"),
        ("duckduckgo", "en", "gb", "kl=uk-en&"),
        ("duckduckgo", "en", "ke", "kl=wt-wt&"),
        ("duckduckgo", "de", "", "kl=wt-wt&"),
    ],
)
def test_an_engine_gets_a_code_that_it_knows(name, language, region, expected):
    assert expected in sent(name, Question(parse("a"), language, region))


def test_githubs_limit_for_a_minute_does_not_rest_it_for_an_hour():
    response = httpx.Response(403, headers={"x-ratelimit-remaining": "0"})
    with pytest.raises(NoAnswer) as refusal:
        interpret(engine_named("github"), response, QUESTION)
    assert (refusal.value.status, refusal.value.rest) == ("blocked", 120)


def test_a_bang_does_not_send_the_query_elsewhere():
    assert "!" not in sent("duckduckgo", Question(parse("!g agents w!")))


@pytest.mark.parametrize("name", ["duckduckgo", "searxng"])
def test_an_operator_of_a_programming_language_is_no_bang(name):
    assert "q=a != b g&" in sent(name, Question(parse("a != b !!g")))


IN_A_WEEK = {
    "arxiv": "submittedDate:[202603010000 TO ",
    "bing": 'filters=ex1:"ez2"',
    "brave": "freshness=pw",
    "duckduckgo": "df=w",
    "github": "pushed:>=2026-03-01",
    "hackernews": "created_at_i>1772323200",
    "kagi": '"after":"2026-03-01"',
    "keenable": '"published_after":"2026-03-01"',
    "searxng": "time_range=week",
    "stackexchange": "fromdate=1772323200",
    "yahoo": "btf=w",
}


@each_engine
def test_an_engine_that_claims_a_time_range_is_sent_it(name):
    assert ("week" in engine_named(name).time_ranges) == (name in IN_A_WEEK)
    if expected := IN_A_WEEK.get(name):
        assert expected in sent(name, replace(QUESTION, time="week", since=date(2026, 3, 1)))
        assert expected not in sent(name, QUESTION)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("duckduckgo", "<div id=did_you_mean><a>{}</a> <a>agents</a></div><i class=no-results>"),
        ("bing", "<div id=sp_requery><a>{}</a></div><li class=b_no>"),
        ("searxng", '{"results": [], "corrections": ["{}"]}'),
        ("brave", '{"web": {"results": []}, "query": {"altered": "{}"}}'),
        ("wikipedia", '{"query": {"search": [], "searchinfo": {"suggestion": "{}"}}}'),
    ],
)
def test_an_engines_correction_is_read_unless_it_changes_nothing(name, body):
    for said, expected in [("agendas", "agendas"), ("Agents", "")]:
        request = httpx.Request("GET", ADDRESSES[name])
        response = httpx.Response(200, content=body.replace("{}", said), request=request)
        assert interpret(engine_named(name), response, QUESTION).correction == expected


@each_engine
@pytest.mark.parametrize("code", [200, 403, 503])
def test_a_gateways_challenge_is_a_block_whatever_its_status(name, code):
    assert read(name, "<html><title>Just a moment...</title>", code)[0] == "blocked"
    assert read(name, "<html><script id=anubis_challenge></script>", code)[0] == "blocked"


def test_a_page_about_challenges_is_not_one():
    assert read("bing", "<title>captcha - Search</title><p>A captcha")[0] == "unrecognised"
    assert read("mwmbl", answer("mwmbl", [(AGENTS[0][0], "Verify you are human", "")]).body)[1]


@each_engine
def test_real_challenges_before_any_engine_are_blocks(shared, name):
    for site in ("ecosia", "mojeek", "searxng", "startpage"):
        [file] = (shared / "engines" / "captures" / site).glob("*blocked*")
        assert {read(name, file.read_bytes(), code)[0] for code in (200, 403)} == {"blocked"}, site


@pytest.mark.parametrize(
    ("name", "file", "day"),
    [
        ("duckduckgo", "duckduckgo-html/2026-07-results-wrapped.html", "2025-07-16"),
        ("bing", "bing/2026-07-results-http.html", "2025-07-16"),
        ("yahoo", "yahoo/2026-04-results.html", "2026-03-13"),
        ("brave", "brave-api/2024-03-results-a.json", "2022-06-08"),
        ("searxng", "searxng/2026-results-excerpt.json", "2024-08-19"),
    ],
)
def test_real_answers_give_their_dates(shared, name, file, day):
    _, hits = read(name, (shared / "engines" / "captures" / file).read_bytes())
    assert day in {str(hit.published) for hit in hits}
    assert not any("·" in hit.snippet[:15] for hit in hits)


@each_engine
def test_results_are_read_in_order_as_plain_text(name):
    results = [("https://a.example/guide/?x=1&y=2", "Vec<T> & <b>", ""), *AGENTS]
    status, hits = read(name, answer(name, results).body)
    assert status == "ok"
    assert [hit.title for hit in hits] == [title for _, title, _ in results]
    if name != "wikipedia":
        assert [hit.url for hit in hits] == [url for url, _, _ in results]
    if name != "stackexchange":
        assert hits[1].snippet == results[1][2]


@each_engine
def test_no_results_is_empty(name):
    assert read(name, answer(name, []).body) == ("empty", [])


@each_engine
@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"\xff\x00\xfe",
        "{}",
        "null",
        "[1]",
        "<p>Hi",
        "[" * 99_999,
        "<b>" * 99_999,
        "<div id=web><div class=algo-sr>" * 999,
    ],
    ids=lambda body: repr(body[:9]),
)
def test_garbage_is_never_taken_for_no_results(name, body):
    assert read(name, body)[0] == "unrecognised"


@each_engine
def test_refusals_and_errors_are_told_apart(name):
    statuses = [read(name, "Sorry", code)[0] for code in (429, 401, 503)]
    assert statuses == ["blocked", "error", "error"]


@pytest.mark.parametrize(
    ("name", "body", "code", "expected"),
    [
        ("duckduckgo", "<form id=challenge-form>", 200, "blocked"),
        ("bing", "<div class=captcha>", 200, "blocked"),
        ("yahoo", "", 500, "blocked"),
        ("searxng", "<html>Verifying", 200, "blocked"),
        ("searxng", "<html>Forbidden", 403, "error"),
        ("searxng", '{"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}', 200, "error"),
        ("wikipedia", '{"error": {"code": "toolong", "info": "Too long"}}', 200, "error"),
        ("stackexchange", '{"error_id": 502, "error_message": "Slow down"}', 400, "blocked"),
        ("kagi", '{"data": {}}', 200, "empty"),
        ("brave", '{"type": "search"}', 200, "empty"),
    ],
)
def test_each_engines_own_way_of_saying_no(name, body, code, expected):
    assert read(name, body, code)[0] == expected


@pytest.mark.parametrize("name", ["arxiv", "bing"])
def test_xml_that_the_parser_rejects_is_unrecognised(name):
    assert read(name, b'<?xml version="1.0"?><rss a="&#xd800;"/>')[0] == "unrecognised"


@pytest.mark.parametrize(("backoff", "rest"), [("7", 7), ("-1", 0), ("NaN", 0)])
def test_a_pause_that_is_asked_for_is_a_length_of_time(backoff, rest):
    response = httpx.Response(200, content=f'{{"items": [], "backoff": {backoff}}}')
    assert interpret(engine_named("stackexchange"), response, QUESTION).rest == rest


def test_yahoos_consent_page_is_a_block():
    assert read("yahoo", "<p>Cookies?", url="https://consent.yahoo.com/v2")[0] == "blocked"


@pytest.mark.parametrize("name", sorted(set(ENGINE_NAMES) - {"wikipedia"}))
def test_a_result_without_a_web_address_is_dropped(name):
    _, hits = read(name, answer(name, [("javascript:alert(1)", "Bad", ""), *AGENTS]).body)
    assert len(hits) == len(AGENTS)


def test_a_lite_result_without_a_snippet_does_not_take_the_next_ones():
    link = "<tr{}><td><a class=result-link href=https://{}.example/>A</a></td></tr>".format
    rows = link(" class=result-sponsored", "ad") + link("", "a") + link("", "b")
    _, hits = read("duckduckgo", f"<table>{rows}<tr><td class=result-snippet>Of b</table>")
    assert [(hit.url, hit.snippet) for hit in hits] == [
        ("https://a.example/", ""),
        ("https://b.example/", "Of b"),
    ]


FIELDS = """corrections page_age time results url title description data search web query items
hits link extract value"""
JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["https://a.example/", "\ud800\x1b", ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=4)
    ),
    max_leaves=12,
)


@settings(max_examples=60)
@given(JSON)
def test_any_json_gets_a_status_and_sound_hits(value):
    for name in ENGINE_NAMES:
        for hit in read(name, json.dumps(value))[1]:
            assert is_web(hit.url) and hit.title.isprintable()


@pytest.mark.parametrize("name", sorted(set(ENGINE_NAMES) - UNCAPTURED))
def test_real_answers_give_what_the_manifest_says(shared, name):
    folder = shared / "engines" / "captures"
    with (folder / "MANIFEST.tsv").open() as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t"))
    rows = [row for row in rows if row["file"].split("/")[0] in FOLDERS.get(name, [name])]
    assert rows
    for row in rows:
        # Served as 200, so that the page alone has to tell.
        status, hits = read(name, (folder / row["file"]).read_bytes())
        kind = "error" if "error" in row["file"] else row["kind"].replace("results", "ok")
        expected = (kind, int(row["organic_results"]), row["first_organic_url"])
        assert (status, len(hits), hits[0].url if hits else "-") == expected, row["file"]


@pytest.mark.parametrize(
    ("file", "query", "expected"),
    [
        ("bing-rss/2026-11-decoy-excerpt.xml", "安装 nginx debian 12", True),
        ("bing-rss/2026-11-results-excerpt.xml", "rust async runtime comparison", False),
        ("bing/2026-07-results-http.html", "does caffeine affect sleep", False),
    ],
)
def test_bings_real_decoy_is_recognised(shared, describer, file, query, expected):
    _, hits = read("bing", (shared / "engines" / "captures" / file).read_bytes())
    assert is_decoy(query, hits, "en", describer, suspect=True) is expected
