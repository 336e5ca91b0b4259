"""Decides for each TLS connection whether to decrypt it or to tunnel it."""

import asyncio
import re
import time
from dataclasses import dataclass, field
from http import HTTPStatus

from mitmproxy import connection, http, tls

from agent import page_scripts
from agent.base import privacy
from agent.base.addresses import host_of, normal_host
from agent.base.config import LiveSettings, Settings
from agent.base.home import Home
from agent.base.tunnels import Tunnels
from proxy_addons import assets
from proxy_addons.local_hosts import LocalHosts
from proxy_addons.messages import host_of_server
from proxy_addons.patches import connections
from proxy_addons.patches.backpressure import is_sending

# Browsers reuse a connection for minutes. When its host becomes tunnelled, we close it after this
# much idle time, and the browser reconnects.
IDLE_SECONDS = 0.5

# Browsers take a name with a final dot, or a hyphen at a label's edge. OpenSSL will verify neither.
_UNVERIFIABLE = re.compile(r"(^|\.)-|-\.|[.-]$")


@dataclass
class _Intercepted:
    host: str
    flows: set[str] = field(default_factory=set)
    idle_since: float = field(default_factory=time.monotonic)


class Tunnelling:
    def __init__(
        self, home: Home, settings: LiveSettings, tunnels: Tunnels, local: LocalHosts
    ) -> None:
        self._home = home
        self._settings = settings
        self._tunnels = tunnels
        self._local = local
        self._assets = assets.AssetHosts()
        self._intercepted: dict[connection.Client, _Intercepted] = {}
        self._timer: asyncio.TimerHandle | None = None

    def tls_clienthello(self, data: tls.ClientHelloData) -> None:
        host = host_of_server(data.context.server)
        if host in ("", page_scripts.HOST):
            return
        data.ignore_connection = True  # Tunnel by default, in case the code below raises.
        if (address := data.context.server.address) and _UNVERIFIABLE.search(address[0]):
            return
        settings = self._settings.current
        names = {host, normal_host(data.client_hello.sni or host)}
        data.ignore_connection = any(self._is_tunnelled(name, settings) for name in names)

    def tls_established_client(self, data: tls.TlsData) -> None:
        if (host := host_of_server(data.context.server)) not in ("", page_scripts.HOST):
            self._intercepted[data.context.client] = _Intercepted(host)
            self._schedule_check()

    def client_disconnected(self, client: connection.Client) -> None:
        self._intercepted.pop(client, None)

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        if state := self._intercepted.get(flow.client_conn):
            state.flows.add(flow.id)

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        request, response, host = flow.request, flow.response, normal_host(flow.request.host)
        if not response or host == page_scripts.HOST:
            return
        if assets.is_document(request, response):
            self._assets.rule_out(host)
            self._remember(host)
        elif flow.client_conn in self._intercepted and not self._local.may_be_local(host):
            self._assets.add_evidence(host, assets.evidence(request, response))
        if (initiator := assets.page_host(request)) and self._assets.rule_out(initiator):
            self._remember(initiator)

    def response(self, flow: http.HTTPFlow) -> None:
        if flow.response and flow.response.status_code != HTTPStatus.SWITCHING_PROTOCOLS:
            self.error(flow)

    def error(self, flow: http.HTTPFlow) -> None:
        if state := self._intercepted.get(flow.client_conn):
            state.flows.discard(flow.id)
            state.idle_since = time.monotonic()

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

    def _schedule_check(self) -> None:
        if self._intercepted and self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._close_idle)

    def _close_idle(self) -> None:
        self._timer = None
        settings, cutoff = self._settings.current, time.monotonic() - IDLE_SECONDS
        for client, state in self._intercepted.items():
            is_idle = not state.flows and state.idle_since < cutoff
            if is_idle and not is_sending(client) and self._is_tunnelled(state.host, settings):
                connections.close(client)
        self._schedule_check()
