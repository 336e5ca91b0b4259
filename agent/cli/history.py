"""`personal-searcher history`."""

import click

from agent.cli.client import service
from agent.cli.output import json_option, print_json, print_line
from agent.cli.search import QUERY_SETTINGS, print_reading


@click.command(context_settings=QUERY_SETTINGS)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", default=10, show_default=True, help="The most pages to list.")
@click.option("--site", default="", help="Only pages of this site, as with site: in the query.")
@click.option("--topic", default="", help="Only pages in this topic (an id or a label).")
@click.option("--no-dates", is_flag=True, help='Take "last week" and the like as plain words.')
@json_option
@click.pass_context
def command(
    context: click.Context,
    query: tuple[str, ...],
    limit: int,
    site: str,
    topic: str,
    no_dates: bool,
    as_json: bool,
) -> None:
    """Search the pages that you have read or seen, by their words and their meaning.

    QUERY may hold "exact phrases", -unwanted words, site:example.com, and a time such as
    "last week" or after:2026-12-28. Flags such as --force-with-lease are words to look for;
    to look for one of this command's own, put -- before the query.
    """
    if query == ("-h",):
        click.echo(context.get_help())
        return
    text = " ".join([*query, *([f"site:{site}"] if site else [])])
    found = service.reading.search(query=text, limit=limit, topic=topic, plain_time=no_dates)
    if as_json:
        print_json(found)
        return
    if time := found["time"]:
        meaning = f"“{time['phrase']}” means pages opened {time['description']}"
        print_line(f"{meaning}; --no-dates takes it as words.", err=True)
    print_reading(found["results"])
    if count := found["unindexed"]:
        print_line(f"The addresses and notes of {count:,} pages are still being indexed.", err=True)
