"""What passes through the running proxy, byte for byte, and what the service is given."""

import gzip
import threading

import pytest

from proxy_addons.documents import LARGEST_PAGE
from tests.support.product import PATIENCE
from tests.support.proxy import ELEMENT, NAVIGATION
from tests.support.web import Reply

PAGE = b"<!doctype html><html><head><title>Agents</title></head><body>caff\xc3\xa8</body></html>"
WITH_SCRIPT = PAGE.replace(b"<head>", b"<head>" + ELEMENT)
POLICY = "Content-Security-Policy"


@pytest.fixture
def url(request):
    return f"https://site.example/{abs(hash(request.node.name))}"


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_page_gets_the_script_and_the_service_gets_the_original(proxy, scheme):
    url = f"{scheme}://site.example/caff%C3%A8?id=7"
    headers = {"Content-Encoding": "gzip", "Set-Cookie": "secret=1"}
    proxy.web[url] = Reply(gzip.compress(PAGE), headers=headers)
    sent = NAVIGATION if scheme == "https" else {"Accept": NAVIGATION["Accept"]}
    with proxy.client() as client:
        for _ in range(2):  # The second request shows that the connection is reusable.
            assert client.get(url, headers=sent | {"Cookie": "secret=2"}).content == WITH_SCRIPT
    headers, body = proxy.copies()[url.replace("%C3%A8", "è")]
    assert body == PAGE
    assert headers["Authorization"] == f"Bearer {proxy.home.token}"
    assert [headers[f"X-{name}"] for name in ("Url", "Script", "Prefetch")] == [url, "1", "0"]
    assert "secret" not in str(headers)


@pytest.mark.parametrize(
    ("robots", "is_noindex"),
    [("googlebot: noindex, nofollow", True), ("none", True), ("max-image-preview:none", False)],
)
def test_a_noindex_header_is_noted_in_the_page_which_is_not_copied(proxy, url, robots, is_noindex):
    proxy.web[url] = Reply(PAGE, headers={"X-Robots-Tag": robots})
    assert (b"<script data-noindex>" in proxy.get(url).content) == is_noindex
    assert proxy.copies()[url][1] == (b"" if is_noindex else PAGE)


@pytest.mark.parametrize(
    ("credentials", "cache_control", "access"),
    [
        ({"Cookie": "session=1"}, "max-age=0, private", "restricted"),
        ({"Cookie": "session=1"}, "no-store", "restricted"),
        ({"Authorization": "Basic YTpi"}, "no-cache", "restricted"),
        ({"Cookie": "session=1"}, "no-cache", "unknown"),
        ({"Cookie": "session=1"}, "public, max-age=60", "open"),
        ({}, "private", "open"),
    ],
)
def test_who_may_see_a_page_is_passed_on(proxy, url, credentials, cache_control, access):
    proxy.web[url] = Reply(PAGE, headers={"Cache-Control": cache_control})
    content = proxy.get(url, NAVIGATION | credentials).content
    assert (b"<script data-restricted>" in content) == (access == "restricted")
    assert proxy.copies()[url][0]["X-Access"] == access


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("host", ["xn--bcher-kva.example", "xn--strae-oqa.example"])
def test_a_host_in_another_alphabet_is_passed_on_as_the_browser_wrote_it(proxy, scheme, host):
    proxy.web[url := f"{scheme}://{host}/"] = PAGE
    assert proxy.get(url).content == WITH_SCRIPT
    assert url in proxy.copies()


@pytest.mark.parametrize(
    ("asking", "reply"),
    [
        ({"Sec-Fetch-Mode": "cors", "Sec-Fetch-Dest": "empty"}, Reply('{"x":"<b>1</b>"}')),
        ({"Sec-Fetch-Dest": "iframe"}, Reply(PAGE)),
        ({}, Reply(PAGE, status=404)),
        ({}, Reply(PAGE, status=302, headers={"Location": "/elsewhere"})),
        ({"Range": "bytes=0-9"}, Reply(PAGE[:10], status=206)),
        ({}, Reply(PAGE, "text/plain")),
        ({}, Reply(PAGE, None)),
        ({}, Reply(PAGE, headers={"Content-Type": "text/plain"})),
        ({}, Reply(b"")),
        ({}, Reply(PAGE, headers={"Content-Encoding": "dcb"})),
        ({}, Reply(PAGE, headers={"Content-Encoding": "gzip"})),
        ({}, Reply(gzip.compress(gzip.compress(PAGE)), headers={"Content-Encoding": "gzip, gzip"})),
        ({}, Reply(PAGE, headers={"Content-Disposition": "Attachment; filename=a.html"})),
        ({}, Reply(PAGE + b" " * LARGEST_PAGE)),
    ],
)
def test_all_else_passes_unchanged_and_uncopied(proxy, url, asking, reply):
    proxy.web[url] = reply
    with proxy.client() as client, client.stream("GET", url, headers=NAVIGATION | asking) as answer:
        assert answer.status_code == reply.status
        body = b"".join(answer.iter_raw())
    assert body == (reply.body.encode() if isinstance(reply.body, str) else reply.body)
    assert url not in proxy.copies()


def test_a_script_on_a_plain_http_page_may_ask_for_html(proxy):
    proxy.web["http://site.example/part"] = PAGE.decode()
    asking = {"Accept": "text/html, application/xhtml+xml", "Referer": "http://site.example/"}
    assert proxy.get("http://site.example/part", asking).content == PAGE


@pytest.mark.parametrize(
    "reply",
    [
        Reply(b"%PDF-1.7", "application/pdf"),
        Reply(PAGE, "application/xhtml+xml"),
        Reply(PAGE, headers={POLICY: "sandbox; default-src 'none'"}),
        Reply(PAGE, headers={"Unencoded-Digest": "sha-256=:a:"}),
        Reply(PAGE.decode().encode("utf-16-le"), "text/html; charset=UTF-16LE"),
        Reply(PAGE.decode().encode("utf-16"), "text/html"),
    ],
)
def test_where_no_script_can_run_the_document_is_only_copied(proxy, url, reply):
    proxy.web[url] = reply
    response = proxy.get(url)
    assert response.content == reply.body
    assert response.headers.get(POLICY) == reply.headers.get(POLICY)
    headers, body = proxy.copies()[url]
    assert (headers["X-Script"], body) == ("0", reply.body)


def test_a_service_workers_navigation_and_a_prefetch_are_documents(proxy, url):
    proxy.web[url] = Reply(PAGE)
    for extra in ({"Sec-Fetch-Dest": "empty"}, {"Sec-Purpose": "prefetch;prerender"}):
        assert proxy.get(url, NAVIGATION | extra).content == WITH_SCRIPT
        assert proxy.copies()[url][0]["X-Prefetch"] == str(int("Sec-Purpose" in extra))


@pytest.mark.parametrize("status", [200, 304])
def test_every_policy_is_amended(proxy, url, status):
    policies = [(POLICY, "script-src a"), (POLICY, "frame-src b")]
    headers = [*policies, (f"{POLICY}-Report-Only", "script-src c")]
    proxy.web[url] = Reply(PAGE * (status == 200), status=status, headers=headers)
    got = proxy.get(url).headers
    assert got.get_list(POLICY)[0].startswith("script-src a; script-src-elem a 'sha256-")
    assert got.get_list(POLICY)[1] == "frame-src b https://agent.invalid/frame"
    assert "'sha256-" in got[f"{POLICY}-Report-Only"]


def test_an_excluded_address_is_not_copied(proxy):
    proxy.web["https://site.example/checkout"] = Reply(PAGE)
    proxy.web["http://mail.site.example/"] = Reply(PAGE)
    assert proxy.get("https://site.example/checkout").content == WITH_SCRIPT
    assert proxy.get("http://mail.site.example/").content == PAGE
    assert not [url for url in proxy.copies() if "checkout" in url or "mail" in url]


def test_while_paused_the_script_is_told_so_and_there_is_no_copy(proxy, url):
    proxy.web[url] = Reply(PAGE, headers={"ETag": '"1"'})
    proxy.home.pause()
    response = proxy.get(url)
    proxy.home.resume()
    assert response.content == WITH_SCRIPT.replace(b"<script>", b"<script data-paused>", 1)
    assert "ETag" not in response.headers
    assert url not in proxy.copies()


@pytest.mark.parametrize(
    ("kind", "first"), [("text/event-stream", b"data: 1\n\n"), ("text/html", b"<head></head><p>")]
)
def test_the_first_bytes_do_not_wait_for_the_rest(proxy, url, kind, first):
    seen, waits = threading.Event(), []

    def body():
        yield first
        waits.append(seen.wait(PATIENCE / 2))
        yield b"rest"

    proxy.web[url] = Reply(body(), kind)
    with proxy.client() as client, client.stream("GET", url, headers=NAVIGATION) as response:
        chunks = response.iter_raw()
        received = b""
        while not received.endswith(first[-3:]):  # The script is longer than one TLS record.
            received += next(chunks)
        assert received.replace(ELEMENT, b"") == first
        seen.set()
        assert b"".join(chunks) == b"rest"
    assert waits == [True]


def test_an_upload_arrives_whole_and_its_answer_is_left_alone(proxy, url):
    proxy.web[url] = lambda asked: Reply(PAGE + asked.body)
    upload = [bytes([number]) * 50_000 for number in range(20)]
    with proxy.client() as client:
        for content in (iter(upload), b"".join(upload)):
            response = client.post(url, content=content, headers=NAVIGATION)
            assert response.content == PAGE + b"".join(upload)
    assert url not in proxy.copies()


def test_an_engines_answer_to_its_form_gets_the_script_but_is_not_copied(proxy):
    proxy.web[url := "https://html.duckduckgo.com/html/"] = Reply(PAGE)
    with proxy.client() as client:
        assert client.post(url, data={"q": "agents"}, headers=NAVIGATION).content == WITH_SCRIPT
    assert url not in proxy.copies()


def test_a_body_with_trailers_ends(proxy):
    with proxy.connect("site.example:80") as tunnel:
        tunnel.sendall(
            b"POST / HTTP/1.1\r\nHost: site.example\r\nTransfer-Encoding: chunked\r\n\r\n"
            b"1\r\nx\r\n0\r\nChecksum: 1\r\n\r\n"
        )
        assert tunnel.recv(4096).startswith(b"HTTP/1.1 404")
