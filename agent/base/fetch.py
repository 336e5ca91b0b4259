"""The one outbound HTTP client: bounded in time and size, and kept off private addresses."""

import asyncio
import calendar
import ssl
import zlib
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from importlib.metadata import version
from typing import Any

import httpcore
import httpx

from agent.base.addresses import is_loopback_host, is_private_host, is_private_peer
from agent.base.errors import Failure

USER_AGENT = f"personal-searcher/{version('personal-searcher')}"
MAX_REDIRECTS = 8  # Yahoo's cookie check alone can take five
# Only these headers follow a redirect to another host. Any other might hold an API key.
HARMLESS_HEADERS = {
    "accept", "accept-encoding", "accept-language", "content-length", "content-type", "cookie",
    "host", "if-modified-since", "if-none-match", "user-agent",
}  # fmt: skip
PRIVATE = "the address is on a private network"


class FetchError(Failure):
    """There is no answer to read. The message is a clause, and never holds the address."""


class FetchTimeout(FetchError):
    """The whole answer did not arrive in time."""


class TooManyRedirects(FetchError):
    """The redirects did not end."""


class Fetcher:
    """Sends requests over shared connections. Cookies last for one chain of redirects only."""

    def __init__(self, upstream_proxy: str = "", ca_file: str = "") -> None:
        authorities = httpx.create_ssl_context(trust_env=False)
        if ca_file:
            try:
                authorities.load_verify_locations(ca_file)
            except OSError as error:
                raise FetchError(f"network.ca_file holds no certificate: {ca_file}") from error
        self._proxied = bool(upstream_proxy)
        # Two pools, so that a connection to a trusted address never carries another request.
        transport = partial(httpx.AsyncHTTPTransport, authorities, proxy=upstream_proxy or None)
        self._pools = {
            True: transport(),
            # An upstream proxy resolves names itself, so only the name can be checked.
            False: transport() if upstream_proxy else _PublicTransport(authorities),
        }
        # To an upstream proxy, loopback would mean its own machine.
        self._local = transport(proxy=None)

    async def fetch(
        self,
        request: httpx.Request,
        *,
        limit: int,
        timeout: float,
        trusted: bool = False,
        follow_redirects: bool = True,
    ) -> httpx.Response:
        """Return the final response, whatever its status, with at most `limit` inflated bytes.

        `trusted` says that the user configured the request's host, which may then be private.
        A redirect that is not followed comes back with its `next_request`; those that were
        followed are in the response's `history`, without their bodies.
        """
        request.headers.setdefault("User-Agent", USER_AGENT)
        request.headers["Accept-Encoding"] = "gzip"
        try:
            async with asyncio.timeout(timeout):
                return await self._send(request, limit, trusted, follow_redirects)
        except TimeoutError as error:
            raise FetchTimeout(f"no answer within {timeout:g} s") from error
        except httpx.ProxyError as error:
            raise FetchError("the upstream proxy refused the connection") from error
        except httpx.ConnectError as error:
            raise FetchError(self._connection_fault(error, request.url.host)) from error
        except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError, ValueError, zlib.error) as error:
            raise FetchError("the answer was broken or cut short") from error

    async def aclose(self) -> None:
        for pool in (*self._pools.values(), self._local):
            await pool.aclose()

    async def _send(
        self, request: httpx.Request, limit: int, trust: bool, follow_redirects: bool
    ) -> httpx.Response:
        first_host, cookies = request.url.host, httpx.Cookies().jar
        history: list[httpx.Response] = []
        for _ in range(MAX_REDIRECTS + 1):
            trusted = trust and request.url.host == first_host
            self._guard(request, trusted)
            if request.url.host != first_host:
                for name in set(request.headers) - HARMLESS_HEADERS:
                    del request.headers[name]
            pool = self._local if trusted and is_loopback_host(first_host) else self._pools[trusted]
            client = httpx.AsyncClient(
                transport=pool, cookies=cookies, timeout=None, trust_env=False
            )
            response = await client.send(request, stream=True)
            try:
                if response.next_request is None or not follow_redirects:
                    read = await _read(response, limit)
                    read.history = history
                    return read
            finally:
                await response.aclose()
            history.append(response)
            request = response.next_request
        raise TooManyRedirects("it redirects without end")

    def _guard(self, request: httpx.Request, trusted: bool) -> None:
        if request.url.scheme not in ("http", "https"):
            raise FetchError("the address is not a web address")
        if not trusted and is_private_host(request.url.host):
            raise FetchError(PRIVATE)

    def _connection_fault(self, error: httpx.ConnectError, host: str) -> str:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return "its certificate is not trusted"
        is_proxied = self._proxied and not is_loopback_host(host)
        return f"{'the upstream proxy' if is_proxied else 'the server'} could not be reached"


def retry_after(response: httpx.Response, now: float) -> float | None:
    """The seconds that `Retry-After` asks for, as a number or as a date, if it can be read."""
    asked = response.headers.get("Retry-After", "")
    if asked.isdecimal():
        return float(asked)
    with suppress(ValueError, OverflowError):
        return max(calendar.timegm(parsedate_to_datetime(asked).utctimetuple()) - now, 0)
    return None


class _PublicTransport(httpx.AsyncHTTPTransport):
    """Connects to public addresses only."""

    def __init__(self, authorities: ssl.SSLContext) -> None:
        # The base class is not initialised, so it has no unguarded pool to fall back on. If httpx
        # ever renames this attribute, every request fails.
        self._pool = httpcore.AsyncConnectionPool(
            authorities,
            max_connections=100,
            max_keepalive_connections=20,
            keepalive_expiry=5,
            network_backend=_PublicNetwork(),
        )


class _PublicNetwork(httpcore.AsyncNetworkBackend):
    """The base class refuses every way of connecting that is not overridden here."""

    async def connect_tcp(self, *arguments: Any, **options: Any) -> httpcore.AsyncNetworkStream:
        """Check the peer before a byte is sent, since any name can resolve to any address."""
        stream = await httpcore.AnyIOBackend().connect_tcp(*arguments, **options)
        peer = stream.get_extra_info("server_addr")
        if not peer or is_private_peer(peer[0]):
            await stream.aclose()
            raise FetchError(PRIVATE)
        return stream


async def _read(response: httpx.Response, limit: int) -> httpx.Response:
    """Inflate here, since httpx would inflate a chunk in full however large it became."""
    headers = response.headers.copy()
    encoding = headers.pop("Content-Encoding", "").lower()
    if encoding in ("br", "zstd"):
        raise FetchError("the answer is compressed in a way that was not asked for")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if encoding in ("gzip", "deflate") else None
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += inflater.decompress(chunk, limit + 1 - len(body)) if inflater else chunk
        if max(len(body), response.num_bytes_downloaded) > limit:
            raise FetchError(f"the answer is larger than {limit:,} bytes")
    headers["Content-Length"] = str(len(body))
    read = httpx.Response(
        response.status_code, headers=headers, content=bytes(body), request=response.request
    )
    read.next_request = response.next_request
    return read
