"""`setup`: prepare this computer's everyday browsers, or undo that."""

import sys

import click

from agent.home import Home


@click.command("setup")
@click.option("--undo", is_flag=True, help="Remove everything that setup added.")
@click.option("--no-login", is_flag=True, help="Trust the certificate, but do not start at login.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def command(undo: bool, no_login: bool, yes: bool) -> None:
    """Trust the proxy's certificate in your browsers, and start at login."""
    home = Home.locate()
    if undo:
        _undo(home)
    else:
        _set_up(home, at_login=not no_login, ask=not yes and sys.stdin.isatty())


def _set_up(home: Home, at_login: bool, ask: bool) -> None:
    from agent import config
    from agent.desktop import login, pac, trust

    port = config.load(home).ui.port
    stores = trust.everyday_stores()
    click.echo("For your account only, this will:")
    for store in stores:
        click.echo(f"  trust this installation's certificate in {store.label}")
    if at_login:
        click.echo(f"  start personal-searcher when you log in ({login.entry()})")
    if ask:
        click.confirm("Go on?", default=True, abort=True)
    for store in stores:
        store.trust(home)
    if at_login:
        login.enable(home)
    page = home.ui_url(port, f"/setup?token={home.token}")
    click.echo(
        "Done; `personal-searcher setup --undo` removes all of it.\n"
        f"Restart your browser, and give it the automatic proxy address {pac.served_url(port)}\n"
        f"This page shows where, and tests each step: {page}"
    )


def _undo(home: Home) -> None:
    from agent.desktop import login, trust

    if login.disable():
        click.echo("personal-searcher no longer starts at login.")
    for store in trust.everyday_stores():
        if store.distrust(home):
            click.echo(f"Removed the certificate from {store.label}.")
    click.echo("Nothing that setup adds is left. Remove the proxy address from your browser too.")
