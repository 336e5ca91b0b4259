"""`compare`: the topics that you share with someone, and their recommendations."""

from typing import TextIO

import click

from agent.cli.card import MOST_READ, card_argument
from agent.cli.client import service
from agent.cli.output import inert, json_option, print_json


@click.command("compare")
@card_argument
@json_option
def command(card: TextIO, as_json: bool) -> None:
    """Show the topics that you share with the maker of CARD, and rank what they recommend."""
    compared = service.topics.compare_card(content=card.read(MOST_READ))
    if as_json:
        print_json(compared)
        return
    click.secho(inert(f"Shared with {compared['name'] or 'this card'}"), bold=True)
    for match in compared["shared"]:
        click.echo(inert("  {similarity:4.0%}  {theirs} ↔ your {mine}".format_map(match)))
    if not compared["shared"]:
        click.echo("  None of its topics is like one of yours.")
    if compared["only_theirs"]:
        click.echo(f"\nTheirs alone: {inert(', '.join(compared['only_theirs']))}")
    if compared["recommendations"]:
        click.secho("\nThey recommend, ranked by your profile", bold=True)
    for page in compared["recommendations"]:
        read = " (already read)" if page["read"] else ""
        click.echo(inert(f"  {page['relevance']:4.0%}  {page['title'] or page['url']}{read}"))
        click.secho(inert(f"{'':8}{page['url']}"), dim=True)
