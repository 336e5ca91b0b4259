"""`settings`: show the settings, or change one."""

import json

import click

from agent.base.errors import BadUsage
from agent.base.home import Home
from agent.cli.client import service
from agent.cli.output import json_option, print_json, print_line


@click.command("settings")
@click.argument("name", required=False)
@click.argument("value", required=False)
@json_option
def command(name: str | None, value: str | None, as_json: bool) -> None:
    """Show the settings, or those under NAME, or set NAME to VALUE.

    The comments in config.toml are kept. Separate the items of a list with commas:

    \b
      personal-searcher settings search.threshold 0.3
      personal-searcher settings search.engines duckduckgo,wikipedia
    """
    from agent.base import config, setting_text

    home = Home.locate()
    if name == "privacy.never" and value:
        service.sites.check_never(value)
    if name and value is not None and "privacy.never" in setting_text.change(home, {name: value}):
        service.data.purge_excluded()
    shown = {
        key: "(hidden)" if key.endswith(".key") and held else held
        for key, held in setting_text.flatten(config.load(home)).items()
        if (f"{key}.".startswith(f"{name}.") if name else held or not key.startswith("engines."))
    }
    if not shown:
        raise BadUsage(f"There is no setting {name}; `personal-searcher settings` lists them.")
    if as_json:
        return print_json(shown)
    click.secho(f"# {home.config}", dim=True)
    for key, held in shown.items():
        print_line(f"{key} = {json.dumps(held, ensure_ascii=False)}")
    return None
