"""`profile`: the tree of topics, their relationships, and what they have done for searches."""

from typing import Any

import click

from agent.cli.client import service
from agent.cli.output import json_option, print_json, print_line, sanitize


@click.command("profile")
@json_option
def command(as_json: bool) -> None:
    """Show your topics, with their shares of your short- and long-term reading.

    `personal-searcher topic` inspects or edits one by its number.
    """
    profile = service.topics.overview()
    if as_json:
        print_json(profile)
    elif not profile["experiences"]:
        click.echo("Your profile is empty. Start with `personal-searcher import`, or browse.")
    else:
        _describe(profile)


def print_topics(topics: list[dict[str, Any]], top: int = 0) -> None:
    click.secho(f"{'id':>5} {'pages':>7} {'short':>5} {'long':>5}  {'trend':7} topic", dim=True)
    for topic in topics:
        figures = "{id:5} {experiences:7,} {short_term:5.0%} {long_term:5.0%}  {trend:7} "
        label = click.style(sanitize(topic["label"]), bold=topic["depth"] == 0)
        flags = "".join(f" ({each})" for each in ("pinned", "muted") if topic[each])
        flags += " (muted with its parent)" * (topic["muted_by"] not in (None, topic["id"]))
        click.echo(figures.format_map(topic) + "  " * (topic["depth"] - top) + label + flags)


def _describe(profile: dict[str, Any]) -> None:
    click.echo(
        "Pages read: {experiences:,}, of which {unsorted:,} in no topic.".format_map(profile)
    )
    if profile["waiting"]:
        click.echo("Still to be studied, from the newest: {waiting:,}.".format_map(profile))
    if profile["topics"]:
        click.echo()
        print_topics(profile["topics"])
    if profile["relationships"]:
        click.secho("\nRead together", bold=True)
    for rule in profile["relationships"]:
        line = (
            "  {from_label} → {to_label}: {confidence:.0%} of the time, {support:.0%} of sittings"
        )
        print_line(line.format_map(rule))
    if profile["clicks"]["clicks"]:
        line = (
            "\nThe results that you clicked ({clicks:,}) stood at {mean_rank:.1f} on average,"
            " and would have stood at {mean_plain_rank:.1f} without your profile."
        )
        click.echo(line.format_map(profile["clicks"]))
