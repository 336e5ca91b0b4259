import asyncio
import re

import pytest
from mitmproxy import http
from mitmproxy.test import tflow

from agent.page_scripts import ROLES, SCRIPT, frame_url
from proxy_addons.frame_server import LARGEST_CALL, FrameServer

OURS = "https://agent.invalid"


class Recorder:
    def __init__(self):
        self.paths = []

    async def call(self, path, body, headers):
        self.paths.append(path)
        return 200, b"{}"


def exchange(method, url, headers=None):
    service = Recorder()
    flow = tflow.tflow(req=http.Request.make(method, url, b"{}" if method == "POST" else b""))
    flow.live = True
    flow.request.headers.update(headers or {})
    addon = FrameServer(service)
    addon.requestheaders(flow)
    if not flow.error:
        asyncio.run(addon.request(flow))
    return flow, service.paths


def test_the_script_is_safe_to_put_into_any_page():
    assert SCRIPT.isascii()
    assert not re.search(rb"<(meta|!--|/?script)|[\r\x00\x1b]", SCRIPT, re.IGNORECASE)


@pytest.mark.parametrize("role", ROLES)
def test_frames_are_served_without_the_service(role):
    flow, asked = exchange("GET", f"{frame_url('https')}?{role}")
    assert (flow.response.status_code, asked) == (200, [])


def test_the_frames_calls_are_passed_on():
    flow, asked = exchange("POST", f"{OURS}/call/links", {"Origin": OURS})
    assert (flow.response.content, asked) == (b"{}", ["/bridge/links"])


@pytest.mark.parametrize(
    ("method", "path", "headers"),
    [
        ("POST", "/call/links", {}),
        ("POST", "/call/links", {"Origin": "https://site.example"}),
        ("POST", "/call/links", {"Origin": "null"}),
        ("OPTIONS", "/call/links", {"Origin": "https://site.example"}),
        ("POST", "/call/document", {"Origin": OURS}),
        ("POST", "/call/../api/search", {"Origin": OURS}),
        ("POST", "/call/report", {"Origin": OURS, "Content-Length": str(LARGEST_CALL + 1)}),
        ("POST", "/call/report", {"Origin": OURS, "Transfer-Encoding": "chunked"}),
    ],
)
def test_nothing_else_reaches_the_service(method, path, headers):
    flow, asked = exchange(method, OURS + path, headers)
    assert flow.error
    assert not asked


def test_other_hosts_are_left_alone():
    flow, _ = exchange("GET", "https://site.example/frame?marks")
    assert (flow.response, flow.error) == (None, None)
