"""`personal-searcher sites`."""

import click

from agent.cli.client import service
from agent.cli.output import json_option, print_json, print_line, sanitize


@click.command()
@click.argument("rule", required=False, metavar="[pin|raise|lower|block|clear]")
@click.argument("sites", nargs=-1, metavar="[SITE]...")
@json_option
def command(rule: str | None, sites: tuple[str, ...], as_json: bool) -> None:
    """Pin, raise, lower or block sites in searches. With no arguments, list the rules.

    A rule also covers the hosts under its site, and overrules what was learned.
    """
    if rule and not sites:
        raise click.UsageError("Give a rule and a site, as in: sites block example.com")
    done = service.search.set_rule(rule=rule, sites=sites) if rule else None
    if as_json:
        print_json(service.search.rules())
    elif done:
        print_line(done)
    else:
        lines = [f"{rule:<6} {sanitize(site)}" for site, rule in service.search.rules().items()]
        click.echo("\n".join(lines) or "No site has a rule yet.")
