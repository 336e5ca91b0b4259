"""Limits and time zones, in this process and on a stopped clock."""

import re
from dataclasses import replace

import pytest
from starlette.routing import Route
from starlette.testclient import TestClient

from agent.base import config
from agent.features.devices.roles import Role
from agent.features.newspaper import editions
from agent.web.app import create_app
from tests.support.application import app_of
from tests.support.pages import SOFTWARE

PORT = 8644


@pytest.fixture
def registry(agent):
    config.change(agent.home, {"devices.address": "https://agent.example"})
    now = agent.now()
    agent.now = lambda: now
    return app_of(agent).devices.registry


@pytest.fixture
def public(agent, registry):
    return TestClient(create_app(app_of(agent), PORT), f"http://127.0.0.1:{PORT}")


def claim(client, link, sender="203.0.113.1"):
    return client.post("/pair", json={"link": link}, headers={"X-Forwarded-For": sender})


def test_wrong_links_make_a_client_wait_and_its_right_link_keeps(agent, registry, public):
    link = registry.add("phone")["link"]
    # Only the last address is the reverse proxy's own word.
    statuses = [claim(public, "guess", f"10.0.0.{n}, 203.0.113.1").status_code for n in range(11)]
    assert statuses == [403] * 10 + [429]
    assert claim(public, link).headers["retry-after"] == "30"
    assert claim(public, registry.add("tablet")["link"], "203.0.113.2").status_code == 200
    later = agent.now() + 30
    agent.now = lambda: later
    assert claim(public, link).json()["name"] == "phone"


def test_forged_addresses_meet_a_common_limit_which_spares_this_machine(registry, public):
    statuses = [claim(public, "guess", f"10.0.0.{n}").status_code for n in range(51)]
    assert statuses == [403] * 50 + [429]
    here = public.post("http://127.0.0.1:1/pair", json=registry.add("here"))
    assert here.status_code == 200


def test_wrong_keys_are_limited_and_lock_nobody_out(registry, public):
    def status(key):
        return public.get(
            "/api/history?q=agents", headers={"Authorization": f"Bearer {key}"}
        ).status_code

    assert [status("guess") for _ in range(11)] == [401] * 10 + [429]
    assert status(claim(public, registry.add("phone")["link"]).json()["key"]) == 200


def test_bad_input_and_a_damaged_file_are_refused_plainly(agent, registry, public):
    for body in (b"", b"[]", b'{"link": 1}', b"\xff"):
        assert "as JSON" in public.post("/pair", content=body).json()["error"]
    assert claim(public, "x" * 5000).status_code == 413
    link, key = registry.add("tablet")["link"], registry.keys.issue("phone", Role.READ)
    (agent.home.path / "devices.json").write_text("[{")
    for answer in (
        public.get("/", headers={"Authorization": f"Bearer {key}"}),
        claim(public, link),
    ):
        assert answer.status_code == 503
        assert str(agent.home.path) not in answer.text


def test_switching_off_needs_no_restart(agent, registry, public):
    key = {"Authorization": f"Bearer {registry.keys.issue('phone', Role.READ)}"}
    assert public.get("/api/history?q=agents", headers=key).status_code == 200
    config.change(agent.home, {"devices.address": ""})
    for headers in (key, {"Authorization": f"Bearer {agent.home.token}"}):
        assert public.get("/api/history?q=agents", headers=headers).status_code == 403


def test_the_newspaper_follows_the_zone_of_the_latest_visit(agent, registry):
    noon = agent.now() // 86_400 * 86_400 - 43_200
    agent.now = lambda: noon + 600
    for minutes, (hours, name) in enumerate([(9, "evening"), (-5, "morning")]):
        visit = replace(SOFTWARE[minutes].observation(), at=noon + 60 * minutes)
        agent.learner.record([replace(visit, utc_offset=hours * 3600)])
        assert editions.edition(agent)["edition"] == name


def test_every_route_is_closed_to_a_stranger_and_all_but_its_calls_to_an_extension(
    registry, public
):
    key = {"Authorization": f"Bearer {registry.keys.issue('laptop', Role.OBSERVE)}"}
    routes = [route for route in public.app.routes if isinstance(route, Route)]
    assert len(routes) > 50
    for route in routes:
        path = re.sub(r"{.*?}", "1", route.path)
        for method in route.methods if path not in ("/pair", "/opensearch.xml") else ():
            assert public.request(method, path).status_code == 401, path
            if not path.startswith("/bridge/"):
                assert public.request(method, path, headers=key).status_code == 403, path
