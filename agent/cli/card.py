"""`card`: share some topics, or start from someone else's."""

import json
from typing import TextIO

import click

from agent.cli.client import service
from agent.cli.output import json_option, print_json

MAX_CARD_CHARACTERS = 1_000_000  # The service refuses a card of half this size.

card_argument = click.argument("card", type=click.File(encoding="utf-8-sig", errors="replace"))


@click.group("card")
def command() -> None:
    """A card holds the names and typical words of some topics, for someone to compare with."""


@command.command()
@click.argument("topics", metavar="TOPIC...", type=int, nargs=-1, required=True)
@click.option("--name", default="", help="Your name, to be shown with the card.")
@click.option("--recommend", metavar="ADDRESS", multiple=True, help="A page that you have read.")
@click.option("-o", "--output", type=click.File("w", "utf-8"), default="-", help="Where to write.")
def make(topics: tuple[int, ...], name: str, recommend: tuple[str, ...], output: TextIO) -> None:
    """Write a card of these topics, by number.

    It holds their subtopics that are not muted, and no address but those that you recommend.
    """
    card = service.topics.make_card(topic_ids=topics, recommend=recommend, name=name)
    click.echo(json.dumps(card, ensure_ascii=False, indent=2), output)


@command.command()
@card_argument
@json_option
def seed(card: TextIO, as_json: bool) -> None:
    """Add a card's topics to your profile."""
    counts = service.topics.seed_card(content=card.read(MAX_CARD_CHARACTERS))
    if as_json:
        print_json(counts)
    else:
        click.echo("Topics on the card: {topics}. New to your profile: {added}.".format_map(counts))
