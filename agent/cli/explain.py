"""`explain`: the relevance of an address or some text, and the reasons for it."""

import click

from agent.cli.client import service
from agent.cli.output import json_option, print_json, print_line
from agent.cli.topic import print_pages

MAX_CHARACTERS = 1_000_000  # The service's own limit is far lower.


@click.command("explain")
@click.argument("subject", metavar="ADDRESS|TEXT...", nargs=-1, required=True)
@json_option
def command(subject: tuple[str, ...], as_json: bool) -> None:
    """Score an address or some text (- for standard input), with the reasons.

    An address is fetched without cookies, unless you have read it. Nothing is learned.
    """
    text = " ".join(subject)
    if text == "-":
        text = click.open_file("-", encoding="utf-8-sig", errors="replace").read(MAX_CHARACTERS)
    verdict = service.topics.explain(subject=text)
    if as_json:
        print_json(verdict)
        return
    if verdict["title"]:
        print_line(verdict["title"], bold=True)
    side = "passes" if verdict["passes"] else "is below"
    click.echo(
        f"Relevance {verdict['relevance']:.2f} {side} the threshold, {verdict['threshold']}."
    )
    if muted := verdict["muted"]:
        print_line("It is like “{label}”, which you muted (topic {id}).".format_map(muted))
    elif page := verdict["disliked"]:
        print_line(f"It is like “{page['title'] or page['url']}”, which you disliked.")
    topics = [f"{topic['label']} ({topic['relevance']:.2f})" for topic in verdict["topics"]]
    for heading, listed in (("Topics", topics), ("Words in common", verdict["words"])):
        if listed:
            print_line(f"{heading}: {', '.join(listed)}")
    if verdict["pages"]:
        click.echo("\nThe closest pages that you have read or liked:")
        print_pages(verdict["pages"])
