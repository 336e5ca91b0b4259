"""`compare`: the topics that you share with someone, and their recommendations."""

from typing import TextIO

import click

from agent.cli.card import MAX_CARD_CHARACTERS, card_argument
from agent.cli.client import service
from agent.cli.output import json_option, print_json, print_line, sanitize


@click.command("compare")
@card_argument
@json_option
def command(card: TextIO, as_json: bool) -> None:
    """Show the topics that you share with the maker of CARD, and rank what they recommend."""
    compared = service.topics.compare_card(content=card.read(MAX_CARD_CHARACTERS))
    if as_json:
        print_json(compared)
        return
    print_line(f"Shared with {compared['name'] or 'this card'}", bold=True)
    for match in compared["shared"]:
        line = "  {similarity:4.0%}  {theirs} ↔ your {mine}"
        is_news = match["subject"] not in (None, match["theirs"], match["mine"])
        print_line((f"{line} ({{subject}})" if is_news else line).format_map(match))
    if not compared["shared"]:
        click.echo("  None of its topics is like one of yours.")
    if compared["only_theirs"]:
        click.echo(f"\nTheirs alone: {sanitize(', '.join(compared['only_theirs']))}")
    if compared["recommendations"]:
        click.secho("\nThey recommend, ranked by your profile", bold=True)
    for page in compared["recommendations"]:
        read = " (already read)" if page["read"] else ""
        print_line(f"  {page['relevance']:4.0%}  {page['title'] or page['url']}{read}")
        print_line(f"{'':8}{page['url']}", dim=True)
