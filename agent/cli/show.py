"""`personal-searcher show`."""

from datetime import datetime

import click

from agent.cli.client import service
from agent.cli.output import json_option, print_json, sanitize


@click.command("show")
@click.argument("address")
@json_option
def command(address: str, as_json: bool) -> None:
    """Print the stored text of a page, with its visits and your note. No site is contacted."""
    page = service.reading.show(address)
    if as_json:
        return print_json(page)
    click.secho(sanitize(page["title"]), bold=True)
    click.secho(sanitize(page["url"]), fg="cyan")
    days = (datetime.fromisoformat(visit["at"]).astimezone().date() for visit in page["visits"])
    if visited := ", ".join(map(str, dict.fromkeys(days))):
        click.secho(f"Visited {visited}", dim=True)
    if page["note"]:
        click.echo(f"Your note: {sanitize(page['note'], lines=True)}")
    return click.echo(f"\n{sanitize(page['text'], lines=True) or 'Only its title is known.'}")
