"""Passes every body on as it arrives. Left to itself, mitmproxy would collect and keep them."""

from mitmproxy import http, tcp

_ANSWERED_HERE = "answered here"


class Streaming:
    """Must follow the addons that answer requests themselves, whose flows cannot be streamed."""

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
