"""Answers that break the standard, and that browsers show all the same."""

import socket
import threading

import pytest

from tests.support.neighbourhood import LOCAL, start_proxy
from tests.support.web import Web

OK, LENGTH, CHUNKED = "HTTP/1.1 200 OK", "Content-Length: 5", "Transfer-Encoding: chunked"
CHUNKS = "5\r\nHello\r\n0\r\n\r\n"


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    web = Web(tmp_path_factory.mktemp("web"))
    with start_proxy(tmp_path_factory.mktemp("proxy") / "home", web) as proxy:
        yield proxy
    web.close()
    assert "Unexpected" not in proxy.log.read_text()


def passed_on(proxy, *lines):
    """What the proxy makes of a server that sends these lines and hangs up."""
    with socket.create_server((LOCAL, 0)) as server:

        def answer():
            with server.accept()[0] as connection:
                connection.recv(4096)
                connection.sendall("\r\n".join(lines).encode())

        threading.Thread(target=answer, daemon=True).start()
        return proxy.get(f"http://{LOCAL}:{server.getsockname()[1]}/", {})


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ([OK, LENGTH, LENGTH], "Hello"),
        ([OK, "Content-Length: 005"], "Hello"),
        ([OK, "Content-Length:"], "Hello"),
        ([OK, "Content-Length: 2", CHUNKED], CHUNKS),
        ([OK, CHUNKED, CHUNKED], CHUNKS),
        ([OK, LENGTH, "Transfer-Encoding: identity"], "Hello"),
        (["HTTP/1.0 200 OK", CHUNKED], "Hello"),
        ([OK, "Last Modified: today", ": nameless", OK, LENGTH], "Hello"),
        (["", OK, LENGTH], "Hello"),
        (["HTTP/1.1 100 Continue", "", "HTTP/1.1 103 Early Hints", "Link: </a>", "", OK], "Hello"),
    ],
)
def test_a_sloppy_answer_arrives(proxy, head, body):
    response = passed_on(proxy, *head, "Vary : a,", "  b", "", body)
    assert (response.status_code, response.text, response.headers["Vary"]) == (200, "Hello", "a, b")


def test_an_empty_answer_needs_no_chunks(proxy):
    assert passed_on(proxy, "HTTP/1.1 204 No Content", CHUNKED, "", "").status_code == 204


def test_two_lengths_that_differ_are_refused(proxy):
    assert passed_on(proxy, OK, LENGTH, "Content-Length: 2", "", "Hello").status_code == 502
