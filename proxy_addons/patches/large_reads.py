"""Reads from servers in larger pieces, since mitmproxy's layers have a fixed cost for each."""

import asyncio
from typing import Any

from mitmproxy.proxy.server import ConnectionHandler
from mitmproxy.proxy.server_hooks import ServerConnectionHookData

from proxy_addons.patches.connections import transport_of
from proxy_addons.patches.targets import require

READ_SIZE = 256 << 10  # The most that asyncio receives at once. mitmproxy asks for 64 KB.


class LargeReads:
    def __init__(self) -> None:
        require(ConnectionHandler.handle_connection, "read")
        require(asyncio.StreamReader.feed_data, "_limit")

    def server_connected(self, data: ServerConnectionHookData) -> None:
        reader: Any = transport_of(data.client, data.server).reader
        if data.server.transport_protocol == "tcp" and reader:
            read = reader.read
            reader.read, reader._limit = lambda _: read(READ_SIZE), READ_SIZE
