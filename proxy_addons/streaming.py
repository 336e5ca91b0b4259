"""Passes every body on as it arrives. Left to itself, mitmproxy would collect and keep them."""

from mitmproxy import http, tcp
from mitmproxy.proxy import server_hooks

from proxy_addons.connections import read_in_pieces_of

# All that asyncio takes from a socket at once. mitmproxy's layers cost as much for a quarter of it.
READ_SIZE = 256 << 10

_ANSWERED_HERE = "answered here"


class Streaming:
    """Comes after the addons that answer or refuse a request, whose flows cannot be streamed."""

    def server_connected(self, data: server_hooks.ServerConnectionHookData) -> None:
        read_in_pieces_of(READ_SIZE, data.client, data.server)

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response:
            flow.metadata[_ANSWERED_HERE] = True
        else:
            flow.request.stream = True

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response and _ANSWERED_HERE not in flow.metadata:
            flow.response.stream = True

    def tcp_message(self, flow: tcp.TCPFlow) -> None:
        del flow.messages[:-1]

    def websocket_message(self, flow: http.HTTPFlow) -> None:
        if flow.websocket:
            del flow.websocket.messages[:-1]
