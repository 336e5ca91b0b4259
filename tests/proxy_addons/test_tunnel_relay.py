"""Bytes through a tunnel of the running proxy, between two sockets of our own."""

import random
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest

from tests.support.neighbourhood import PUBLIC, Listener, start_proxy
from tests.support.product import PATIENCE, eventually
from tests.support.web import Web

DATA = random.Random(0).randbytes(20_000_000)


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    web = Web(tmp_path_factory.mktemp("web"))
    with start_proxy(tmp_path_factory.mktemp("proxy") / "home", web) as proxy:
        proxy.configure({"privacy.never": ["public.example"]})
        yield proxy
    web.close()
    assert proxy.log.read_text() == "ready\n"


def client_hello():
    sent = ssl.MemoryBIO()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    with suppress(ssl.SSLWantReadError):
        context.wrap_bio(ssl.MemoryBIO(), sent, server_hostname="public.example").do_handshake()
    return sent.read()


@contextmanager
def tunnel(proxy):
    """The browser's end and the server's. What follows the hello is never looked at."""
    with (
        socket.create_server((PUBLIC, 0)) as listener,
        proxy.connect(f"public.example:{listener.getsockname()[1]}") as browser,
    ):
        browser.sendall(hello := client_hello())
        with listener.accept()[0] as server:
            server.settimeout(PATIENCE)
            assert server.recv(len(hello), socket.MSG_WAITALL) == hello
            yield browser, server


def send(end):
    chance, sent = random.Random(1), 0
    while sent < len(DATA):
        sent += end.send(DATA[sent : sent + chance.choice([1, 900, 70_000, 2_000_000])])


def receive(end, more=0):
    with end.makefile("rb") as file:
        return file.read(len(DATA) + more)


def test_both_directions_arrive_whole_and_in_order(proxy):
    with tunnel(proxy) as ends, ThreadPoolExecutor(4) as threads:
        threads.map(send, ends)
        assert [received == DATA for received in threads.map(receive, ends)] == [True, True]


def test_all_that_a_server_sent_before_it_closed_arrives_and_then_the_end(proxy):
    with tunnel(proxy) as (browser, server), ThreadPoolExecutor() as threads:
        threads.submit(send, server).add_done_callback(lambda _: server.close())
        assert receive(browser, more=1) == DATA


@pytest.mark.parametrize("reader", [0, 1], ids=["browser", "server"])
def test_an_end_that_stops_reading_holds_the_other_up_and_may_then_leave(proxy, reader):
    handles = psutil.Process(proxy.process.pid).num_fds
    before = handles()
    with tunnel(proxy) as ends:
        ends[1].sendall(b"answer")
        assert ends[0].recv(6) == b"answer"
        sender = ends[1 - reader]
        sender.settimeout(1)
        with pytest.raises(TimeoutError):
            for _ in range(10):  # Far more than the sockets on the way can hold.
                sender.sendall(DATA)
        ends[reader].close()
    eventually(lambda: handles() <= before)


def test_a_client_that_speaks_tls_to_the_proxy_gets_its_tunnel_whole(proxy):
    trust = ssl.create_default_context(cafile=proxy.home.ca_cert)
    trust.check_hostname = False
    secure = httpx.Proxy(proxy.proxy_url.replace("http:", "https:"), ssl_context=trust)
    sites = ssl.create_default_context(cafile=proxy.web.ca_file)
    with (
        Listener(PUBLIC, proxy.web.authority.context("public.example")) as site,
        httpx.Client(proxy=secure, verify=sites, timeout=PATIENCE, trust_env=False) as client,
    ):
        site.pages["/"] = page = "long " * 100_000
        assert client.get(f"https://public.example:{site.port}/").text == page
