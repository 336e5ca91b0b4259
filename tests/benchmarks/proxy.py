"""The proxy's speed beside a direct connection, Privoxy and a buffering addon, and its memory.

All over HTTPS. The played web is itself a proxy, so "direct" is a client that talks straight to it.
"""

import gzip
import os
import ssl
import statistics
import subprocess
import threading
import time
import zlib
from contextlib import contextmanager
from functools import partial
from itertools import repeat

import brotli
import httpx
import psutil
import zstandard
from playwright.sync_api import sync_playwright

from tests.benchmarks import proxy_peers
from tests.benchmarks.harness import Row
from tests.benchmarks.proxy_peers import Route
from tests.support.chromium import chromium
from tests.support.http2 import Http2Client, Http2Web
from tests.support.proxy import NAVIGATION, Proxy
from tests.support.web import Reply

MEGABYTE = bytes(1_000_000)
HEAD = b"<!doctype html><html><head><title>A page</title></head><body>"
LONG_PAGE = "pages/link-heavy/wikipedia-rust-2024.html.gz"
FRONT_PAGE = "pages/link-heavy/reuters-front.html.gz"
PIXEL = bytes.fromhex("47494638396101000100800000000000ffffff2c00000000010001000002024401003b")
MOST_MEGABYTES = 150


def run(bench):
    yield from speed(bench)
    yield from page_load(bench)
    yield from memory(bench)


def speed(bench):
    web = bench.web
    with (
        bench.product().start() as product,
        proxy_peers.privoxy(bench.scratch / "privoxy", web) as privoxy,
        proxy_peers.soup(bench.scratch / "soup", web) as soup,
    ):
        both = bench.scratch / "both.pem"
        both.write_bytes(product.home.ca_cert.read_bytes() + web.ca_file.read_bytes())
        direct, ours = Route(web.url, web.ca_file), Route(product.proxy_url, both)

        web["https://site.example/slow"] = lambda _: Reply(_slow_body())
        first = _medians([ours, privoxy], partial(_first_byte, "https://site.example/slow"), 5)
        name = "First byte of a page whose body comes 500 ms later"
        yield Row(name, first[0], "ms", first[1], "Privoxy", floor=1 / 50, target=1 / 200)

        page = (gzip.decompress((bench.shared / LONG_PAGE).read_bytes()) * 2)[: len(MEGABYTE)]
        url, asking = "https://site.example/large", NAVIGATION | {"Accept-Encoding": "gzip"}
        for form, reply in [
            ("", Reply(page)),
            (" in gzip", Reply(gzip.compress(page), headers={"Content-Encoding": "gzip"})),
        ]:
            web[url] = reply
            routes = [direct, ours, privoxy, soup]
            plain, *through = _medians(routes, partial(_last_byte, url, asking), 9)
            added = [each - plain for each in through]
            name = f"1 MB page{form}, time added to the last byte"
            yield Row(name, added[0], "ms", added[1], "Privoxy", floor=1.5, target=0.5)
            yield Row(name, added[0], "ms", added[2], "a BeautifulSoup addon", floor=1 / 20)

        web["https://video.example/a"] = Reply(MEGABYTE * 300, "video/mp4")
        times = _medians([ours, privoxy], partial(_last_byte, "https://video.example/a", {}), 3)
        rates = [300 / (each / 1000) for each in times]
        name = "Large download from a host with no documents"
        yield Row(name, rates[0], "MB/s", rates[1], "Privoxy", 2, 5, higher_is_better=True)


def _slow_body():
    yield HEAD
    time.sleep(0.5)
    yield b"<p>Hello"


def _medians(routes, measure, rounds):
    """The median of a measure on each route, taken in turns after one to warm up."""
    times = [[measure(route) for route in routes] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


def _first_byte(url, route):
    """Milliseconds from the request to the first byte of the body. Handshakes are not counted."""
    trust, sent = ssl.create_default_context(cafile=route.ca_file), []

    def trace(step, _):
        if step.endswith("send_request_headers.started"):
            sent.append(time.perf_counter())

    with (
        httpx.Client(proxy=route.proxy_url, verify=trust, trust_env=False) as client,
        client.stream("GET", url, headers=NAVIGATION, extensions={"trace": trace}) as response,
    ):
        chunks = response.iter_raw()
        next(chunks)
        taken = time.perf_counter() - sent[-1]
        list(chunks)
    return taken * 1000


def _last_byte(url, headers, route):
    time.sleep(0.3)  # For the service to finish with the previous copy.
    command = ["curl", "-sSf", "--noproxy", "", "-x", route.proxy_url, "--cacert", route.ca_file]
    command += [part for header in headers.items() for part in ("-H", ": ".join(header))]
    command += ["--compressed", "-w", "%{time_pretransfer} %{time_total}", "-o", os.devnull, url]
    start, end = map(float, subprocess.run(command, capture_output=True, check=True).stdout.split())
    return (end - start) * 1000


def page_load(bench):
    """A real page's markup, with 200 scripts and images on ten other hosts in place of its own."""
    (folder := bench.scratch / "distant").mkdir()
    upstream = Http2Web(bench.web, folder)
    distant = proxy_peers.delayed(upstream.port, round_trip=0.04)
    bench.web["https://news.example/"] = Reply(
        gzip.compress(page_with_assets(bench)), headers={"Content-Encoding": "gzip"}
    )
    product = bench.product()
    product.configure({"network.upstream_proxy": distant, "network.ca_file": str(upstream.ca_file)})
    with (
        product.start(),
        sync_playwright() as playwright,
        chromium(playwright, product.proxy_url, [product.home.ca_cert, upstream.ca_file]) as ours,
        chromium(playwright, distant, [upstream.ca_file]) as direct,
    ):
        through, plain = _medians([ours, direct], _visit, 25)  # One load varies by 5%.
    upstream.close()
    name = "Chromium's load of a page with 200 resources, 40 ms away, visited before"
    yield Row(name, through, "ms", plain, "direct", floor=1.10, target=1.02)


def page_with_assets(bench):
    from lxml import html

    page = html.fromstring(gzip.decompress((bench.shared / FRONT_PAGE).read_bytes()))
    for element in page.xpath("//script | //link | //img | //source | //iframe"):
        element.drop_tree()
    for number in range(200):
        url = f"https://cdn{number % 10}.example/{number}"
        if number % 4:
            bench.web[url] = Reply(PIXEL.ljust(8000, b"\0"), "image/gif")
            page.body.append(html.Element("img", src=url))
        else:
            bench.web[url] = Reply(f"/*{'x' * 8000}*/", "text/javascript")
            page.head.append(html.Element("script", src=url, defer=""))
    return html.tostring(page, doctype="<!doctype html>")


def _visit(browser):
    page = browser.new_page()
    browser.new_cdp_session(page).send("Network.clearBrowserCache")
    page.goto("https://news.example/")
    taken = page.evaluate("performance.getEntriesByType('navigation')[0].loadEventStart")
    page.close()
    time.sleep(1.5)
    return taken


def memory(bench):
    """The proxy's peak while it decrypts."""
    (folder := bench.scratch / "http2").mkdir()
    web, upstream = bench.web, Http2Web(bench.web, folder)
    upstream.reading.set()
    proxy = Proxy(bench.home(), upstream)
    proxy.configure(
        {"network.upstream_proxy": upstream.url, "network.ca_file": str(upstream.ca_file)}
    )
    web["https://site.example/*"] = "<p>This host serves documents."
    web["https://site.example/file"] = lambda _: Reply(
        repeat(MEGABYTE[:16_000], 125_000), "video/mp4"
    )

    def row(work, peak):
        return Row(f"The proxy's memory {work}", max(peak), "MB", floor=MOST_MEGABYTES)

    with proxy.start():
        client = Http2Client(proxy, "site.example")
        client.finish(client.request("/"))
        process = psutil.Process(proxy.process.pid)
        process.cpu_percent()
        with _watching(proxy) as peak:
            time.sleep(10)
        yield Row("The proxy's CPU when idle", process.cpu_percent(), "%", floor=1)
        yield row("when idle", peak)

        with _watching(proxy) as peak:
            assert client.finish(client.request("/file")) == 2e9
        yield row("through a 2 GB download", peak)

        with _watching(proxy) as peak:
            client.stalled.add(client.request("/file"))
            for _ in range(100):
                client.finish(client.request("/"))
                time.sleep(0.1)
        yield row("with a stalled HTTP/2 reader", peak)

        with _watching(proxy) as peak:
            client.finish(upload := client.request("/", repeat(MEGABYTE[:16_000], 31_250)))
            assert client.headers[upload]["x-uploaded"] == "500000000"
        yield row("through a 500 MB upload", peak)

        with _watching(proxy) as peak:
            for coding, bomb in _bombs():
                web["https://site.example/bomb"] = Reply(bomb, headers={"Content-Encoding": coding})
                assert client.finish(client.request("/bomb", headers=NAVIGATION)) > 0
        yield row("with pages that inflate to 2 GB", peak)
    upstream.close()


def _bombs():
    """In each coding, one that shows at once and one that starts as a page."""
    for start in (HEAD, HEAD + os.urandom(200_000)):
        for coding, encoder, add, end in [
            ("gzip", zlib.compressobj(wbits=31, strategy=zlib.Z_RLE), "compress", "flush"),
            ("br", brotli.Compressor(quality=2), "process", "finish"),
            ("zstd", zstandard.ZstdCompressor().compressobj(), "compress", "flush"),
        ]:
            parts = map(getattr(encoder, add), [start, *repeat(MEGABYTE, 2000)])
            yield coding, b"".join(parts) + getattr(encoder, end)()


@contextmanager
def _watching(proxy):
    sizes, ended = [proxy.megabytes], threading.Event()

    def watch():
        while not ended.wait(0.01):
            sizes.append(proxy.megabytes)

    threading.Thread(target=watch, daemon=True).start()
    yield sizes
    ended.set()
