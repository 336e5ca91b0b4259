import re
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.base.errors import Failure
from agent.core import listings, sites
from agent.core.agent import Agent
from agent.core.list_patterns import grouped
from agent.core.rules import Page, Rule
from agent.features.data import export, forget, restore
from agent.features.sites import list_format, lists, subscriptions
from profile_store.records import DAY
from tests.support.engines import AGENTS, play
from tests.support.product import make_home
from tests.support.web import Reply

ADDRESS = "https://lists.example/spam.txt"
DEEP = "/folder" * 12

# A list, addresses that it blocks, and addresses that it leaves.
CASES = [
    ("a.example", ["a.example/x", "www.a.example"], ["nota.example", "a.example.org"]),
    ("*.A.example # why\n.b.example\n||c.example^", ["a.example", "b.example", "c.example"], []),
    ("127.0.0.1 localhost\n0.0.0.0 a.example b.example", ["b.example"], ["localhost"]),
    ("https://a.example/\nbücher.example", ["a.example/x", "xn--bcher-kva.example"], []),
    ("*://a.example/*", ["a.example", "a.example:8443/x"], ["www.a.example"]),
    ("*://*.cn/*\nhttp://a.example/*", ["b.cn", "http://a.example"], ["a.example"]),
    ("*://a.example/", ["a.example", "a.example/#top"], ["a.example/x", "a.example/?x"]),
    ("*://*.a.example/é/*", ["b.a.example/%C3%A9/x", "a.example/é/"], ["a.example/e/"]),
    (f"*://a.example{DEEP}/x*", [f"a.example{DEEP}/xy"], [f"a.example{DEEP}/y"]),
    ("*://*.a.example/*/tag?id=*", ["b.a.example/x/tag?id=1"], ["ba.example/x/tag?id=1"]),
    ("*://*/*.pdf", ["a.example/b.pdf"], ["a.pdf", "a.example/b.pdfs"]),
    ("*://*.a.example/*\n@*://b.a.example/*\n@2/c\\.a/", ["a.example"],
     ["b.a.example", "c.a.example"]),
    (r"/^https:\/\/[a/]\.(EXAMPLE|org)/i # why", ["a.org", "a.example"], ["b.org"]),
    ('host $= ".a.example"\npath *= "A+b" i', ["b.a.example", "c.example/a+B"], ["a.example/ab"]),
    (r"title/caf\u00e9/", ["a.example Le café"], ["a.example/café Tea"]),
    ('title ^= "Top \\"10"', ['a.example Top "10"'], ['a.example No Top "10"']),
    ("---\nname: x\nhome: a.example\n---\n! b.example\nc.example", ["c.example"], ["b.example"]),
]  # fmt: skip


def blocked(agent, *pages):
    """Those of the pages, each an address and perhaps a title, that are blocked."""

    def page_of(text):
        return Page(*(text if "://" in text else f"https://{text}").split(" ", 1))

    kept = sites.unblocked(agent.store, pages, page_of)
    return [page for page in pages if page not in kept]


def test_each_form_blocks_what_it_names_and_no_more(agent):
    for text, named, others in CASES:
        assert lists.add(agent, "list.txt", text.encode())["skipped_lines"] == []
        assert blocked(agent, *named, *others) == named, text


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("amazon", "not a host"),
        ("a.example/forum", "not a host"),
        ("*://www.a.*/", "needs the form"),
        ('*://a.example/* @if($category="images")', "not supported"),
        ('!scheme="https"', "not supported"),
        ('title *= "a" & host = "b"', "not supported"),
        ("/a(?!b)/", "look-around"),
        ("/(a/", "invalid"),
        ("/.{1000}/", "too large"),
        (r"/\pL{900}/", "too large"),
    ],
)
def test_a_line_that_cannot_be_honoured_is_reported(line, reason):
    parsed = list_format.parse(f"# About\r\nb.example\r\n{line}\r\n")
    [skipped] = parsed.skipped_lines
    assert (parsed.rules, skipped["line"], skipped["text"]) == (1, 3, line)
    assert reason in skipped["reason"]


@given(st.lists(st.sampled_from([*'/\\*@"#[(|.=$ \né\0', "*://", "a.b", "title", "\\u", "d800"])))
def test_any_text_is_read_and_its_expressions_compile(pieces):
    parsed = list_format.parse("".join(pieces))
    assert all(re.fullmatch(r"[\w.-]+", rule.host) for rule in parsed.host_rules)
    assert bool(list(grouped(parsed.patterns))) == bool(parsed.patterns)


def test_expressions_cannot_stall_a_search(agent, monkeypatch, caplog):
    lists.add(agent, "list.txt", rb"/(a+)+b/" + b"\n/spam/\nhost.example")
    pages = [f"x.example/{'a' * 1500}", "x.example/spam", "host.example"]
    assert blocked(agent, *pages) == pages[1:]  # With backtracking, this would never end.
    monkeypatch.setattr(listings, "PATTERN_SECONDS", -1)
    assert blocked(agent, *pages) == pages[2:] and "too long" in caplog.text


def test_own_rules_win_in_a_search_and_are_exported(web, agent, ui):
    play(web, duckduckgo=AGENTS)

    def found():
        return {
            each["url"] for each in ui.get("/api/search?q=agents&threshold=0").json()["results"]
        }

    everything, url = found(), next(url for url, *_ in AGENTS if "//ai.example" in url)
    ui.post("/sites/upload", files={"file": ("spam.txt", "# Spam\nai.example".encode("utf-16"))})
    assert url in everything - found()
    assert "line 2 of “spam.txt”" in lists.check(agent.store, url)["why"]
    ui.post("/search/sites", data={"rule": "allow", "site": "ai.example"})
    assert found() == everything

    lists.add(agent, "kind.txt", b"@*://*.b.example/*")
    sites.set_rule(agent.store, "block", ["b.example"])
    assert blocked(agent, "b.example")
    assert ui.get("/sites/export").text == "@*://*.ai.example/*\n*://*.b.example/*\n"
    assert list_format.parse(list_format.write({f"{r}.example": r for r in Rule})).skipped == 0


def test_a_subscription_is_renewed_daily_and_survives_bad_answers(web, agent, run_async):
    def later(seconds, reply):
        web[ADDRESS], now = reply, agent.now() + seconds
        agent.now = lambda: now
        run_async(subscriptions.update(agent, only_due=True))
        return blocked(agent, "a.example", "b.example"), lists.show(agent.store, "1")["problem"]

    with pytest.raises(Failure, match="answered 404"):
        run_async(subscriptions.subscribe(agent, ADDRESS))
    web[ADDRESS] = Reply("---\nname: 'Spam'\n---\na.example")
    link = f"https://ublacklist.github.io/rulesets/subscribe?url={ADDRESS}"
    assert run_async(subscriptions.subscribe(agent, link))["name"] == "Spam"
    assert later(DAY / 2, Reply("b.example")) == (["a.example"], "")
    assert later(DAY, Reply("")) == (["a.example"], "it has no rule")
    assert "web page" in later(3601, Reply("<!DOCTYPE html>\nb.example"))[1]
    assert later(3601, Reply("b.example")) == (["b.example"], "")
    lists.remove(agent.store, ADDRESS)
    assert not blocked(agent, "b.example")


def test_lists_are_exported_restored_and_forgotten(tmp_path, web, agent, describer):
    lists.add(agent, "list.txt", b"a.example\n/spam/\nnonsense")
    (path := tmp_path / "export.jsonl").write_bytes(b"".join(export.as_jsonl(agent.store)))
    other = Agent(make_home(tmp_path / "other", web), describer=describer)
    with closing(other.store):
        restore.restore(other, path, lambda *_: None)
        assert lists.overview(other.store) == lists.overview(agent.store)
        assert len(blocked(other, "a.example", "b.example/spam")) == 2
    forget.forget(agent, everything=True)
    assert not lists.overview(agent.store) and not blocked(agent, "a.example", "b.example/spam")
