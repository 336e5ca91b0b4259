"""Serves our frames from a made-up host, and forwards their calls to the service."""

from functools import cache

from mitmproxy import http, tls

from agent.page_scripts import FRAME_PATH, HOST, ROLES, source
from proxy_addons.csp import hash_source
from proxy_addons.messages import user_agent
from proxy_addons.service_client import ServiceClient

# All that the frames' origin may call of the service.
CALLS = {
    f"/call/{name}": f"/bridge/{name}"
    for name in ("open", "report", "links", "followed", "results")
}
LARGEST_CALL = 8_000_000  # A report may carry a rendered page.


class FrameServer:
    def __init__(self, service: ServiceClient) -> None:
        self._service = service

    def http_connect(self, flow: http.HTTPFlow) -> None:
        if flow.request.host == HOST:
            flow.response = http.Response.make(200)

    def tls_clienthello(self, data: tls.ClientHelloData) -> None:
        if (address := data.context.server.address) and address[0] == HOST:
            data.establish_server_tls_first = False

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        request = flow.request
        if request.host != HOST:
            return
        # Answer at once, so that the request cannot reach the network if a later hook fails.
        request.stream = False
        if request.method == "GET" and _size(request) == 0:
            flow.response = _page(request.path)
        elif _is_our_call(request):
            flow.response = _response(503)
        else:
            flow.kill()

    async def request(self, flow: http.HTTPFlow) -> None:
        request = flow.request
        if request.host == HOST and _is_our_call(request):
            headers = {"Content-Type": "application/json"}
            status, body = await self._service.call(
                CALLS[request.path],
                request.raw_content or b"",
                headers | {"User-Agent": user_agent(request)},
            )
            flow.response = _response(status, body if status == 200 else b"", headers)


def _size(request: http.Request) -> int | None:
    """The length of the body to come, or None if it is not announced."""
    if "Transfer-Encoding" in request.headers:
        return None
    length = request.headers.get("Content-Length", "0" if request.method == "GET" else "")
    return int(length) if length.isdecimal() else None


def _is_our_call(request: http.Request) -> bool:
    size = _size(request)
    return (
        request.method == "POST"
        and request.path in CALLS
        and request.headers.get("Origin") == f"{request.scheme}://{HOST}"
        and size is not None
        and size <= LARGEST_CALL
    )


def _page(address: str) -> http.Response:
    path, _, role = address.partition("?")
    if path != FRAME_PATH or role not in ROLES:
        return _response(404, headers={"Cross-Origin-Resource-Policy": "cross-origin"})
    return _response(200, *_document(role))


@cache
def _document(role: str) -> tuple[bytes, dict[str, str]]:
    """A frame and its headers. Style and script are inline, so that it costs one request."""
    script = source(*(f"frames/{name}.js" for name in ("frame", "post", *ROLES[role])))
    markup = source("frames/frame.html").format(style=source(f"frames/{role}.css"), script=script)
    return markup.encode(), {
        "Content-Type": "text/html; charset=utf-8",
        # The badge parses a copy of the page. Its inline handlers and styles never run, but each
        # would be logged as a violation unless allowed here.
        "Content-Security-Policy": (
            f"default-src 'none'; script-src {hash_source(script.encode())}; "
            "style-src 'unsafe-inline'; script-src-attr 'unsafe-inline'; connect-src 'self'"
        ),
        # Cross-origin isolated pages accept only frames with both of these headers.
        "Cross-Origin-Embedder-Policy": "require-corp",
        "Cross-Origin-Resource-Policy": "cross-origin",
        "Referrer-Policy": "same-origin",
    }


def _response(
    status: int, body: bytes = b"", headers: dict[str, str] | None = None
) -> http.Response:
    common = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}
    return http.Response.make(status, body, common | (headers or {}))
