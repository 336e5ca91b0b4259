import ssl
from contextlib import suppress

import httpx
import pytest
from mitmproxy.test import tflow

from agent.base.config import LiveSettings
from agent.base.tunnels import Tunnels
from proxy_addons.auto_tunnel import MAX_FAILURES
from proxy_addons.local_addresses import LocalAddressGuard
from proxy_addons.local_hosts import LocalHosts
from tests.support.neighbourhood import LOCAL, PUBLIC, Listener, start_proxy
from tests.support.proxy import ELEMENT, NAVIGATION
from tests.support.web import Web

BROWSER = {"User-Agent": "Mozilla/5.0"}
FROM_PUBLIC = BROWSER | {"Referer": "https://public.example/"}


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    web = Web(tmp_path_factory.mktemp("web"))
    with start_proxy(tmp_path_factory.mktemp("proxy") / "home", web) as proxy:
        yield proxy
    web.close()
    assert "Unexpected" not in proxy.log.read_text()


@pytest.fixture
def local():
    with Listener(LOCAL) as listener:
        yield listener


@pytest.mark.parametrize("host", [LOCAL, "localhost", "nas.example"])
@pytest.mark.parametrize(
    ("headers", "is_allowed"),
    [
        (FROM_PUBLIC, False),
        (BROWSER, False),
        ({"Origin": "null"}, False),
        ({"Origin": "https://public.example", "Referer": "http://localhost/"}, False),
        (NAVIGATION | {"Sec-Fetch-Dest": "iframe", "Sec-Fetch-Site": "cross-site"}, False),
        (NAVIGATION | FROM_PUBLIC | {"Sec-Fetch-Site": "cross-site"}, True),
        (BROWSER | {"Referer": "http://localhost:3000/"}, True),
        ({}, True),
    ],
)
def test_who_may_reach_a_local_address(proxy, local, host, headers, is_allowed):
    url = f"http://{host}:{local.port}"
    assert proxy.get(f"{url}/get", headers).status_code == (200 if is_allowed else 403)
    with proxy.client() as client, suppress(httpx.TransportError):
        client.post(f"{url}/post", content=b"x", headers=headers)
    assert local.reached == (["/get", "/post"] if is_allowed else [])


def test_a_public_name_that_turns_local_gains_nothing(proxy, local):
    headers = BROWSER | {"Referer": "http://rebinding.example/"}
    with Listener(PUBLIC) as public:
        assert proxy.get(f"http://rebinding.example:{public.port}/", headers).status_code == 200
    answers = [proxy.get(f"http://rebinding.example:{local.port}/", headers) for _ in range(2)]
    assert [answer.status_code for answer in answers] == [502, 403]
    tab = headers | {"Accept": NAVIGATION["Accept"]}
    assert "Refresh" not in proxy.get(f"http://rebinding.example:{local.port}/", tab).headers
    assert local.reached == []


def test_a_site_goes_on_working_as_its_name_moves_with_the_network(proxy):
    """A captive portal or a VPN makes a name local for a while."""
    tls, away = proxy.web.authority.context("roaming.example"), proxy.home.path / "away"
    own = BROWSER | {"Referer": "https://roaming.example/"}
    with Listener(LOCAL, tls) as local, Listener(PUBLIC, tls) as public, proxy.client() as kept:
        inside, outside = (f"https://roaming.example:{each.port}/" for each in (local, public))
        assert kept.get(inside, headers=own).status_code == 200
        away.touch()
        assert proxy.get(outside, FROM_PUBLIC).status_code == 200
        assert ELEMENT in proxy.get(outside).content
        assert kept.get(inside, headers=FROM_PUBLIC).status_code == 403
        away.unlink()
        assert [proxy.get(inside, each).status_code for each in (own, FROM_PUBLIC)] == [200, 403]


def test_a_name_that_leads_to_a_local_address_is_learned_from_only_on_request(proxy):
    with Listener(LOCAL, proxy.web.authority.context("wiki.example")) as local:
        url = f"https://wiki.example:{local.port}/"
        assert proxy.get(url, FROM_PUBLIC).status_code == 403
        assert ELEMENT not in proxy.get(url).content
        proxy.configure({"privacy.always": ["wiki.example"]})
        assert ELEMENT in proxy.get(url).content


def test_a_browser_gets_a_tunnel_to_a_local_address_only_if_the_user_names_it(proxy):
    trust = ssl.create_default_context(cafile=proxy.web.ca_file)
    through = httpx.Proxy(proxy.proxy_url, headers=BROWSER)
    with (
        Listener(LOCAL, proxy.web.authority.context("mail.firm.example")) as local,
        httpx.Client(proxy=through, verify=trust) as client,
    ):
        url = f"https://mail.firm.example:{local.port}/"
        for _ in range(MAX_FAILURES + 1):
            with pytest.raises(httpx.ConnectError):
                client.get(url)
        assert local.reached == []
        assert "tunnels add" in proxy.log.read_text()
        Tunnels(proxy.home).choose("firm.example")
        assert client.get(url).status_code == 200


@pytest.mark.parametrize(
    ("address", "is_allowed"),
    [("127.0.0.1", True), ("::1", True), ("::ffff:127.0.0.1", True), ("192.168.1.7", False)],
)
def test_only_this_machine_may_be_a_client(home, address, is_allowed):
    client = tflow.tclient_conn()
    client.peername = (address, 50_000)
    LocalAddressGuard(LiveSettings(home), Tunnels(home), LocalHosts()).client_connected(client)
    assert (client.error is None) is is_allowed
