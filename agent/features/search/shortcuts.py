"""A query's first or last word may say where to search: `!gh`, `@wikipedia` or `@reading`.

Only a known name does that, so `!important`, `!=` and `@media` stay words. So does any in quotes.
"""

import string
import tomllib
from collections.abc import Container
from functools import cache
from pathlib import Path
from typing import cast
from urllib.parse import quote, urlsplit

from agent.base.config import ENGINE_NAMES, EngineName, Settings
from agent.text.query import checked_line

READING = "reading"
VERTICALS = ("images", "maps", "news", "videos")  # the bangs that are also links above the results


@cache
def built_in() -> dict[str, dict[str, str]]:
    """The addresses by their bangs' names, under each heading."""
    groups = tomllib.loads(Path(__file__).with_name("bangs.toml").read_text("utf-8"))
    return {
        heading: {name: address for names, address in group.items() for name in names.split()}
        for heading, group in groups.items()
    }


def bangs(settings: Settings) -> dict[str, str]:
    """The addresses of all that are in force, by name."""
    given = {name: address for group in built_in().values() for name, address in group.items()}
    return {name: address for name, address in (given | settings.bangs).items() if address}


def redirect(text: str, settings: Settings) -> str | None:
    """The address that the query's bang leads to, if it has one.

    >>> redirect("a&b !GH", Settings())
    'https://github.com/search?q=a%26b'
    """
    addresses = bangs(settings)
    name, rest = _split(text, "!", addresses)
    return _filled(addresses[name], rest, settings) if name else None


def verticals(text: str, settings: Settings) -> dict[str, str]:
    addresses = bangs(settings)
    return {
        name: _filled(addresses[name], text, settings) for name in VERTICALS if name in addresses
    }


def engine_in(text: str) -> tuple[EngineName | None, str]:
    """The one engine that the query is for, and the query without its name."""
    name, rest = _split(text, "@", ENGINE_NAMES)
    return (cast(EngineName, name), rest) if name and rest else (None, text)


def for_reading(text: str) -> str | None:
    """The rest of a query that is for the reading alone."""
    name, rest = _split(text, "@", [READING])
    return rest if name else None


def _split(text: str, sign: str, names: Container[str]) -> tuple[str, str]:
    words = checked_line(text).split()
    # Inside a quote that is still open, the last word belongs to the phrase.
    ends = (0,) if "".join(words).count('"') % 2 else (0, -1)
    for end in ends if words else ():
        if words[end].startswith(sign) and words[end][1:].lower() in names:
            return words.pop(end)[1:].lower(), " ".join(words)
    return "", text


def _filled(template: str, query: str, settings: Settings) -> str:
    """A bang without a query leads to its site's front page."""
    template = template.replace("{language}", settings.profile.languages[0])
    address = quote(template, safe=string.punctuation).replace("%s", quote(query, safe=""))
    return address if query else "{0.scheme}://{0.netloc}/".format(urlsplit(address))
