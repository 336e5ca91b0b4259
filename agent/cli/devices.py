"""`devices`: list, pair and revoke phones, browsers and extensions."""

import io
import sys
from datetime import datetime
from typing import Any

import click

from agent.cli.client import service
from agent.cli.output import json_option, print_json, print_line


@click.group("devices", invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List the phones, browsers and extensions that have a key of their own."""
    if context.invoked_subcommand:
        return
    listed = service.devices.listed()
    if as_json:
        print_json(listed)
        return
    width = max((len(device["name"]) for device in listed["devices"]), default=0)
    for device in listed["devices"]:
        print_line(f"{device['name']:{width}}  {device['role']:7}  {_state(device)}")
    if not listed["devices"]:
        click.echo("No device is paired. `devices add NAME` makes a pairing link.")
    _print_notice(listed)


@command.command()
@click.argument("name")
@click.option(
    "--role",
    default="read",
    show_default=True,
    metavar="read|observe|manage",
    help="read: search, read and rate. observe: an extension. "
    "manage: also export, erase, import and change settings.",
)
@json_option
def add(name: str, role: str, as_json: bool) -> None:
    """Make a link that pairs one device. It works once, for ten minutes."""
    invited = service.devices.add(name, role)
    if _wants_json(as_json):
        print_json(invited)
        return
    if role == "observe":
        step = "Paste this link into the extension"
    else:
        step = f"On {invited['name']}, open this link and press Pair"
        if sys.stdout.isatty() and invited["link"].startswith("https:"):
            _print_qr_code(invited["link"])
    print_line(f"{step}. It works once, until {_local(invited['expires_at']):%H:%M}.", err=True)
    print_line(invited["link"])
    _print_notice(invited)


@command.command()
@click.argument("name")
@json_option
def remove(name: str, as_json: bool) -> None:
    """Revoke a device's key or link at once. What was learned from it stays."""
    gone = service.devices.remove(name)
    if _wants_json(as_json):
        print_json(gone)
    else:
        print_line(f"Removed {gone['removed']}.")


def _wants_json(as_json: bool) -> bool:
    """`--json` may stand before or after the subcommand."""
    group = click.get_current_context().parent
    return as_json or bool(group and group.params["as_json"])


def _state(device: dict[str, Any]) -> str:
    if not device["paired"]:
        return f"waiting to pair until {_local(device['expires_at']):%H:%M}"
    used = device["last_used_at"]
    ending = f", last used {_local(used):%Y-%m-%d %H:%M}" if used else ""
    return f"paired {_local(device['added_at']):%Y-%m-%d}{ending}"


def _local(stamp: str) -> datetime:
    return datetime.fromisoformat(stamp).astimezone()


def _print_notice(answer: dict[str, Any]) -> None:
    if answer["notice"]:
        print_line(answer["notice"], err=True)


def _print_qr_code(link: str) -> None:
    import segno

    segno.make_qr(link).terminal(drawing := io.StringIO(), compact=True)
    # The blocks are the light modules, so the colours are set whatever the terminal's own are.
    for line in drawing.getvalue().splitlines():
        click.secho(line, fg="bright_white", bg="black")
