"""Keeps public pages away from this machine and its network.

Browsers do that themselves, but a proxy blinds them twice: they no longer see where a request
leads, and Chromium takes every page that comes from a proxy on loopback for a local one.
"""

import ipaddress
import logging
from http import HTTPStatus

from mitmproxy import connection, http, tls
from mitmproxy.proxy import mode_specs, server_hooks

from agent.addresses import host_of, normal_host, within_any
from agent.config import LiveSettings
from agent.tunnels import Tunnels
from proxy_addons import notices
from proxy_addons.local_hosts import LocalHosts
from proxy_addons.messages import host_of_server, is_navigation
from proxy_addons.patches import connections

_POLICY = "Content-Security-Policy"
_WORKERS = ("worker", "sharedworker", "serviceworker")

logger = logging.getLogger(__name__)


class LocalAddresses:
    def __init__(self, settings: LiveSettings, tunnels: Tunnels, local: LocalHosts) -> None:
        self._settings = settings
        self._tunnels = tunnels
        self._local = local
        self._latest: dict[connection.Client, http.Request] = {}
        # A connection stays where it led, wherever its host's name leads by now.
        self._led_inside: dict[connection.Client, set[str]] = {}

    def client_connected(self, client: connection.Client) -> None:
        # A user's own mitmdump listens everywhere, and our frames show the profile.
        address = ipaddress.ip_address(client.peername[0])
        if not (getattr(address, "ipv4_mapped", None) or address).is_loopback:
            client.error = "Only this machine may use the proxy."

    def client_disconnected(self, client: connection.Client) -> None:
        self._latest.pop(client, None)
        self._led_inside.pop(client, None)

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
            flow.response = notices.local_address_doorstep(request.url)
        else:
            flow.response = notices.local_address_refused()

    def server_connected(self, data: server_hooks.ServerConnectionHookData) -> None:
        """A name may lead elsewhere than a moment ago, so the peer has the last word."""
        if not (_connects_itself(data.client) and data.server.peername):
            return
        host, request = host_of_server(data.server), self._latest.get(data.client)
        if not (self._local.note(host, data.server.peername[0]) and request):
            return
        self._led_inside.setdefault(data.client, set()).add(host)
        # What follows a CONNECT is judged when we see it.
        if request.method != "CONNECT" and not self._may_go_local(request):
            connections.close(data.client, data.server)

    def tls_clienthello(self, data: tls.ClientHelloData) -> None:
        """In a tunnel we cannot see which page asks, so a browser gets none to a local address."""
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
            # Nothing else would tell the page's own requests from a public page's.
            response.headers["Referrer-Policy"] = "same-origin"

    def _may_be_local(self, client: connection.Client, host: str) -> bool:
        return self._local.may_be_local(host) or host in self._led_inside.get(client, ())

    def _may_go_local(self, request: http.Request) -> bool:
        """Whether a local page asks, or a tab is sent there, or some other program asks."""
        headers, host = request.headers, normal_host(request.host)
        asker = host_of(headers.get("Origin", "")) or host_of(headers.get("Referer", ""))
        if not asker and headers.get("Sec-Fetch-Site") == "same-origin":
            asker = host
        return (
            not _is_from_browser(request)
            or headers.get("Sec-Fetch-Dest") == "document"
            or headers.get("Sec-Fetch-Site") == "none"
            or self._local.is_surely_local(asker)
            # Wherever that name leads, the server there has shown its certificate.
            or (asker == host and request.scheme == "https")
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
    """Have Chromium guard the requests that this page or worker sends round the proxy."""
    # Over plain HTTP, a worker's script is asked for like anything else.
    may_run = is_navigation(request) or request.headers.get("Sec-Fetch-Dest", "worker") in _WORKERS
    # On a 304, our policy would replace the one that is cached with the page.
    is_safe = response.status_code != HTTPStatus.NOT_MODIFIED or _POLICY in response.headers
    if may_run and is_safe and "Chrome/" in request.headers.get("User-Agent", ""):
        response.headers.add(_POLICY, "treat-as-public-address")
