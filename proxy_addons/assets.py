"""Learning which hosts serve no documents. Not decrypting them is the proxy's largest saving."""

import re
import time
from collections.abc import Callable
from http import HTTPStatus

from mitmproxy import http

from agent.addresses import host_of
from agent.recent import Recent
from proxy_addons.messages import DOCUMENT_TYPES, is_navigation, media_type

ENOUGH_ASSETS = 5
LARGE_DOWNLOAD = 8_000_000  # One of these is evidence enough.
# A navigation through a tunnel is invisible to us, so a wrong guess must not last.
GUESS_SECONDS = 3600

# Search engines also lend scripts and icons to other sites, and so do front doors named www.
_LIKELY_VISITED = re.compile(
    r"(www|search)\..*|(.*\.)?(google|bing|duckduckgo|yahoo|kagi|startpage|ecosia|qwant|mojeek"
    r"|yandex|baidu|mwmbl|marginalia-search|searx\w*|wikipedia)(\.com?)?\.\w+"
)


class AssetHosts:
    """Kept in memory only."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._evidence: Recent[str, int] = Recent()
        self._until: Recent[str, float] = Recent()
        self._visited: Recent[str, None] = Recent()

    def __contains__(self, host: str) -> bool:
        return self._until.get(host, 0) > self._clock() and host not in self._visited

    def add_evidence(self, host: str, weight: int) -> None:
        self._evidence[host] = self._evidence.get(host, 0) + weight
        if self._evidence[host] >= ENOUGH_ASSETS and not _LIKELY_VISITED.fullmatch(host):
            self._until[host] = self._clock() + GUESS_SECONDS
            del self._evidence[host]

    def rule_out(self, host: str) -> bool:
        """Never count this host again. True the first time."""
        is_news = host not in self._visited
        self._visited[host] = None
        return is_news


def is_document(request: http.Request, response: http.Response) -> bool:
    """Whether this is a page or a step towards one, even if a script fetched it for later."""
    is_page = media_type(response) in DOCUMENT_TYPES
    if is_navigation(request):
        return is_page or response.status_code >= HTTPStatus.MULTIPLE_CHOICES
    return is_page and response.status_code == HTTPStatus.OK


def evidence(request: http.Request, response: http.Response) -> int:
    """How many assets a response that is no document counts for."""
    size = response.headers.get("Content-Range", response.headers.get("Content-Length", ""))
    if (total := re.search(r"\d{1,18}$", size)) and int(total[0]) >= LARGE_DOWNLOAD:
        return ENOUGH_ASSETS
    is_lent = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    return int(is_lent and not is_navigation(request))


def page_host(request: http.Request) -> str:
    """The host of the page that asked, which reveals one that came from a cache or a tunnel."""
    # A style sheet or a module names itself as the referrer of what it imports.
    is_imported = request.headers.get("Sec-Fetch-Dest") in ("font", "style", "script", "image")
    referrer = "" if is_imported else request.headers.get("Referer", "")
    return host_of(request.headers.get("Origin", referrer))
