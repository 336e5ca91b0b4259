"""Access to a live connection's socket, which mitmproxy's hooks do not give."""

from mitmproxy import connection, ctx
from mitmproxy.proxy.server import ConnectionHandler, ConnectionIO

from proxy_addons.patches.targets import require


def close(client: connection.Client, end: connection.Connection | None = None) -> None:
    """Close a client's connection, or one made for it. What has been written is still sent."""
    if writer := transport_of(client, end or client).writer:
        writer.close()


def transport_of(client: connection.Client, end: connection.Connection) -> ConnectionIO:
    handlers: dict[str, ConnectionHandler] = ctx.master.addons.lookup["proxyserver"].connections
    handler = handlers.get(client.id)
    return (handler and handler.transports.get(end)) or ConnectionIO()


def check() -> None:
    require(ConnectionHandler.open_connection, "transports")
