"""The installed command behind a real nginx, reached by scripts, an extension and a phone."""

import json
import re
import ssl
import threading
from dataclasses import dataclass

import httpx
import psutil
import pytest

from agent.features.newspaper.editions import feed_key
from tests.support.chromium import chromium
from tests.support.engines import ADDRESSES, AGENTS, answer, play
from tests.support.nginx import HOST, nginx, server_block
from tests.support.pages import SOFTWARE
from tests.support.product import PATIENCE, Product, eventually, free_port, make_home
from tests.support.web import Web

EXTENSION = {"Origin": "moz-extension://12-34"}
PAGE = {"Accept": "text/html"}


@dataclass
class Server:
    product: Product
    web: Web
    port: int
    careless_ports: list[int]  # Reverse proxies that set other headers.
    mistaken_ports: list[int]  # Reverse proxies that forward to `ui.port`.

    @property
    def address(self):
        return f"https://{HOST}:{self.port}"

    def ask(self, method, path, key=None, headers=None, port=None, **body):
        headers = (headers or {}) | ({"Authorization": f"Bearer {key}"} if key else {})
        trust = ssl.create_default_context(cafile=self.web.ca_file)
        url = f"https://127.0.0.1:{port or self.port}{path}"
        with httpx.Client(verify=trust, trust_env=False, timeout=PATIENCE) as client:
            name = {"sni_hostname": HOST}
            return client.request(method, url, headers=headers, extensions=name, **body)

    def link(self, name, role="read"):
        with self.product.api() as api:
            reply = api.post("/api/operations/devices.add", json={"args": [name, role]})
        return reply.json()["result"]["link"]

    def key(self, name, role):
        return self.ask("POST", "/pair", json={"link": self.link(name, role)}).json()["key"]


@pytest.fixture(scope="module")
def server(tmp_path_factory, describer):
    folder = tmp_path_factory.mktemp("devices")
    web = Web(folder)
    home, chain = make_home(folder / "home", web), web.authority.chain(HOST)
    with Product(home) as product:
        ui, target = product.settings.ui.port, free_port()
        local = {"X-Forwarded-For": "127.0.0.1", "X-Forwarded-Proto": "http"}
        careless = [{}, {"Host": f"127.0.0.1:{ui}"}, {"Host": f"{home.ui_host}:{ui}"} | local]
        ports = [free_port() for _ in careless]
        server = Server(product, web, free_port(), ports, [free_port(), free_port()])
        bare = server_block(chain, server.mistaken_ports[1], ui, {})
        blocks = [
            server_block(chain, server.port, target),
            *(server_block(chain, p, target, h) for p, h in zip(ports, careless, strict=True)),
            server_block(chain, server.mistaken_ports[0], ui),
            bare.replace("proxy_http_version 1.1", "proxy_http_version 1.0"),
        ]
        product.configure({"devices.address": server.address, "devices.port": target})
        with nginx(folder, blocks, server.port):
            product.start().read(article.line() for article in SOFTWARE[1:4])
            yield server
    web.close()


def test_every_port_stays_on_loopback(server):
    service, settings = psutil.Process(server.product.process.pid), server.product.settings
    sockets = (s for each in [service, *service.children()] for s in each.net_connections())
    listening = {tuple(each.laddr) for each in sockets if each.status == "LISTEN"}
    ports = settings.proxy.port, settings.ui.port, settings.devices.port
    assert listening == {("127.0.0.1", port) for port in ports}


def test_the_token_works_here_and_through_no_reverse_proxy(server):
    home = server.product.home
    with server.product.api() as api:
        assert api.get("/api/history?q=agents").status_code == 200
    for port in [server.port, *server.careless_ports, *server.mistaken_ports]:
        answers = [
            server.ask("GET", "/api/history?q=agents", home.token, port=port),
            server.ask("GET", f"/?token={home.token}", port=port),
            server.ask("GET", "/", headers={"Cookie": f"token={home.token}"}, port=port),
            server.ask("GET", f"/newspaper.atom?key={feed_key(home)}", port=port),
            server.ask("GET", "/proxy.pac", port=port),
        ]
        assert {each.status_code for each in answers} <= {401, 403}
        assert not any(home.ui_host in f"{each.headers} {each.text}" for each in answers)


def test_a_key_works_whatever_the_headers(server):
    key = server.key("script", "read")
    for port in server.careless_ports:
        assert SOFTWARE[1].url in server.ask("GET", "/api/history?q=agents", key, port=port).text
        assert f"{server.address}/search" in server.ask("GET", "/opensearch.xml", port=port).text


@pytest.mark.parametrize("role", ["observe", "read", "manage"])
def test_a_key_is_limited_to_its_job(server, role):
    key = server.key(f"a key to {role}", role)
    allowed_to = {
        "POST /bridge/restricted": {"observe"},
        "GET /api/history?q=agents": {"read", "manage"},
        "GET /reading": {"read", "manage"},
        "GET /": {"read", "manage"},
        "POST /resume": {"read", "manage"},
        "GET /export": {"manage"},
        "POST /forget": {"manage"},
        "POST /exclude": {"manage"},
        "POST /profile/999/delete": {"manage"},
        "POST /settings": {"manage"},
        "POST /devices": {"manage"},
        "GET /setup": set(),
        "GET /setup%0A": set(),
        "POST /api/operations/devices.listed": set(),
    }
    for call, roles in allowed_to.items():
        assert (server.ask(*call.split(), key).status_code != 403) == (role in roles), call


def test_an_extension_gets_an_observing_key_and_its_page_is_learned(server):
    link, page = server.link("laptop extension", "manage"), SOFTWARE[0]
    preflight = server.ask("OPTIONS", "/pair", headers=EXTENSION)
    assert preflight.headers["access-control-allow-origin"] == EXTENSION["Origin"]
    paired = server.ask("POST", "/pair", headers=EXTENSION, json={"link": link}).json()
    assert paired["role"] == "observe"
    assert server.ask("POST", "/pair", headers=EXTENSION, json={"link": link}).status_code == 403

    def visits_after_a_report():
        report = {"origin": f"https://{page.site}", "url": page.url, "view": "a", "in_view": True}
        report |= {"seconds": 4, "html": page.html, "utc_offset": 19_800}
        reply = server.ask("POST", "/bridge/report", paired["key"], EXTENSION, json=report)
        assert reply.json()["window"].startswith(f"{server.address}/page?")
        return server.product.sql("SELECT 1 FROM visits WHERE utc_offset = 19800")

    eventually(visits_after_a_report)
    devices = json.loads((server.product.home.path / "devices.json").read_text())
    with server.product.api() as api:
        export = api.get("/export").text
    assert page.url in export
    assert not any(secret in export for secret in [paired["key"], *(d["digest"] for d in devices)])


def test_a_phone_pairs_searches_can_install_and_is_removed(server, playwright):
    product, web = server.product, server.web
    play(web, duckduckgo=AGENTS)
    phone = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
    with chromium(playwright, web.url, [web.ca_file], **phone) as browser:
        tab = browser.new_page()
        assert tab.goto(server.address).status == 401
        link = product.run("devices", "add", "phone").stdout.strip()
        for method in ("HEAD", "GET"):  # As a chat's preview does, even if it sends the code.
            assert server.ask(method, f"/pair?link={link.partition('#')[2]}").status_code == 200
        tab.goto(link)
        assert not browser.cookies()
        tab.get_by_role("button", name="Pair").tap()
        tab.wait_for_url(f"{server.address}/")
        [cookie] = browser.cookies()
        assert (cookie["name"], cookie["secure"], cookie["httpOnly"]) == (
            "__Host-device",
            True,
            True,
        )
        assert tab.locator(".masthead nav a").all_inner_texts() == [
            "Today",
            "Search",
            "Reading",
            "Profile",
        ]
        problems = browser.new_cdp_session(tab).send("Page.getInstallabilityErrors")
        assert problems["installabilityErrors"] == []

        slow_engine = threading.Event()
        web[ADDRESSES["mwmbl"]] = lambda _: slow_engine.wait(PATIENCE) and answer("mwmbl", [])
        tab.goto(f"{server.address}/search?q=agents", wait_until="commit")
        tab.locator("#results .result").first.wait_for()
        assert tab.evaluate("document.readyState") == "loading"  # nginx holds no draft back.
        slow_engine.set()
        forged = {"Cookie": f"__Host-device={cookie['value']}"}
        for origin in ({}, {"Origin": "https://site.example"}):
            assert server.ask("POST", "/pause", headers=forged | origin).status_code == 403
        again = server.ask("POST", "/pair", headers=PAGE, data={"link": link})
        assert (again.status_code, "used up" in again.text) == (403, True)

        [listed] = (each for each in product.json("devices")["devices"] if each["name"] == "phone")
        assert listed["paired"] and listed["last_used_at"]
        assert product.json("devices", "remove", "Phone") == {"removed": "phone"}
        assert tab.goto(f"{server.address}/reading").status == 401


def test_the_page_makes_a_link_and_takes_it_back(server):
    key = server.key("laptop", "manage")
    page = server.ask("POST", "/devices", key, PAGE, data={"name": "<b>tablet", "role": "read"})
    assert "as a QR code" in page.text
    assert "<b>" not in page.text
    link = re.search(r'id="link">([^<]+)', page.text)[1]
    server.ask("POST", "/devices/remove", key, PAGE, data={"name": "<b>tablet"})
    assert server.ask("POST", "/pair", json={"link": link}).status_code == 403
