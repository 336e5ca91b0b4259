"""`pause`: stop learning from browsing."""

import math
import time

import click

from agent.base.home import Home


@click.command("pause")
@click.option("--minutes", type=click.IntRange(1, 1_000_000), help="Resume after this long.")
def command(minutes: int | None) -> None:
    """Stop learning from your browsing. Pages get only the badge, and search goes on."""
    Home.locate().pause(time.time() + 60 * minutes if minutes else math.inf)
    end = f"for {minutes} min" if minutes else "until `personal-searcher resume`"
    click.echo(f"Learning is paused {end}.")
