"""What we need of a live connection and mitmproxy's hooks do not offer."""

import asyncio

from mitmproxy import connection, ctx
from mitmproxy.proxy.server import ConnectionHandler, ConnectionIO

from agent.addresses import normal_host


def host_of_server(server: connection.Server) -> str:
    return normal_host(server.address[0]) if server.address else ""


def hang_up(client: connection.Client, end: connection.Connection | None = None) -> None:
    """Close a client's connection, or one made for it. What has been written is still sent."""
    if writer := _transport(client, end or client).writer:
        writer.close()


def read_in_pieces_of(size: int, client: connection.Client, server: connection.Server) -> None:
    reader = _transport(client, server).reader
    if isinstance(reader, asyncio.StreamReader):
        read = reader.read
        vars(reader).update(read=lambda _: read(size), _limit=size)


def handler_of(client: connection.Client) -> ConnectionHandler | None:
    handlers: dict[str, ConnectionHandler] = ctx.master.addons.lookup["proxyserver"].connections
    return handlers.get(client.id)


def _transport(client: connection.Client, end: connection.Connection) -> ConnectionIO:
    handler = handler_of(client)
    return (handler and handler.transports.get(end)) or ConnectionIO()
