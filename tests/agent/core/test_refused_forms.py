"""Forms are sent as a browser sends them: whole, and from the page that they are on."""

import json

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from starlette.datastructures import FormData

from agent.base import config
from agent.base.errors import BadUsage
from agent.core.refused_forms import RefusedForm
from tests.support.pages import ALL, SOFTWARE
from tests.support.product import eventually

KEY = "typed-key-123"


def parsed(answer):
    return BeautifulSoup(answer.text, "lxml")


def values_of(form):
    values = {}
    for control in form.select("input[name], textarea, select"):
        if control.name == "select":
            option = control.select_one("[selected]") or control.option
            value = option.get("value", option.text)
        elif control.name == "textarea":
            value = control.text.removeprefix("\n")
        elif control.get("type") in ("checkbox", "radio"):
            value = control.get("value", "on") if control.has_attr("checked") else None
        else:
            value = control.get("value", "")
        if value is not None:
            values.setdefault(control["name"], []).append(value)
    return values


class Form:
    def __init__(self, ui, path, field, page=None):
        self.ui, self.path, self.field = ui, path, field
        self.page = page or parsed(ui.get(path))
        self.element = self.page.select_one(f'form:has([name="{field}"]:not([type=hidden]))')
        self.values = values_of(self.element)

    def send(self, edits):
        """The same form, on the page that answers."""
        self.values |= {name: [v] if isinstance(v, str) else v for name, v in edits.items()}
        action, headers = self.element["action"], {"Referer": f"{self.ui.base_url}{self.path}"}
        if self.element.get("method") == "post":
            answer = self.ui.post(action, data=self.values, headers=headers)
        else:
            answer = self.ui.get(action, params=self.values)
        return Form(self.ui, self.path, self.field, parsed(answer))

    @property
    def faults(self):
        return {
            each["name"]: self.page.find(id=each["aria-describedby"]).text
            for each in self.element.select("[aria-invalid]")
        }


def test_every_refused_form_keeps_its_input_and_names_the_field(agent, ui):
    agent.learner.learn(page.observation() for page in ALL)
    agent.learner.study()
    topic = parsed(ui.get("/profile/cards")).select_one("[name=topic]")["value"]
    later, earlier = "2020-02-01T10:00", "2020-01-01T10:00"
    search = {"engines.kagi.key": KEY, "search.safe": "strict", "search.engines": ["", "arxiv"]}
    for path, field, wrong, others, words in [
        ("/settings", "search.region", "Germany", search, "Region: Give a country code such as de"),
        ("/settings", "engines.brave.key", "clé", {}, "Key for Brave"),
        ("/settings", "privacy.never", "a.example\nb.example/x", {}, "not “b.example/x”"),
        ("/settings", "profile.languages", "", {"newspaper.items": "7"}, "Languages that you read"),
        ("/settings", "ui.port", "7001", {"proxy.port": "7001"}, "Port of these pages: Give"),
        ("/devices", "devices.address", "http://a.example/x", {}, "Address: Give an https address"),
        ("/devices", "name", " ", {"role": "manage"}, "Name:"),
        ("/search/bangs", "address", "a.example", {"name": "a"}, "Address: The bang"),
        ("/data", "site", "a b", {"since": earlier, "topic": topic}, "A site:"),
        ("/data", "url", "ftp://a.example", {}, "One page:"),
        ("/data", "since", later, {"until": earlier}, "From: The time range is empty"),
        ("/data", "until", "275760-01-01T00:00", {}, "Until:"),
        ("/import", "interests", "tea, " + "x" * 99, {}, "interested in? Give 1 to 50"),
        ("/profile/cards", "recommend", "a.example", {"topic": topic, "name": "Me"}, "Pages to"),
        ("/profile/cards", "topic", [], {"name": "Me"}, "Topics: Choose at least one"),
        ("/profile/cards", "address", "ftp://a.example", {}, "The address of their card:"),
        ("/profile/explain", "subject", " ", {}, "An address or some text:"),
        (f"/profile/{topic}", "label", "x" * 200, {}, "Name:"),
        (f"/profile/{topic}", "query", " ", {"evolve": []}, "Words to search for:"),
        ("/sources", "address", "ftp://a.example", {}, "The address of a feed"),
        ("/look-ahead", "url", "ftp://a.example", {}, "The page to start from:"),
        (f"/reading/page?url={SOFTWARE[0].url}", "note", "\n<b>" * 40_000, {}, "Your note:"),
    ]:
        before = agent.home.config.read_text()
        form = Form(ui, path, field)
        again = form.send({field: wrong} | others)
        assert again.values == {name: sent for name, sent in form.values.items() if sent}, field
        assert list(again.faults) == [field]
        assert words in again.faults[field]
        assert len(again.page.select(".notice.bad")) == 1
        assert "config.toml" not in again.faults[field]
        assert not again.element.select("details:not([open]) [aria-invalid]")
        assert agent.home.config.read_text() == before


def test_a_typed_key_is_shown_once_and_never_in_a_cookie_or_a_message(ui):
    headers = {"Referer": f"{ui.base_url}/settings"}
    sent = {"engines.kagi.key": f"{KEY}é", "search.timeout": "0"}
    answer = ui.post("/settings", data=sent, headers=headers)
    assert KEY not in str(answer.history[0].headers)
    assert answer.text.count(KEY) == 1
    assert len(parsed(answer).select("[aria-invalid]")) == 2
    assert KEY not in ui.get("/settings").text


def test_an_older_settings_tab_changes_only_what_was_edited(agent, ui):
    config.change(agent.home, {"privacy.never": ["a.example", "b.example"]})
    search, privacy = Form(ui, "/settings", "search.region"), Form(ui, "/settings", "privacy.never")
    elsewhere = {
        "search.threshold": 0.2,
        "search.full_text": True,
        "search.engines": ["bing", "mwmbl", "wikipedia"],
        "privacy.never": ["a.example", "b.example", "c.example"],
    }
    config.change(agent.home, elsewhere)
    search.send({"search.region": "Germany"}).send({"search.region": "de"})
    privacy.send({"privacy.never": "b.example\r\nd.example"})
    now = config.load(agent.home)
    assert (now.search.threshold, now.search.full_text, now.search.region) == (0.2, True, "de")
    assert now.engines_in_use == ("bing", "mwmbl", "wikipedia")
    assert now.privacy.never == ("b.example", "c.example", "d.example")


def test_saving_untouched_settings_writes_nothing(agent, ui):
    before = agent.home.config.read_text()
    for field in ("search.region", "privacy.never", "pages.marks", "profile.model", "ui.port"):
        assert "Nothing was changed" in Form(ui, "/settings", field).send({}).page.text
    assert agent.home.config.read_text() == before


def test_a_saved_key_stays_until_it_is_removed(agent, ui):
    form = Form(ui, "/settings", "search.region").send({"engines.kagi.key": KEY})
    assert KEY not in str(form.page)
    form = form.send({"search.region": "de"})
    assert config.load(agent.home).engines["kagi"].key == KEY
    box = form.element.select_one("[type=checkbox][name*=kagi]")
    form.send({box["name"]: "on"})
    assert KEY not in agent.home.config.read_text()


@pytest.mark.parametrize("path", ["/sources/99/remove", "/profile/99/rename"])
def test_a_page_does_not_answer_with_a_command(ui, path):
    notice = parsed(ui.post(path)).select_one(".notice.bad").text
    assert notice.startswith("There is no ")
    assert "personal-searcher" not in notice


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_card_on_the_import_page_is_compared_and_can_be_added(ui, encoding):
    topics = [{"id": 1, "parent": None, "label": "Otters", "terms": ["otter", "river"]}]
    card = json.dumps({"format": "personal-searcher-card", "version": 1, "topics": topics})
    page = parsed(ui.post("/import/files", files={"file": ("card.json", card.encode(encoding))}))
    assert page.h1.text == "What you share"
    form = page.select_one("form:has([name=card])")
    assert "Took on 1 new interest" in ui.post(form["action"], data=values_of(form)).text

    answer = ui.post("/import/files", files=[("file", ("card.json", card))] * 2)
    notice = parsed(answer).select_one(".notice.bad") or eventually(
        lambda: parsed(ui.get("/import")).select_one(".notice.bad")
    )
    assert "Choose it alone" in notice.text


def test_a_pause_for_an_hour_shows_its_end(ui):
    notice = parsed(ui.post("/pause", data={"hour": ""})).select_one("form.notice").text
    assert notice.partition("paused until ")[2][:5].replace(":", "").isdecimal()


@given(st.lists(st.sampled_from([*"<>&\"' \né", "&lt;", "</textarea>", "<script>"])).map("".join))
def test_any_text_comes_back_as_text(text):
    html = '<form action="/a"><input name="line"><textarea name="box"></textarea></form>'
    refused = RefusedForm.of("/a", FormData(line=text, box=text), BadUsage(f"No{text}."))
    page = BeautifulSoup(refused.put_into(html), "html.parser", preserve_whitespace_tags={"form"})
    assert values_of(page.form) == {"line": [text], "box": [text]}
    assert [each.name for each in page.find_all()] == ["form", "input", "textarea", "p"]
