"""Facts about a request, a response or a connection that several addons need."""

import re

from mitmproxy import connection, http

from agent.base.addresses import normal_host
from agent.base.privacy import says_noindex

HTML = "text/html"
PDF = "application/pdf"
DOCUMENT_TYPES = (HTML, "application/xhtml+xml", PDF)


def host_of_server(server: connection.Server) -> str:
    return normal_host(server.address[0]) if server.address else ""


def is_navigation(request: http.Request) -> bool:
    """Whether the answer is to be shown in a tab or a frame."""
    if mode := str(request.headers.get("Sec-Fetch-Mode", "")):
        return mode == "navigate"
    # Plain-HTTP sites get no Sec-Fetch headers. A page's script may ask for HTML too, but not
    # with the browser's own list of types.
    accepted = request.headers.get("Accept", "")
    is_scripted = "Referer" in request.headers and "application/xml;q=" not in accepted
    return accepted.startswith(HTML) and not is_scripted


def is_top_level(request: http.Request) -> bool:
    destination = request.headers.get("Sec-Fetch-Dest", "document")
    # Both downloads and navigations via a service worker say "empty". Only the latter accept HTML.
    is_passed_on = destination == "empty" and request.headers.get("Accept", "").startswith(HTML)
    return is_navigation(request) and (destination == "document" or is_passed_on)


def user_agent(request: http.Request) -> str:
    return printable(request.headers.get("User-Agent", "")).strip()[:500]


def printable(value: str) -> str:
    """Without the characters that are unsafe in a header."""
    return re.sub(r"[^ -~]", "", value)


def content_type(response: http.Response) -> str:
    """The last Content-Type header, which is the one that browsers use."""
    return ["", *response.headers.get_all("Content-Type")][-1]


def media_type(response: http.Response) -> str:
    return content_type(response).partition(";")[0].strip().lower()


def is_noindex(response: http.Response) -> bool:
    return says_noindex(response.headers.get("X-Robots-Tag", ""))
