"""`personal-searcher mcp`."""

import shlex
import sys
from importlib.util import find_spec

import click

from agent.base.errors import Failure

TOOLS = ("search_reading", "read_page", "search_web", "interests")


@click.command("mcp")
@click.option("--without", multiple=True, type=click.Choice(TOOLS), help="Leave this tool out.")
def command(without: tuple[str, ...]) -> None:
    """Let an assistant search your reading and the web, by the Model Context Protocol.

    The assistant's program starts this command, and talks to it on standard input and output.
    The tools only read. Whatever they return goes to the assistant's provider.
    """
    if not find_spec("mcp"):
        python = shlex.quote(sys.executable)
        raise Failure(
            "This command needs the optional extra `mcp`. In the project's folder, run one of:\n"
            f"  {python} -m pip install -e '.[mcp]'\n"
            f"  uv pip install --python {python} -e '.[mcp]'"
        )
    from agent.cli import mcp_server

    if sys.stdin.isatty():
        click.echo("Waiting for an assistant's messages; see docs/assistants.md.", err=True)
    mcp_server.create([name for name in TOOLS if name not in without]).run("stdio")
