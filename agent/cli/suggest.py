"""`suggest`: the personal newspaper, in the terminal."""

import click

from agent.cli.client import service
from agent.cli.output import json_option, print_json, print_line, sanitize


@click.command("suggest")
@click.option("--hour", type=click.IntRange(0, 23), help="Preview the edition for this hour.")
@click.option("--more", type=int, metavar="ITEM", help="Learn that you want more like this item.")
@click.option("--less", type=int, metavar="ITEM", help="Learn that you want less like this item.")
@json_option
def command(hour: int | None, more: int | None, less: int | None, as_json: bool) -> None:
    """Print your newspaper: the items of your feeds and followed topics that suit this hour."""
    for item_id, rating in ((more, 1), (less, -1)):
        if item_id is not None:
            print_line(service.newspaper.rate(item_id=item_id, rating=rating), err=True)
    paper = service.newspaper.suggest(hour=hour)
    if as_json:
        return print_json(paper)
    if not paper["sections"]:
        return click.echo("Nothing new. `personal-searcher feeds` lists and adds sources.")
    click.secho(f"The {paper['edition']} edition", bold=True)
    for section in paper["sections"]:
        label = click.style(sanitize(section["label"]).upper(), fg="green", bold=True)
        click.echo(f"\n{label}  {click.style(sanitize(section['note']), dim=True)}")
        for item in section["items"]:
            click.echo(f"\n{item['id']:>6}  {click.style(sanitize(item['title']), bold=True)}")
            click.secho(f"{'':8}{sanitize(item['url'])}", fg="blue")
            click.secho(f"{'':8}{sanitize(item['reason'])}", dim=True)
    return None
