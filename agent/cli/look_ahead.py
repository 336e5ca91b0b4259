"""`look-ahead`: explore a page's best links."""

import click

from agent.cli.client import service
from agent.cli.output import json_option, print_json, sanitize


@click.command("look-ahead")
@click.argument("url")
@json_option
def command(url: str, as_json: bool) -> None:
    """Open a page's most promising links, and theirs, and list the best pages found.

    No cookies are sent and robots.txt is obeyed. The sites can see which links were chosen.
    """
    found = service.newspaper.explore(url=url)
    if as_json:
        print_json(found)
        return
    for page in found["pages"]:
        click.echo(f"{page['relevance']:4.0%}  {click.style(sanitize(page['title']), bold=True)}")
        click.secho(f"{'':6}{sanitize(page['url'])}", fg="blue")
        if page["via"]:
            click.secho(f"{'':6}by way of {sanitize(' › '.join(page['via']))}", dim=True)
    ending = " before the time ran out" if found["out_of_time"] else ""
    click.echo(f"Pages for you: {len(found['pages'])}. Links tried{ending}: {found['tried']}.")
    for reason, count in found["skipped"].items():
        click.echo(f"{count} not read, because {sanitize(reason).rstrip('.')}.")
