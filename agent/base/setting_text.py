"""Settings by dotted name and as plain text, the way a form or a command line has them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from agent.base import config
from agent.base.errors import BadUsage
from agent.base.home import Home


def flatten(settings: config.Settings) -> dict[str, Any]:
    """Every setting under its dotted name, with a section for each engine."""
    values = settings.model_dump()
    unset = config.Engine().model_dump()
    values["engines"] = {name: values["engines"].get(name, unset) for name in config.ENGINE_NAMES}
    values["search"]["engines"] = settings.engines_in_use
    return dict(_leaves(values))


def change(
    home: Home, typed: Mapping[str, str], shown: Mapping[str, str] | None = None
) -> list[str]:
    """Write the settings that differ from the present ones, and give their names.

    `shown` is what a form held when it was opened. Only the user's edits to that are written, so
    that what was saved elsewhere in the meantime stays.
    """
    with config.locked(home):
        present = flatten(config.load(home))
        values = {name: _value(text, like=present.get(name)) for name, text in typed.items()}
        for name, text in (shown or {}).items():
            if name in values and name in present:
                values[name] = _merged(present[name], _value(text, present[name]), values[name])
        changed = {name: value for name, value in values.items() if value != present.get(name)}
        if changed:
            _write(home, changed)
    return list(changed)


def _merged(present: object, shown: object, edited: object) -> object:
    if edited == shown:
        return present
    match present, shown, edited:
        case tuple(now), tuple(before), tuple(after) if now != before:
            kept = [each for each in now if each in after or each not in before]
            return tuple(dict.fromkeys([*kept, *(each for each in after if each not in before)]))
    return edited


def _write(home: Home, values: Mapping[str, object]) -> None:
    try:
        config.change(home, values)
    except BadUsage as error:
        if isinstance(error.__cause__, ValidationError):
            error.fields = _faults(error.__cause__)
        if error.fields:
            error.on_page = " ".join(f"{name}: {text}" for name, text in error.fields.items())
        raise


def _faults(error: ValidationError) -> dict[str, str]:
    """What each wrong setting takes, without the quotes and brackets that only the file needs."""
    faults: dict[str, str] = {}
    for fault in error.errors():
        path = [part for part in fault["loc"] if isinstance(part, str)]
        section = config.Settings.model_fields.get(path[0])
        model = config.Engine if path[0] == "engines" else section and section.annotation
        if (field := getattr(model, "model_fields", {}).get(path[-1])) and field.description:
            wanted = re.sub(r', in quotes|, or ""|[\[\]"]', "", field.description)
            is_quoted = path[-1] != "key" and fault["input"] not in ("", [])
            given = f", not “{fault['input']!s:.80}”" if is_quoted else ""
            faults.setdefault(".".join(path), f"Give {wanted}{given}. Nothing was saved.")
    return faults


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
