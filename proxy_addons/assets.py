"""Learning which hosts serve no documents. Not decrypting them is the proxy's largest saving."""

import re
import time
from collections.abc import Callable
from http import HTTPStatus

from mitmproxy import http

from agent.base.addresses import host_of
from agent.base.lru import LRUDict
from proxy_addons.messages import DOCUMENT_TYPES, is_navigation, media_type

ENOUGH_ASSETS = 5
LARGE_DOWNLOAD = 8_000_000  # One download this large counts as ENOUGH_ASSETS.
# A navigation through a tunnel is invisible to us, so the decision has to expire.
TUNNEL_SECONDS = 3600

# Search engines and www hosts serve assets to other sites, but users visit them too.
_LIKELY_VISITED = re.compile(
    r"(www|search)\..*|(.*\.)?(google|bing|duckduckgo|yahoo|kagi|startpage|ecosia|qwant|mojeek"
    r"|yandex|baidu|mwmbl|marginalia-search|searx\w*|wikipedia)(\.com?)?\.\w+"
)


class AssetHosts:
    """The hosts that seem to serve only assets. They are never written to disk."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._evidence: LRUDict[str, int] = LRUDict()
        self._until: LRUDict[str, float] = LRUDict()
        self._visited: LRUDict[str, None] = LRUDict()

    def __contains__(self, host: str) -> bool:
        return self._until.get(host, 0) > self._clock() and host not in self._visited

    def add_evidence(self, host: str, weight: int) -> None:
        self._evidence[host] = self._evidence.get(host, 0) + weight
        if self._evidence[host] >= ENOUGH_ASSETS and not _LIKELY_VISITED.fullmatch(host):
            self._until[host] = self._clock() + TUNNEL_SECONDS
            del self._evidence[host]

    def rule_out(self, host: str) -> bool:
        """Never count this host again. True the first time."""
        is_new = host not in self._visited
        self._visited[host] = None
        return is_new


def is_document(request: http.Request, response: http.Response) -> bool:
    """Whether this is a page, even one fetched by a script, or a tab's redirect or error."""
    is_page = media_type(response) in DOCUMENT_TYPES
    if is_navigation(request):
        return is_page or response.status_code >= HTTPStatus.MULTIPLE_CHOICES
    return is_page and response.status_code == HTTPStatus.OK


def evidence(request: http.Request, response: http.Response) -> int:
    """How many assets this response counts as, given that it is not a document."""
    size = response.headers.get("Content-Range", response.headers.get("Content-Length", ""))
    if (total := re.search(r"\d{1,18}$", size)) and int(total[0]) >= LARGE_DOWNLOAD:
        return ENOUGH_ASSETS
    is_for_other_host = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    return int(is_for_other_host and not is_navigation(request))


def page_host(request: http.Request) -> str:
    """The host of the requesting page, which we may not have seen if it was cached or tunnelled."""
    # A style sheet or a module names itself as the referrer of what it imports.
    is_imported = request.headers.get("Sec-Fetch-Dest") in ("font", "style", "script", "image")
    referrer = "" if is_imported else request.headers.get("Referer", "")
    return host_of(request.headers.get("Origin", referrer))
