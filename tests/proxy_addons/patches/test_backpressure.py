"""HTTP/2 through the running proxy, with one end that stops reading."""

import pytest

from proxy_addons.patches.backpressure import STREAM_WINDOW
from tests.support.http2 import Http2Client, Http2Web
from tests.support.product import eventually, make_home
from tests.support.proxy import Proxy
from tests.support.web import Reply, Web

BLOCK = bytes(1 << 16)
BLOCKS = 640
# The proxy's window, the reader's own, and one block in hand.
MOST_IN_FLIGHT = STREAM_WINDOW + (1 << 20) + len(BLOCK)


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    web = Web(tmp_path_factory.mktemp("web"))
    web["https://site.example/*"] = "small"
    upstream = Http2Web(web, tmp_path_factory.mktemp("http2"))
    home = make_home(tmp_path_factory.mktemp("proxy") / "home", upstream)
    with Proxy(home, upstream).start() as proxy:
        yield proxy
    upstream.close()
    web.close()
    assert "Unexpected" not in proxy.log.read_text()


class Body:
    taken = 0

    def __iter__(self):
        for _ in range(BLOCKS):
            self.taken += len(BLOCK)
            yield BLOCK


def taken_in_a_stall(client, body):
    """How many bytes were sent before the stall. Other requests must be answered meanwhile."""

    def has_stopped():
        before = body.taken
        for _ in range(5):
            assert client.finish(client.request("/small")) == len("small")
        return before >= STREAM_WINDOW // 2 and before == body.taken

    eventually(has_stopped)
    return body.taken


def test_a_stalled_download_pauses_its_server_and_then_goes_on(proxy):
    proxy.web.web["https://site.example/video"] = Reply(body := Body(), "video/mp4")
    client = Http2Client(proxy, "site.example")
    client.stalled.add(video := client.request("/video"))
    assert taken_in_a_stall(client, body) <= MOST_IN_FLIGHT
    client.stalled.clear()
    assert client.finish(video) == BLOCKS * len(BLOCK)


def test_a_stalled_upload_pauses_the_browser_and_then_goes_on(proxy):
    client = Http2Client(proxy, "site.example")
    upload = client.request("/upload", body := Body())
    assert taken_in_a_stall(client, body) <= MOST_IN_FLIGHT
    proxy.web.reading.set()
    client.finish(upload)
    assert client.headers[upload]["x-uploaded"] == str(BLOCKS * len(BLOCK))


def test_abandoned_streams_do_not_use_up_the_connection(proxy):
    client = Http2Client(proxy, "site.example")
    for _ in range(7):
        proxy.web.web["https://site.example/video"] = Reply(body := Body(), "video/mp4")
        client.stalled.add(video := client.request("/video"))
        taken_in_a_stall(client, body)
        client.h2.reset_stream(video, 8)
    assert client.finish(client.request("/small")) == len("small")


def test_a_header_that_ends_in_a_space_is_left_to_the_browser(proxy):
    proxy.web.web["https://loose.example/"] = Reply("Hello", headers={"vary": "origin "})
    client = Http2Client(proxy, "loose.example")
    assert client.finish(stream := client.request("/")) == len("Hello")
    assert client.headers[stream]["vary"] == "origin "
