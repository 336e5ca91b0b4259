import asyncio
import gzip
import itertools
import socket
import threading
import tracemalloc

import httpcore
import httpx
import pytest

from agent.base import addresses
from agent.base.fetch import MAX_REDIRECTS, Fetcher, FetchError, FetchTimeout, TooManyRedirects
from tests.support.web import Reply

PAGE = "https://a.example/page"


def fetch(fetcher, url=PAGE, headers=None, **options):
    async def once():
        try:
            request = httpx.Request("GET", url, headers=headers)
            return await fetcher.fetch(request, **{"limit": 100_000, "timeout": 60} | options)
        finally:
            await fetcher.aclose()

    return asyncio.run(once())


def moved(to, **headers):
    return Reply(status=302, headers={"Location": to, **headers})


@pytest.fixture
def fetcher(web):
    return Fetcher(web.url, str(web.ca_file))


def test_any_status_comes_back_inflated(web, fetcher):
    web[PAGE] = Reply(
        gzip.compress("caffè".encode()), status=410, headers={"Content-Encoding": "gzip"}
    )
    response = fetch(fetcher)
    assert (response.status_code, response.text) == (410, "caffè")
    assert web.asked[0].headers["User-Agent"].startswith("personal-searcher/")


def test_an_endless_body_is_cut_off(web, fetcher):
    web[PAGE] = Reply(itertools.repeat(b"x" * 65536))
    with pytest.raises(FetchError, match="larger than 100,000 bytes"):
        fetch(fetcher)


def test_a_compressed_bomb_is_never_held_in_memory(web, fetcher):
    web[PAGE] = Reply(gzip.compress(bytes(50_000_000)), headers={"Content-Encoding": "gzip"})
    tracemalloc.start()
    with pytest.raises(FetchError, match="larger than"):
        fetch(fetcher)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000_000


def test_the_deadline_covers_the_body(web, fetcher):
    released = threading.Event()

    def stalled():
        yield b"start"
        released.wait(60)

    web[PAGE] = Reply(stalled())
    with pytest.raises(FetchTimeout):
        fetch(fetcher, timeout=0.3)
    released.set()


@pytest.mark.parametrize(
    "reply",
    [
        Reply(b"not gzip", headers={"Content-Encoding": "gzip"}),
        Reply(b"?", headers={"Content-Encoding": "br"}),
        moved("ftp://a.example/file"),
        moved("javascript:alert(1)"),
        moved("https://[broken/"),
    ],
)
def test_a_broken_answer_is_a_fetch_error(web, fetcher, reply):
    web[PAGE] = reply
    with pytest.raises(FetchError):
        fetch(fetcher)


def test_redirects_end(web, fetcher):
    web[PAGE] = moved(PAGE)
    with pytest.raises(TooManyRedirects):
        fetch(fetcher)
    assert len(web.asked) == MAX_REDIRECTS + 1


def test_a_redirect_can_be_left_to_the_caller(web, fetcher):
    web[PAGE] = moved("/next")
    assert fetch(fetcher, follow_redirects=False).next_request.url == "https://a.example/next"


def test_cookies_last_for_one_chain_of_redirects(web, fetcher):
    web[PAGE] = moved("/next", **{"Set-Cookie": "seen=1"})
    assert fetch(fetcher).url == "https://a.example/next"
    fetch(fetcher, "https://a.example/later")
    assert [asked.headers["Cookie"] for asked in web.asked] == [None, "seen=1", None]


def test_a_key_does_not_follow_a_redirect_to_another_host(web, fetcher):
    web[PAGE] = moved("https://b.example/")
    fetch(fetcher, headers={"X-API-Key": "secret"})
    assert [asked.headers["X-API-Key"] for asked in web.asked] == ["secret", None]


def test_an_unknown_authority_is_refused(web):
    with pytest.raises(FetchError, match="certificate is not trusted"):
        fetch(Fetcher(web.url))


def test_a_private_address_needs_trust(web):
    with pytest.raises(FetchError, match="private"):
        fetch(Fetcher(), f"{web.url}/page")
    assert not web.asked
    assert fetch(Fetcher(), f"{web.url}/page", trusted=True).status_code == 404


def test_a_redirect_cannot_lead_to_a_private_address(web, fetcher):
    web[PAGE] = moved(f"{web.url}/inside")
    with pytest.raises(FetchError, match="private"):
        fetch(fetcher, trusted=True)
    assert len(web.asked) == 1


def test_a_public_name_that_resolves_to_a_private_address_gets_no_request(web, monkeypatch):
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: resolve("127.0.0.1", *a, **k))
    with pytest.raises(FetchError, match="private"):
        fetch(Fetcher(), f"http://a.example:{web.port}/")
    assert not web.asked


def test_a_peer_whose_address_the_library_does_not_tell_gets_no_request(web, monkeypatch):
    resolve, connect = socket.getaddrinfo, httpcore.AnyIOBackend.connect_tcp

    async def connect_and_tell_nothing(*arguments, **options):
        stream = await connect(*arguments, **options)
        stream.get_extra_info = lambda name: None
        return stream

    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: resolve("127.0.0.1", *a, **k))
    monkeypatch.setattr(
        addresses, "FAKE_IP_PREFIXES", ("127.0.0.1",)
    )  # Or it is refused in any case.
    monkeypatch.setattr(httpcore.AnyIOBackend, "connect_tcp", connect_and_tell_nothing)
    with pytest.raises(FetchError, match="private"):
        fetch(Fetcher(), f"http://a.example:{web.port}/")
    assert not web.asked


def test_a_vpns_stand_in_for_a_public_address_is_not_private(web, monkeypatch):
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: resolve("127.0.0.1", *a, **k))
    monkeypatch.setattr(addresses, "FAKE_IP_PREFIXES", ("127.0.0.1",))
    assert fetch(Fetcher(), f"http://a.example:{web.port}/").status_code == 404
