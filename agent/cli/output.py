"""Writing to the terminal. Results go to standard output, and all else to standard error."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from agent.base.progress import Progress

# Escape sequences could redraw the screen, and direction overrides disguise an address.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")


def sanitize(text: str, *, lines: bool = False) -> str:
    """Text from a page, an engine or a file, made safe to print."""
    return _CONTROL.sub(" ", text if lines else text.replace("\n", " "))


def print_line(text: str, *, err: bool = False, **style: Any) -> None:
    """Print one line that may hold outside text, with `click.style`'s options."""
    line = sanitize(text)
    click.echo(click.style(line, **style) if style else line, err=err)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2 if sys.stdout.isatty() else None, allow_nan=False))


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Show progress as bars on a terminal, and elsewhere as a line for each tenth."""
    with ExitStack() as stack:
        bars: Any = None
        tasks: dict[str, Any] = {}

        def draw(what: str, done: int, total: int) -> None:
            nonlocal bars
            if bars is None:
                from rich import console, progress

                bars = stack.enter_context(
                    progress.Progress(
                        progress.TextColumn("{task.description}", markup=False),
                        progress.BarColumn(),
                        progress.MofNCompleteColumn(),
                        progress.TimeRemainingColumn(),
                        console=console.Console(stderr=True),
                        transient=True,
                    )
                )
            if what not in tasks:
                tasks[what] = bars.add_task(sanitize(what))
            bars.update(tasks[what], completed=done, total=total or None)

        def print_tenths(what: str, done: int, total: int) -> None:
            tenth = 10 * done // total if total else 0
            if tasks.get(what) != tenth:
                tasks[what] = tenth
                print_line(f"{what}: {done:,}{f' of {total:,}' if total else ''}", err=True)

        yield draw if sys.stderr.isatty() else print_tenths
