"""`stop`: end a service and a proxy that no terminal holds."""

import click

from agent.base.home import Home


@click.command("stop")
def command() -> None:
    """Stop the service and the proxy, however they were started."""
    from agent.base import processes

    home = Home.locate()
    # Stop the service first, since it would restart the proxy.
    stopped = [processes.service(home).stop(), processes.proxy(home).stop()]
    click.echo("Stopped." if any(stopped) else "It was not running.")
