"""`personal-searcher sites`."""

from pathlib import Path
from typing import Any

import click

from agent.base.errors import Failure
from agent.cli.client import service
from agent.cli.output import json_option, print_json, print_line, sanitize

RULES = {
    "pin": "Put these sites first.",
    "raise": "Move these sites up.",
    "lower": "Put these sites last.",
    "block": "Leave these sites out.",
    "allow": "Exempt these sites from lists and from wider rules.",
    "clear": "Remove your rules for these sites.",
}
FIRST_SKIPPED = 10


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """Pin, raise, lower or block sites in searches. With no arguments, list your rules.

    A rule also covers the hosts under its site, and overrules what was learned and any list.
    """
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"as_json": as_json}}
    elif as_json:
        print_json(service.sites.rules())
    else:
        lines = [f"{rule:<6} {sanitize(site)}" for site, rule in service.sites.rules().items()]
        click.echo("\n".join(lines) or "No site has a rule yet.")


def _add_rule_command(rule: str, help: str) -> None:
    @command.command(rule, help=help)
    @click.argument("sites", nargs=-1, required=True, metavar="SITE...")
    @json_option
    def set_rule(sites: tuple[str, ...], as_json: bool) -> None:
        done = service.sites.set_rule(rule=rule, sites=sites)
        return print_json(service.sites.rules()) if as_json else print_line(done)


for _rule, _help in RULES.items():
    _add_rule_command(_rule, _help)


@command.command("import")
@click.argument("source", metavar="FILE|ADDRESS")
@json_option
def import_(source: str, as_json: bool) -> None:
    """Add a uBlacklist list or a list of hosts. An address is fetched again each day."""
    if "://" in source:
        added = service.sites.subscribe(source)
    else:
        added = service.sites.import_file(str(Path(source).absolute()))
    return print_json(added) if as_json else _print_list(added, FIRST_SKIPPED)


@command.command()
@click.argument("address")
@json_option
def subscribe(address: str, as_json: bool) -> None:
    """Add the list at an address, and fetch it again each day."""
    added = service.sites.subscribe(address)
    return print_json(added) if as_json else _print_list(added, FIRST_SKIPPED)


@command.command()
@click.argument("which", required=False, metavar="[LIST]")
@json_option
def lists(which: str | None, as_json: bool) -> None:
    """Show the lists, or one with the lines that cannot be honoured."""
    if not which:
        return _print_lists(service.sites.lists(), as_json)
    found = service.sites.show_list(which)
    return print_json(found) if as_json else _print_list(found, found["skipped"])


@command.command()
@json_option
def update(as_json: bool) -> None:
    """Fetch every subscription now."""
    service.sites.update()
    _print_lists(found := service.sites.lists(), as_json)
    if any(each["problem"] for each in found):
        raise Failure("Not every list could be updated. Their earlier rules still hold.")


@command.command()
@click.argument("which", metavar="LIST")
def remove(which: str) -> None:
    """Remove a list, by its number, name or address."""
    print_line(service.sites.remove_list(which))


@command.command()
@click.argument("address")
@json_option
def check(address: str, as_json: bool) -> None:
    """Say which rule, or which line of a list, holds for an address."""
    found = service.sites.check(address)
    return print_json(found) if as_json else print_line(found["why"])


@command.command()
def export() -> None:
    """Print your own rules in uBlacklist's format."""
    click.echo(service.sites.export(), nl=False)


def _print_lists(found: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        return print_json(found)
    for each in found:
        _print_list(each, 0)
    return None if found else click.echo("No lists yet. Add one with `sites import`.")


def _print_list(found: dict[str, Any], most_skipped: int) -> None:
    rules = f"{found['rules']:,} rule{'s' * (found['rules'] != 1)}"
    how = "subscribed at" if found["subscribed"] else "from"
    print_line(f"List {found['id']}, “{found['name']}”: {rules}, {how} {found['source']}")
    if found["problem"]:
        print_line(f"  It could not be updated: {found['problem']}.", fg="yellow")
    if found["skipped"]:
        more = f" (see `sites lists {found['id']}`)" if found["skipped"] > most_skipped else ""
        print_line(f"  Lines that cannot be honoured: {found['skipped']:,}{more}", fg="yellow")
    for each in found["skipped_lines"][:most_skipped]:
        print_line("  {line:>6}  {text}  ({reason})".format_map(each))
