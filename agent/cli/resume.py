"""`resume`: end a pause."""

import click

from agent.base.home import Home


@click.command("resume")
def command() -> None:
    """Learn from your browsing again."""
    Home.locate().resume()
    click.echo("Learning from your browsing.")
