from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.base import config
from agent.base.errors import BadUsage, Failure
from agent.base.home import Home
from agent.features.devices.keys import LINK_SECONDS, Keys
from agent.features.devices.roles import Role


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


def test_a_code_is_not_a_key_and_neither_is_stored(home):
    keys = Keys(home)
    _, code = keys.invite("phone", Role.READ)
    assert not keys.holder(code)
    assert code not in (home.path / "devices.json").read_text()
    _, key = keys.pair(code)
    assert Keys(home).holder(key).name == "phone"
    assert not keys.pair(key)
    assert key not in (home.path / "devices.json").read_text()


def test_of_several_claims_at_once_one_gets_a_key(home):
    _, code = Keys(home).invite("phone", Role.READ)
    with ThreadPoolExecutor(8) as pool:
        assert sum(map(bool, pool.map(lambda _: Keys(home).pair(code), range(8)))) == 1


@pytest.mark.parametrize(
    ("later", "works"), [(LINK_SECONDS - 1, True), (LINK_SECONDS, False), (-86_400, False)]
)
def test_a_link_is_short_lived(home, later, works):
    _, code = Keys(home, lambda: 1e9).invite("phone", Role.READ)
    assert bool(Keys(home, lambda: 1e9 + later).pair(code)) is works


def test_a_new_link_ends_a_waiting_one_but_never_a_key(home):
    keys = Keys(home)
    first, second = (keys.invite(name, Role.READ)[1] for name in ("my phone", " My  Phone"))
    assert not keys.pair(first)
    _, key = keys.pair(second)
    with pytest.raises(BadUsage, match="paired already"):
        keys.invite("MY PHONE", Role.MANAGE)
    with pytest.raises(Failure, match="The devices are: My Phone"):
        keys.revoke("phone")
    assert keys.holder(key).role is Role.READ


@settings(max_examples=40)
@given(st.text(st.characters(), max_size=12))
def test_a_name_is_refused_or_can_be_removed_as_it_was_typed(tmp_path_factory, name):
    keys = Keys(Home(tmp_path_factory.mktemp("home")))
    try:
        key = keys.issue(name, Role.OBSERVE)
    except BadUsage:
        assert not (name.strip() and name.isprintable())
    else:
        assert keys.holder(key) == keys.revoke(name)
    assert keys.all() == []


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("Agent.Example.com", "https://agent.example.com"),
        (" HTTPS://agent.example.com:443/ ", "https://agent.example.com"),
        ("https://bücher.example:8443", "https://xn--bcher-kva.example:8443"),
        ("https://[FD00:0::1]", "https://[fd00::1]"),
        ("https://192.168.1.5", "https://192.168.1.5"),
    ],
)
def test_the_address_is_kept_as_a_browser_writes_an_origin(home, typed, address):
    assert config.change(home, {"devices.address": typed}).devices.address == address


@pytest.mark.parametrize(
    "typed",
    ["http://a.example", "a.example/agent", "https://me@a.example", "https://", "a b", "a:99999"],
)
def test_any_other_address_is_refused(home, typed):
    with pytest.raises(BadUsage, match="must be an https address with no path"):
        config.change(home, {"devices.address": typed})


@pytest.mark.parametrize("port", [8642, 8643])
def test_the_port_is_its_own(home, port):
    with pytest.raises(BadUsage, match="must differ"):
        config.change(home, {"devices.address": "a.example", "devices.port": port})
