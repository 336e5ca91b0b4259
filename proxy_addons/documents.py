"""Adds our script to the documents that pass, and hands a copy of each to the service."""

import codecs
import re
import time
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from string import punctuation
from urllib.parse import quote

from mitmproxy import http

from agent import page_scripts
from agent.base import privacy
from agent.base.addresses import host_of, normal_host, within_any
from agent.base.config import LiveSettings
from agent.base.home import Home
from agent.base.lru import LRUDict
from agent.base.privacy import Access
from agent.base.tunnels import Tunnels
from proxy_addons import csp
from proxy_addons.codings import CODINGS
from proxy_addons.document_stream import DocumentStream
from proxy_addons.insertion import Inserter
from proxy_addons.local_hosts import LocalHosts
from proxy_addons.messages import (
    DOCUMENT_TYPES,
    HTML,
    PDF,
    content_type,
    is_noindex,
    is_top_level,
    media_type,
    printable,
    user_agent,
)
from proxy_addons.service_client import ServiceClient

LARGEST_PAGE = 8_000_000
LARGEST_PDF = 20_000_000
REPORT_SECONDS = 10  # A signed-in host is reported this often, in case the service restarted.

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_UTF_16 = re.compile(r"utf-?16|ucs-2|unicode(fffe|feff)?$", re.IGNORECASE)


class Documents:
    def __init__(
        self,
        home: Home,
        settings: LiveSettings,
        tunnels: Tunnels,
        local: LocalHosts,
        service: ServiceClient,
    ) -> None:
        self._home = home
        self._settings = settings
        self._service = service
        self._local = local
        self._tunnels = tunnels
        self._next_report: LRUDict[str, float] = LRUDict()

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        request, response = flow.request, flow.response
        if not (response and response.stream):
            return
        access = _access(request, response)
        if access is Access.RESTRICTED:
            self._report_restricted(request, response)
        if not self._is_watched(request):
            return
        if response.status_code == HTTPStatus.NOT_MODIFIED:
            # These replace the policies of the cached page, which may hold our script.
            _amend_policies(response, request.scheme)
        elif response.status_code == HTTPStatus.OK:
            is_paused = self._home.paused
            if not is_paused or self._settings.current.pages.badge:
                _wrap_stream(response, request, access, is_paused=is_paused)

    def response(self, flow: http.HTTPFlow) -> None:
        request, response = flow.request, flow.response
        if not (response and isinstance(stream := response.stream, DocumentStream)):
            return
        document = stream.take_copy()
        rules = self._settings.current.privacy
        is_excluded = privacy.exclusion(request.url, rules)
        if document and request.method == "GET" and not is_excluded and not self._home.paused:
            purpose = request.headers.get("Sec-Purpose", "") + request.headers.get("Purpose", "")
            headers = {
                "Content-Type": printable(content_type(response)),
                "User-Agent": user_agent(request),
                "X-Url": _quoted(request.url),
                "X-Access": _access(request, response).value,
                "X-Script": str(int(stream.has_script)),
                "X-Prefetch": str(int("prefetch" in purpose)),
                "X-At": str(time.time()),
            }
            # A noindex page is sent without its body, to show that the previous page was left.
            is_refused = is_noindex(response) and not privacy.is_allowed(request.url, rules)
            self._service.send("/bridge/document", b"" if is_refused else document, headers)

    def _report_restricted(self, request: http.Request, response: http.Response) -> None:
        """Report a signed-in host. An app's HTML often looks public, unlike its API responses."""
        host, now = _host_shown(request, response), time.monotonic()
        is_due = now >= self._next_report.get(host, 0) and not self._home.paused
        if host and is_due and privacy.may_decrypt(host, self._settings.current.privacy):
            self._next_report[host] = now + REPORT_SECONDS
            self._service.send("/bridge/restricted", b"", {"X-Url": _quoted(f"https://{host}/")})

    def _is_watched(self, request: http.Request) -> bool:
        if not is_top_level(request):
            return False
        host, rules = normal_host(request.host), self._settings.current.privacy
        # The answer to a form may repeat what the user typed into it.
        is_search = request.method == "POST" and within_any(host, page_scripts.POSTING_ENGINES)
        if request.method != "GET" and not is_search:
            return False
        if self._local.may_be_local(host) and not within_any(host, rules.always):
            return False
        # Plain HTTP cannot be tunnelled, but it can be left alone.
        return privacy.may_decrypt(host, rules) and not self._tunnels.covers(host)


def _access(request: http.Request, response: http.Response) -> Access:
    return privacy.access_of(
        response.headers.get("Cache-Control", ""),
        has_cookie="Cookie" in request.headers,
        has_authorization="Authorization" in request.headers,
    )


def _host_shown(request: http.Request, response: http.Response) -> str:
    """The host whose pages may show this response, or "" for a picture or a third party's data."""
    if not privacy.may_carry_text(media_type(response)):
        return ""
    own, initiator = normal_host(request.host), host_of(request.headers.get("Referer", ""))
    if is_top_level(request):
        return own
    relation = request.headers.get("Sec-Fetch-Site", "same-origin" if initiator == own else "")
    return {"same-origin": own, "same-site": initiator}.get(relation, "")


def _quoted(url: str) -> str:
    return quote(url, safe=punctuation, errors="surrogateescape")


def _wrap_stream(
    response: http.Response, request: http.Request, access: Access, *, is_paused: bool
) -> None:
    """Add the script and keep a copy. During a pause the script shows only the badge."""
    headers, kind = response.headers, media_type(response)
    coding = CODINGS.get(headers.get("Content-Encoding", "").strip().lower())
    limit = LARGEST_PDF if kind == PDF else LARGEST_PAGE
    is_download = headers.get("Content-Disposition", "").lower().startswith("attachment")
    is_too_large = int(headers.get("Content-Length", 0)) > limit
    if kind not in DOCUMENT_TYPES or not coding or is_download or is_too_large:
        return
    inserter = None
    if kind == HTML and _can_take_script(response):
        amend = partial(
            csp.amended, script=page_scripts.SCRIPT, frame=page_scripts.frame_url(request.scheme)
        )
        attributes = b" data-noindex" * is_noindex(response)
        attributes += b" data-restricted" * (access is Access.RESTRICTED)
        attributes += b" data-paused" * is_paused
        element = b"<script%b>%b</script>" % (attributes, page_scripts.SCRIPT)
        inserter = Inserter(element, amend, has_charset=_has_known_charset(response))
        _amend_policies(response, request.scheme)
        _drop_length(response, request)
        if is_paused:  # Otherwise a reload after the pause would bring back the cached page.
            headers.pop("ETag", None)
            headers.pop("Last-Modified", None)
    response.stream = stream = DocumentStream(coding(), inserter, limit)
    if is_paused:
        stream.take_copy()  # Nothing more is copied, even if the pause ends before the page does.


def _can_take_script(response: http.Response) -> bool:
    return (
        csp.can_admit(response.headers.get(csp.HEADER, ""))
        and not _UTF_16.search(_charset(response))
        and "Unencoded-Digest" not in response.headers  # The browser checks the body against it.
        and response.headers.get("Content-Length") != "0"
    )


def _charset(response: http.Response) -> str:
    match = _CHARSET.search(response.headers["Content-Type"])
    return match[1] if match else ""


def _has_known_charset(response: http.Response) -> bool:
    with suppress(LookupError):
        return bool(codecs.lookup(_charset(response)))
    return False


def _amend_policies(response: http.Response, scheme: str) -> None:
    if not csp.can_admit(response.headers.get(csp.HEADER, "")):
        return
    for name in (csp.HEADER, f"{csp.HEADER}-Report-Only"):
        values = response.headers.get_all(name)
        amended = [
            csp.amended(each, page_scripts.SCRIPT, page_scripts.frame_url(scheme))
            for each in values
        ]
        response.headers.set_all(name, amended)


def _drop_length(response: http.Response, request: http.Request) -> None:
    """The script changes the length. Dropping it also stops browsers from resuming by range."""
    response.headers.pop("Content-Length", None)
    if request.is_http11 and response.is_http11:
        response.headers.setdefault("Transfer-Encoding", "chunked")
