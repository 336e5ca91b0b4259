"""`import`: learn from the installed browsers, from files, or from a few typed interests."""

import sys
from pathlib import Path
from typing import Any

import click

from agent.base import browser_profiles
from agent.base.errors import BadUsage
from agent.cli.client import service
from agent.cli.output import json_option, print_json, print_line, sanitize

NO_BROWSERS = (
    "No browser's history was found. Name a file to import, "
    'or start with --interests "sourdough, astronomy".'
)
FORGOTTEN = (
    "Pages that you had forgotten were left out. To import them all the same, "
    "first run `personal-searcher forget --allow-again`."
)


@click.command("import")
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path(path_type=Path))
@click.option("--yes", is_flag=True, help="Read every installed browser without asking.")
@click.option(
    "--watch/--no-watch", default=None, help="Keep learning from those browsers' new bookmarks."
)
@click.option(
    "--fetch",
    type=click.IntRange(min=1),
    metavar="N",
    help="Fetch the text of the N best pages from their sites. Otherwise no site is contacted.",
)
@click.option("--interests", metavar="TEXT", help='Start from words: "sourdough, astronomy".')
@json_option
def command(
    files: tuple[Path, ...],
    yes: bool,
    watch: bool | None,
    fetch: int | None,
    interests: str | None,
    as_json: bool,
) -> None:
    """Learn from the installed browsers, or from the files and profile folders given.

    Histories, bookmark exports, CSV, OPML, pages files and this program's own exports are
    recognised by their content. Importing again adds only what is new.
    """
    if interests is not None:
        if files or watch or fetch:
            raise click.UsageError("--interests stands alone.")
        answer = service.importing.add_interests(typed=interests)
        return print_json(answer) if as_json else click.echo(f"New interests: {answer['learned']}.")
    paths = list(files)
    if not files and (yes or as_json):
        paths = [profile.folder for profile in browser_profiles.installed()]
    elif not files:
        paths = _ask(browser_profiles.installed())
        if paths and watch is None:
            watch = click.confirm("Keep learning from new bookmarks?", True)
    report = service.importing.run(
        paths=[str(path.absolute()) for path in paths], watch=watch, fetch=fetch or 0
    )
    if not paths:
        report["notes"].append(NO_BROWSERS)
    if report["skipped"].get("forgotten"):
        report["notes"].append(FORGOTTEN)
    for note in report["notes"]:
        print_line(note, err=True)
    return print_json(report) if as_json else _describe(report)


def _ask(profiles: list[browser_profiles.BrowserProfile]) -> list[Path]:
    if not profiles:
        return []
    if not sys.stdin.isatty():
        found = ", ".join(profile.label for profile in profiles)
        raise BadUsage(f"Found {found}. Add --yes to read their history and bookmarks.")
    click.echo("History and bookmarks are only read, and what is learned stays on this machine.")
    chosen = [p.folder for p in profiles if click.confirm(f"Read {sanitize(p.label)}?", True)]
    if not chosen:
        raise click.Abort
    return chosen


def _describe(report: dict[str, Any]) -> None:
    rows = {
        "Visits found": report["visits"],
        "Bookmarks found": report["bookmarks"],
        **({"Unreadable rows": report["unreadable"]} if report["unreadable"] else {}),
        "New pages learned": report["learned"],
        **({"Pages kept only as seen": report["seen"]} if report["seen"] else {}),
        **{f"Skipped: {reason}": count for reason, count in report["skipped"].items()},
    }
    if "feeds" in report:
        rows["New feeds"] = report["feeds"]
    for outcome, count in report.get("texts", {}).items():
        rows[f"Texts {outcome}"] = count
    width = max(map(len, rows))
    for name, count in rows.items():
        click.echo(f"{name:{width}} {count:9,}")
