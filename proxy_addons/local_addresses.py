"""Keeps public pages away from this machine and its network.

A browser's own protection fails behind a proxy: it cannot see which address a request goes to, and
Chromium treats every page from a proxy on loopback as local.
"""

import ipaddress
import logging
from http import HTTPStatus

from mitmproxy import connection, http, tls
from mitmproxy.proxy import mode_specs, server_hooks

from agent.base.addresses import host_of, normal_host, within_any
from agent.base.config import LiveSettings
from agent.base.tunnels import Tunnels
from proxy_addons import csp, notices
from proxy_addons.local_hosts import LocalHosts
from proxy_addons.messages import host_of_server, is_navigation
from proxy_addons.patches import connections

_WORKERS = ("worker", "sharedworker", "serviceworker")

logger = logging.getLogger(__name__)


class LocalAddressGuard:
    def __init__(self, settings: LiveSettings, tunnels: Tunnels, local: LocalHosts) -> None:
        self._settings = settings
        self._tunnels = tunnels
        self._local = local
        self._latest: dict[connection.Client, http.Request] = {}
        # An open connection to a local address stays local, even if the host's DNS changes.
        self._resolved_local: dict[connection.Client, set[str]] = {}

    def client_connected(self, client: connection.Client) -> None:
        # A user's own mitmdump listens everywhere, and our frames show the profile.
        address = ipaddress.ip_address(client.peername[0])
        if not (getattr(address, "ipv4_mapped", None) or address).is_loopback:
            client.error = "Only this machine may use the proxy."

    def client_disconnected(self, client: connection.Client) -> None:
        self._latest.pop(client, None)
        self._resolved_local.pop(client, None)

    def http_connect(self, flow: http.HTTPFlow) -> None:
        self._latest[flow.client_conn] = flow.request

    async def requestheaders(self, flow: http.HTTPFlow) -> None:
        request, host = flow.request, normal_host(flow.request.host)
        if flow.response or flow.error:
            return
        self._latest[flow.client_conn] = request
        if request.scheme == "http" and _connects_itself(flow.client_conn):
            await self._local.look_up(host)
        if not self._may_be_local(flow.client_conn, host) or self._may_go_local(request):
            return
        if request.method != "GET":
            flow.kill()  # An answer would have to wait for the whole upload.
        elif _may_be_a_tab(request) and self._local.is_surely_local(host):
            flow.response = notices.local_address_redirect(request.url)
        else:
            flow.response = notices.local_address_refused()

    def server_connected(self, data: server_hooks.ServerConnectionHookData) -> None:
        """Check the connected address too, since DNS rebinding may have changed it."""
        if not (_connects_itself(data.client) and data.server.peername):
            return
        host, request = host_of_server(data.server), self._latest.get(data.client)
        if not (self._local.note(host, data.server.peername[0]) and request):
            return
        self._resolved_local.setdefault(data.client, set()).add(host)
        # After a CONNECT, the handshake and each request are checked as they arrive.
        if request.method != "CONNECT" and not self._may_go_local(request):
            connections.close(data.client, data.server)

    def tls_clienthello(self, data: tls.ClientHelloData) -> None:
        """Refuse browsers a tunnel to a local address, since it hides which page is asking."""
        client, host = data.context.client, host_of_server(data.context.server)
        request = self._latest.get(client)
        if not (data.ignore_connection and request and _is_from_browser(request)):
            return
        is_named = within_any(host, self._settings.current.privacy.never)
        if self._may_be_local(client, host) and not (is_named or self._tunnels.covers(host)):
            data.ignore_connection = data.establish_server_tls_first = False
            connections.close(client)
            logger.warning(
                "The proxy refused a secure connection to a local address. If you asked "
                "for it, allow it with `personal-searcher tunnels add HOST`."
            )

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        request, response = flow.request, flow.response
        if not response:
            return
        if not self._local.is_surely_local(normal_host(request.host)):
            _mark_public(request, response)
        elif request.scheme == "http" and response.headers.get("Referrer-Policy") == "no-referrer":
            # Over plain HTTP, only the referrer shows that a request comes from this local page.
            response.headers["Referrer-Policy"] = "same-origin"

    def _may_be_local(self, client: connection.Client, host: str) -> bool:
        return self._local.may_be_local(host) or host in self._resolved_local.get(client, ())

    def _may_go_local(self, request: http.Request) -> bool:
        """Whether this is a tab's navigation, or comes from a local page or from no browser."""
        headers, host = request.headers, normal_host(request.host)
        initiator = host_of(headers.get("Origin", "")) or host_of(headers.get("Referer", ""))
        if not initiator and headers.get("Sec-Fetch-Site") == "same-origin":
            initiator = host
        return (
            not _is_from_browser(request)
            or headers.get("Sec-Fetch-Dest") == "document"
            or headers.get("Sec-Fetch-Site") == "none"
            or self._local.is_surely_local(initiator)
            # A host may always reach itself over HTTPS, where its certificate is verified.
            or (initiator == host and request.scheme == "https")
        )


def _connects_itself(client: connection.Client) -> bool:
    """Behind an upstream proxy we resolve nothing, and only the name can be judged."""
    return not isinstance(client.proxy_mode, mode_specs.UpstreamMode)


def _may_be_a_tab(request: http.Request) -> bool:
    """Over plain HTTP, a tab's request looks like a frame's."""
    return is_navigation(request) and "Sec-Fetch-Dest" not in request.headers


def _is_from_browser(request: http.Request) -> bool:
    return request.headers.get("User-Agent", "").startswith("Mozilla/") or any(
        name in request.headers for name in ("Origin", "Referer", "Sec-Fetch-Site")
    )


def _mark_public(request: http.Request, response: http.Response) -> None:
    """Have Chromium guard the requests of this page or worker that bypass the proxy."""
    # Plain HTTP has no Sec-Fetch-Dest, so any response might be a worker's script.
    may_run = is_navigation(request) or request.headers.get("Sec-Fetch-Dest", "worker") in _WORKERS
    # On a 304, our policy would replace the one that is cached with the page.
    is_safe = response.status_code != HTTPStatus.NOT_MODIFIED or csp.HEADER in response.headers
    if may_run and is_safe and "Chrome/" in request.headers.get("User-Agent", ""):
        response.headers.add(csp.HEADER, "treat-as-public-address")
