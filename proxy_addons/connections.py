"""What we need of a live connection and mitmproxy's hooks do not offer."""

from mitmproxy import connection, ctx
from mitmproxy.proxy.server import ConnectionHandler

from agent.addresses import normal_host


def _handler_of(client: connection.Client) -> ConnectionHandler | None:
    handlers: dict[str, ConnectionHandler] = ctx.master.addons.lookup["proxyserver"].connections
    return handlers.get(client.id)


def hang_up(client: connection.Client, end: connection.Connection | None = None) -> None:
    """Close a client's connection, or one made for it. What has been written is still sent."""
    handler = _handler_of(client)
    transport = handler.transports.get(end or client) if handler else None
    if transport and transport.writer:
        transport.writer.close()


def host_of_server(server: connection.Server) -> str:
    return normal_host(server.address[0]) if server.address else ""
