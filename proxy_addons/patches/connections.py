"""Closes a live connection, which mitmproxy's hooks cannot do."""

from mitmproxy import connection, ctx
from mitmproxy.proxy.server import ConnectionHandler

from proxy_addons.patches.targets import require


def close(client: connection.Client, end: connection.Connection | None = None) -> None:
    """Close a client's connection, or one made for it. What has been written is still sent."""
    handler = handler_of(client)
    if handler and (transport := handler.transports.get(end or client)) and transport.writer:
        transport.writer.close()


def handler_of(client: connection.Client) -> ConnectionHandler | None:
    handlers: dict[str, ConnectionHandler] = ctx.master.addons.lookup["proxyserver"].connections
    return handlers.get(client.id)


def check() -> None:
    require(ConnectionHandler.open_connection, "transports")
