"""Copies a tunnel's bytes from socket to socket, which is quicker than through mitmproxy's layers.

mitmproxy still opens and closes the connections.
"""

import asyncio
from contextlib import suppress
from itertools import permutations
from typing import Any

from mitmproxy.proxy import events
from mitmproxy.proxy.layer import CommandGenerator
from mitmproxy.proxy.layers import tcp
from mitmproxy.proxy.layers.tls import ClientTLSLayer, TLSLayer
from mitmproxy.proxy.server import ConnectionHandler, TimeoutWatchdog

from proxy_addons.patches.connections import handler_of
from proxy_addons.patches.targets import replace, require


class _Tunnel(tcp.TCPLayer):
    _has_answered = False

    def relay_messages(self, event: events.Event) -> CommandGenerator[None]:
        yield from super().relay_messages(event)
        if self.flow or self._has_answered or not isinstance(event, events.DataReceived):
            return
        # Wait for the server's first bytes. Until then a layer may still buffer the client's.
        self._has_answered = event.connection is self.context.server
        if self._has_answered and (handler := handler_of(self.context.client)):
            asyncio.get_running_loop().call_soon(self._splice, handler)

    def _splice(self, handler: ConnectionHandler) -> None:
        ends = handler.transports
        # If the client or an upstream proxy speaks TLS to us, the layers must still encrypt.
        wrapped = {each.conn for each in self.context.layers if isinstance(each, TLSLayer)}
        if len(ends) != 2 or any(end.tls_established or end in wrapped for end in ends):
            return
        for source, sink in permutations(ends.values()):
            reader: Any = source.reader
            reader.feed_data = _Pipe(reader, sink.writer, handler.timeout_watchdog).feed_data


class _Pipe:
    """Forwards what one socket reads to the other, and pauses while the other's buffer is full."""

    def __init__(self, reader: Any, sink: Any, watchdog: TimeoutWatchdog) -> None:
        self._reader = reader
        self._sink = sink
        self._watchdog = watchdog
        self._through_layers = self._reader.feed_data
        _, self._most_unsent = self._sink.transport.get_write_buffer_limits()
        self._resuming: asyncio.Task[None] | None = None

    def feed_data(self, data: bytes) -> None:
        if self._reader._buffer or self._sink.is_closing():
            self._through_layers(data)
            return
        self._watchdog.register_activity()
        self._sink.write(data)
        if self._sink.transport.get_write_buffer_size() > self._most_unsent:
            self._reader._transport.pause_reading()
            self._resuming = asyncio.create_task(self._resume_when_sent())

    async def _resume_when_sent(self) -> None:
        with suppress(OSError):
            await self._sink.drain()
        self._reader._transport.resume_reading()


def apply() -> None:
    require(asyncio.StreamReaderProtocol.data_received, "feed_data")
    require(tcp.TCPLayer.start, "relay_messages")
    replace(tcp, "TCPLayer", _Tunnel, ClientTLSLayer.receive_handshake_data)
