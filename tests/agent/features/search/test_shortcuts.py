import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from agent.base import config
from agent.base.addresses import host_of
from agent.base.errors import BadUsage
from agent.features.search import shortcuts
from tests.support.engines import AGENTS, play
from tests.support.pages import BAKING

SETTINGS = config.Settings(profile=config.Profile(languages=("de",)))
DJANGO = "https://github.com/search?q=django"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("!gh django", DJANGO),
        (" django  !GH ", DJANGO),
        ("!gh", "https://github.com/"),
        ("!w Bär", "https://de.wikipedia.org/w/index.php?search=B%C3%A4r"),
        ('!gh -x "c++" #1 %s', "https://github.com/search?q=-x%20%22c%2B%2B%22%20%231%20%25s"),
        ("css !important", None),
        ("!= python", None),
        ("if !a then", None),
        ('"not !a"', None),
        ('"not !a', None),
        ("yahoo!", None),
        ("!", None),
    ],
)
def test_only_a_known_bang_at_either_end_leads_away(text, expected):
    assert shortcuts.redirect(text, SETTINGS) == expected


def test_the_built_in_bangs_are_many_distinct_and_sound():
    groups = shortcuts.built_in().values()
    addresses = shortcuts.bangs(SETTINGS)
    assert len(addresses) == sum(map(len, groups)) and len(set(addresses.values())) >= 100
    filled = {name: each.replace("{language}", "de") for name, each in addresses.items()}
    assert config.Settings(bangs=filled).bangs == filled


@given(st.sampled_from(sorted(shortcuts.bangs(SETTINGS))), st.text("@/\\.:#?%s\r\né a"))
def test_no_query_chooses_the_host(name, text):
    address = shortcuts.redirect(f"!{name} {text}", SETTINGS)
    assert host_of(address) == host_of(shortcuts.redirect(f"!{name}", SETTINGS))
    assert address.isascii() and not any(map(str.isspace, address))


@pytest.mark.parametrize(
    "address",
    [
        "https://%s",
        "https://a.example%s/",
        "https://%s.a.example/",
        "javascript:%s",
        "https://a.example/",
    ],
)
def test_a_bang_must_fix_its_site_and_take_the_query(home, address):
    with pytest.raises(BadUsage, match="The bang 'x' needs an address with %s"):
        config.change(home, {"bangs.x": address})


def test_a_bang_asks_no_engine_and_another_site_cannot_follow_one(web, ui):
    def follow(**headers):
        return ui.get("/search?q=!gh+django", headers=headers, follow_redirects=False)

    assert ui.get("/api/search?q=!gh+django").json()["redirect"] == DJANGO
    assert follow().headers["Location"] == DJANGO
    for foreign in ({"Sec-Fetch-Site": "cross-site"}, {"Referer": "https://other.example/"}):
        page = follow(**foreign)
        assert not {"location", "refresh"} & page.headers.keys() and DJANGO in page.text
    assert not web.asked


def test_the_users_bangs_add_replace_and_switch_off(web, ui):
    own = {"!Jira": "https://jira.example/?q=%s", "maps": "https://map.example/%s", "news": ""}
    for name, address in own.items():
        assert ui.post("/search/bangs", data={"name": name, "address": address}).is_success
    assert ui.get("/api/search?q=x+!jira").json()["redirect"] == "https://jira.example/?q=x"
    play(web)
    page = BeautifulSoup(ui.get("/search?q=a+b").text, "lxml")
    links = {link.text: link["href"] for link in page.select(".elsewhere")}
    assert list(links) == ["Images", "Maps", "Videos"]
    assert links["Maps"] == "https://map.example/a%20b"


def test_a_refused_bang_stays_in_its_form(ui):
    page = ui.post("/search/bangs", data={"name": "a.b", "address": "https://a.example/%s"})
    assert page.status_code == 400 and "cannot name a bang" in page.text
    assert 'value="https://a.example/%s"' in page.text


def test_a_query_can_name_one_engine(web, ui):
    play(web, hackernews=AGENTS)
    found = ui.get("/api/search?q=agents+@HackerNews").json()
    assert list(found["engines"]) == ["hackernews"] and not found["lacks_general"]
    assert [each.query["query"] for each in web.asked] == ["agents"]
    assert len(ui.get("/api/search?q=@media+print").json()["engines"]) == 3


def test_a_query_can_name_the_reading(web, agent, ui):
    agent.learner.learn([BAKING[1].observation()])
    assert ui.get("/api/search?q=@reading+gummy").json()["reading"][0]["url"] == BAKING[1].url
    assert ui.get("/search?q=gummy+@reading").url.path == "/reading"
    assert not web.asked
