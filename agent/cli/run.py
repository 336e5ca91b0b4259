"""`run`: start the service and the proxy."""

import click

from agent.home import Home


@click.command("run")
@click.option("--no-proxy", is_flag=True, help="Only search, import and the agent's own pages.")
def command(no_proxy: bool) -> None:
    """Start the service and the proxy."""
    from agent import config
    from agent.web.server import serve

    home = Home.locate()
    settings = config.load(home)

    def announce() -> None:
        port = settings.ui.port
        click.echo(f"Ready. Open {home.sign_in_url(port)}")
        if not no_proxy:
            click.echo(f"Proxy: 127.0.0.1:{settings.proxy.port}")

    serve(home, settings, not no_proxy, announce)
