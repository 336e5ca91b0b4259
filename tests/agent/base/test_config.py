import tomllib
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.base import config, setting_text
from agent.base.errors import BadUsage
from agent.base.home import Home

EXAMPLE = Path(__file__).parents[3] / "config.example.toml"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "en_GB.UTF-8")
    return Home(tmp_path)


def test_the_example_has_every_setting_at_its_default(home):
    defaults = config.Settings().model_dump(mode="json", exclude={"engines"})
    assert tomllib.loads(EXAMPLE.read_text()) == defaults
    for word in (*config.ENGINE_NAMES, *config.Engine.model_fields):
        assert word in EXAMPLE.read_text()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[search]\nthreshold = 7", "search.threshold must be a number from 0 to 1, not 7"),
        ("[search]\nthreshold = nan", "search.threshold must be a number from 0 to 1"),
        ("[search]\nthreshold = true", "search.threshold must be a number from 0 to 1"),
        ("[search]\ntreshold = 0.2", "Did you mean threshold?"),
        ("[serach]\nthreshold = 0.2", "Did you mean search?"),
        ("[search]\nengines = ['gogle']", "search.engines must be a list of names from duckduckgo"),
        ("[engines.searx]\nurl = 'http://a'", "Did you mean searxng?"),
        ("[engines.searxng]\nurl = 'a:8888'", "engines.searxng.url must be an http or https"),
        ("[privacy]\nnever = 'a.example'", "privacy.never must be a list of hosts"),
        ("[network]\nca_file = '/no/such'", "network.ca_file must be the path of an existing"),
        ("[network]\nca_file = '~no-such-user/a'", "network.ca_file must be the path"),
        ("[privacy]\nnever = ['example', 'co.uk']", "not 'co.uk'"),
        ("[privacy]\nnever = ['a.example/forum']", "not 'a.example/forum'"),
        ("[privacy]\nnever = ['*.gov']", "not '*.gov'"),
        ("[privacy]\nnever = ['a..example']", "not 'a..example'"),
        ("search = 3", "search must be a section"),
        ("[ui]\nport = 8642", "proxy.port and ui.port are both 8642"),
        ("[search]\nthreshold = 0,5", "line 2"),
        pytest.param(f"[ui]\nport = {'9' * 5000}", "is not valid TOML", id="endless number"),
    ],
)
def test_a_wrong_setting_is_named_with_its_file_and_allowed_values(home, text, said):
    home.config.write_text(text)
    with pytest.raises(BadUsage) as raised:
        config.load(home)
    assert said in str(raised.value)
    assert str(home.config) in str(raised.value)


def test_a_file_as_people_save_it_reads_like_a_clean_one(home):
    home.config.write_bytes(
        b'\xef\xbb\xbf[search]\r\nthreshold = "0.3"\r\nengines = ["DuckDuckGo"]\r\n[privacy]\r\n'
        b'never = ["*.A.example", "https://www.b.example/page", " c.example "]\r\n'
    )
    settings = config.load(home)
    assert (settings.search.threshold, settings.engines_in_use) == (0.3, ("duckduckgo",))
    assert settings.privacy.never == ("a.example", "b.example", "c.example")


def test_an_ipv6_site_is_taken_as_it_is_shown():
    assert config.site_named("2001:DB8::1") == config.site_named("http://[2001:db8::1]/a")


def test_languages_follow_the_locale(home, monkeypatch):
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    assert config.load(home).profile.languages == ("de",)


def test_searxng_is_asked_once_configured_unless_the_user_lists_engines(home):
    assert "searxng" in config.change(home, {"engines.searxng.url": "http://a"}).engines_in_use
    assert config.change(home, {"search.engines": ["mwmbl"]}).engines_in_use == ("mwmbl",)


def test_a_change_keeps_comments_and_a_wrong_one_keeps_the_file(home):
    home.config.write_text("# Mine.\n[search]\nthreshold = 0.5  # Strict enough.\n")
    setting_text.change(home, {"search.threshold": "0.25", "privacy.never": "a.example, b.example"})
    written = home.config.read_text()
    assert written.startswith("# Mine.\n[search]\nthreshold = 0.25  # Strict enough.\n")
    assert config.load(home).privacy.never == ("a.example", "b.example")
    with pytest.raises(BadUsage, match="from 0 to 1"):
        setting_text.change(home, {"pages.marks": "false", "search.threshold": "high"})
    assert home.config.read_text() == written


def test_live_settings_follow_the_file_and_outlast_a_mistake(home):
    live = config.LiveSettings(home)
    config.change(home, {"privacy.never": ["a.example"]})
    assert live.current.privacy.never == ("a.example",)
    home.config.write_text("[privacy\n")
    assert live.current.privacy.never == ("a.example",)
    assert "line 1" in live.problem


def exclude_and_set_key(home, engine):
    config.change(home, {f"engines.{engine}.key": "k"})
    with config.locked(home):
        never = config.load(home).privacy.never
        config.change(home, {"privacy.never": (*never, f"{engine}.example")})


@pytest.mark.parametrize(
    "pool",
    [ThreadPoolExecutor, partial(ProcessPoolExecutor, mp_context=get_context("spawn"))],
    ids=["threads", "processes"],
)
def test_simultaneous_changes_are_all_kept(home, pool):
    with pool(3) as workers:
        list(workers.map(partial(exclude_and_set_key, home), config.ENGINE_NAMES))
    settings = config.load(home)
    assert settings.engines.keys() == set(config.ENGINE_NAMES)
    assert len(settings.privacy.never) == len(config.ENGINE_NAMES)


LAYOUTS = [
    "",
    "search.threshold = 0.2\nengines.bing.key = 'k'",
    "engines.bing.key = 'k'\nsearch.threshold = 0.2\nengines.brave = {key = 'k'}\n[ui]",
    "search = {threshold = 0.2}\nengines = {bing = {key = 'k'}}",
    "[engines.bing]\r\nkey = 'k'\r\n[search]\r\nthreshold = 0.2\r\n[engines.brave]",
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_section_can_be_added_however_the_file_is_laid_out(home, layout):
    home.config.write_text(layout)
    before = setting_text.flatten(config.load(home))
    wanted = {"engines.kagi.key": "j", "search.timeout": 3, "pages.marks": False}
    config.change(home, wanted)
    assert setting_text.flatten(config.load(home)) == before | wanted


NAMES = [*setting_text.flatten(config.Settings()), "", "search", "search.threshold.x.y", "\udcff"]
TYPED = [
    "",
    "1",
    "0,5",
    "nan",
    "²",
    "true",
    "a.example, b",
    "http://a",
    "\udcff",
    "\x1b",
    '"',
    "\\",
]


@given(st.sampled_from(LAYOUTS), st.sampled_from(NAMES), st.sampled_from(TYPED))
def test_whatever_is_typed_changes_one_setting_or_is_refused(tmp_path_factory, layout, name, text):
    home = Home(tmp_path_factory.mktemp("home"))
    home.config.write_text(layout)
    before = setting_text.flatten(config.load(home))
    try:
        setting_text.change(home, {name: text})
    except BadUsage:
        assert home.config.read_bytes() == layout.encode()
    after = setting_text.flatten(config.load(home))
    assert {key for key in after if after[key] != before[key]} <= {name, "search.engines"}


def test_typed_text_may_have_the_quotes_that_a_refusal_asks_for(home):
    setting_text.change(home, {"search.region": '"de"'})
    assert config.load(home).search.region == "de"


@pytest.mark.parametrize("typed", ["english", ""])
def test_wrong_languages_are_reported_once(home, typed):
    with pytest.raises(BadUsage) as refusal:
        setting_text.change(home, {"profile.languages": typed})
    assert str(refusal.value).count("must be") == 1
