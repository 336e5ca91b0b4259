"""Decides for each TLS connection whether to open it or to pass it on as it is."""

import asyncio
import re
import time
from dataclasses import dataclass, field
from http import HTTPStatus

from mitmproxy import connection, http, tls

from agent import privacy
from agent.addresses import host_of, normal_host
from agent.config import LiveSettings, Settings
from agent.home import Home
from agent.tunnels import Tunnels
from proxy_addons import assets, page
from proxy_addons.local_hosts import LocalHosts
from proxy_addons.messages import host_of_server
from proxy_addons.patches import connections
from proxy_addons.patches.backpressure import is_sending

# Browsers keep a connection for minutes, so an opened one is closed once its host is to be
# tunnelled and it has been at rest for this long. They then make a new one unnoticed.
REST_SECONDS = 0.5

# Browsers take a name with a final dot, or a hyphen at a label's edge. OpenSSL will verify neither.
_UNVERIFIABLE = re.compile(r"(^|\.)-|-\.|[.-]$")


@dataclass
class _Opened:
    host: str
    flows: set[str] = field(default_factory=set)
    rested_at: float = field(default_factory=time.monotonic)


class Tunnelling:
    def __init__(
        self, home: Home, settings: LiveSettings, tunnels: Tunnels, local: LocalHosts
    ) -> None:
        self._home = home
        self._settings = settings
        self._tunnels = tunnels
        self._local = local
        self._assets = assets.AssetHosts()
        self._opened: dict[connection.Client, _Opened] = {}
        self._review: asyncio.TimerHandle | None = None

    def tls_clienthello(self, data: tls.ClientHelloData) -> None:
        host = host_of_server(data.context.server)
        if host in ("", page.HOST):
            return
        data.ignore_connection = True  # Should we fail here, nothing is decrypted.
        if (address := data.context.server.address) and _UNVERIFIABLE.search(address[0]):
            return
        settings = self._settings.current
        names = {host, normal_host(data.client_hello.sni or host)}
        data.ignore_connection = any(self._is_tunnelled(name, settings) for name in names)

    def tls_established_client(self, data: tls.TlsData) -> None:
        if (host := host_of_server(data.context.server)) not in ("", page.HOST):
            self._opened[data.context.client] = _Opened(host)
            self._review_later()

    def client_disconnected(self, client: connection.Client) -> None:
        self._opened.pop(client, None)

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        if opened := self._opened.get(flow.client_conn):
            opened.flows.add(flow.id)

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        request, response, host = flow.request, flow.response, normal_host(flow.request.host)
        if not response or host == page.HOST:
            return
        if assets.is_document(request, response):
            self._assets.rule_out(host)
            self._remember(host)
        elif flow.client_conn in self._opened and not self._local.may_be_local(host):
            self._assets.add_evidence(host, assets.evidence(request, response))
        if (asker := assets.page_host(request)) and self._assets.rule_out(asker):
            self._remember(asker)

    def response(self, flow: http.HTTPFlow) -> None:
        if flow.response and flow.response.status_code != HTTPStatus.SWITCHING_PROTOCOLS:
            self.error(flow)

    def error(self, flow: http.HTTPFlow) -> None:
        if opened := self._opened.get(flow.client_conn):
            opened.flows.discard(flow.id)
            opened.rested_at = time.monotonic()

    def _is_tunnelled(self, host: str, settings: Settings) -> bool:
        if not privacy.may_decrypt(host, settings.privacy) or self._tunnels.covers(host):
            return True
        return (
            host in self._assets
            and host not in settings.privacy.always
            and not self._tunnels.serves_documents(host)
            and all(host_of(engine.url) != host for engine in settings.engines.values())
        )

    def _remember(self, host: str) -> None:
        if privacy.may_decrypt(host, self._settings.current.privacy) and not self._home.paused:
            self._tunnels.note_documents(host)

    def _review_later(self) -> None:
        if self._opened and self._review is None:
            self._review = asyncio.get_running_loop().call_later(REST_SECONDS, self._close_resting)

    def _close_resting(self) -> None:
        self._review = None
        settings, long_ago = self._settings.current, time.monotonic() - REST_SECONDS
        for client, opened in self._opened.items():
            is_resting = not opened.flows and opened.rested_at < long_ago
            if is_resting and not is_sending(client) and self._is_tunnelled(opened.host, settings):
                connections.close(client)
        self._review_later()
