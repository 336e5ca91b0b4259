"""`personal-searcher history`."""

from datetime import datetime

import click

from agent.cli.client import service
from agent.cli.output import json_option, print_json
from agent.cli.search import QUERY_SETTINGS, print_result, query_of


@click.command(context_settings=QUERY_SETTINGS)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", default=10, show_default=True, help="The most pages to list.")
@json_option
def command(query: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Search the pages that you have read, by their words and their meaning.

    QUERY may hold "exact phrases", -unwanted words and site:example.com.
    """
    found = service.reading.search(query=query_of(query), limit=limit)
    if as_json:
        print_json(found)
        return
    for number, page in enumerate(found["results"], start=1):
        day = datetime.fromisoformat(page["read_at"]).astimezone().date()
        print_result(
            number, page, " · ".join(filter(None, (f"{page['verb']} {day}", page["topic"])))
        )
    if not found["results"]:
        click.echo("Nothing that you have read matches.")
