"""The `personal-searcher` command. Each subcommand is a module, imported only when it is used."""

import importlib
import logging
import os
from typing import Any

import click

from agent.base.errors import EXPECTED
from agent.cli.output import sanitize

COMMANDS = {
    "run": "Start the service and the proxy.",
    "stop": "Stop them.",
    "setup": "Prepare your browsers and start at login, or undo that.",
    "extension": "Write the browser extension, which needs no proxy.",
    "doctor": "Check the installation, and say how to fix it.",
    "search": "Search the web, ranked by your profile.",
    "history": "Search the pages that you have read.",
    "show": "Print the stored text of a page.",
    "sites": "Pin, raise, lower or block sites; subscribe to lists.",
    "suggest": "Show your newspaper for this hour.",
    "feeds": "Manage the newspaper's feeds.",
    "look-ahead": "Explore a page's best links.",
    "import": "Learn from browsers, bookmarks or a pages file.",
    "profile": "Show your topics.",
    "topic": "Inspect or edit a topic.",
    "explain": "Score an address or some text, with the reasons.",
    "card": "Share topics, or start from someone else's.",
    "compare": "Show the topics that you share with someone.",
    "pause": "Stop learning from your browsing.",
    "resume": "Learn from it again.",
    "tunnels": "Manage the sites that the proxy leaves encrypted.",
    "devices": "Pair or remove phones, browsers and extensions.",
    "mcp": "Let an assistant search your reading and the web.",
    "settings": "Show or change settings.",
    "export": "Write the profile to a file.",
    "forget": "Erase pages, sites, topics, a time range or everything.",
    "evaluate": "Measure the ranking on labelled episodes.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = {"import": "import_"}.get(cmd_name, cmd_name.replace("-", "_"))
        command: click.Command = importlib.import_module(f"{__name__}.{module}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.NoSuchCommand as error:
            if error.ctx is not ctx:
                raise
            # Click suggests only commands that are already imported.
            raise click.NoSuchCommand(error.command_name, None, COMMANDS, ctx) from None
        except EXPECTED as error:
            click.echo(f"Error: {sanitize(str(error), lines=True)}", err=True)
            ctx.exit(error.exit_status)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="personal-searcher")
def main() -> None:
    """A search agent that learns from what you read, on your own machine."""
    # Our matrices are small, so more BLAS threads would only take cores from the browser.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
