"""Settings by dotted name and as plain text, the way a form or a command line has them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from agent.base import config
from agent.base.home import Home


def flatten(settings: config.Settings) -> dict[str, Any]:
    """Every setting under its dotted name, with a section for each engine."""
    values = settings.model_dump()
    unset = config.Engine().model_dump()
    values["engines"] = {name: values["engines"].get(name, unset) for name in config.ENGINE_NAMES}
    values["search"]["engines"] = settings.engines_in_use
    return dict(_leaves(values))


def change(home: Home, typed: Mapping[str, str]) -> list[str]:
    """Write the settings that differ from the present ones, and give their names."""
    with config.locked(home):
        present = flatten(config.load(home))
        values = {name: _value(text, like=present.get(name)) for name, text in typed.items()}
        changed = {name: value for name, value in values.items() if value != present.get(name)}
        if changed:
            config.change(home, changed)
    return list(changed)


def _leaves(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _value(text: str, like: object) -> object:
    """Convert text to the type of `like`. Text that does not fit is left for validation."""
    text = text.strip()
    match like:
        case str():
            return text.strip("\"'")
        case bool():
            return {"true": True, "false": False}.get(text.lower(), text)
        case int() | float():
            with suppress(ValueError):
                return int(text) if text.isdecimal() else float(text)
        case tuple():
            items = (item.strip("\r\t \"'") for item in re.split(r"[,\n]", text.strip("[]")))
            return tuple(filter(None, items))
    return text
