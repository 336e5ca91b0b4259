"""Which addresses are search engines' result pages, and where the results are on each."""

import tomllib
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, TypeAdapter, ValidationError

from agent.base.addresses import host_of, path_of
from agent.base.config import Section, read_toml
from agent.base.errors import BadUsage
from agent.base.home import Home
from agent.core.agent import Agent

FILE = "result_pages.toml"
SELECTORS = ("list", "result", "link", "title", "snippet", "site", "skip")

# Normalise whitespace, because CSS reads a pasted no-break space as part of a name.
Selector = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]


class Layout(Section):
    hosts: tuple[Annotated[str, AfterValidator(str.lower)], ...]
    paths: tuple[str, ...] = ("*",)
    query: str = "q"
    list: Selector
    result: Selector
    link: Selector
    title: Selector
    snippet: Selector = ""
    site: Selector = ""
    skip: Selector = ""

    def covers(self, url: str) -> bool:
        host, path = host_of(url), path_of(url) or "/"
        return any(fnmatchcase(host, pattern) for pattern in self.hosts) and any(
            fnmatchcase(path, pattern) for pattern in self.paths
        )


def layout_for(home: Home, url: str) -> Layout | None:
    layouts, _ = load(home)
    return next((layout for layout in layouts if layout.covers(url)), None)


def layout_to_rank(agent: Agent, url: str) -> Layout | None:
    """Only pages with a layout get a frame whose results can be clicked."""
    return layout_for(agent.home, url) if agent.settings.pages.engine_pages else None


def load(home: Home) -> tuple[tuple[Layout, ...], str | None]:
    """The layouts in use, and what is wrong with the user's file if it had to be left out."""
    path = home.path / FILE
    try:
        return _layouts(read_toml(path), path), None
    except BadUsage as error:
        return _layouts("", path), str(error)


@lru_cache(maxsize=2)
def _layouts(overrides: str, path: Path) -> tuple[Layout, ...]:
    built_in = _built_in()
    try:
        theirs = TypeAdapter(dict[str, dict[str, Any]]).validate_python(tomllib.loads(overrides))
        merged = {name: built_in.get(name, {}) | theirs.get(name, {}) for name in theirs | built_in}
        layouts = TypeAdapter(dict[str, Layout]).validate_python(merged)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadUsage(f"{path} is not valid TOML: {error}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        keys = ", ".join(Layout.model_fields)
        raise BadUsage(f"{path}: {name}: {first['msg']}. A section's keys are {keys}.") from error
    for name in theirs:
        _check_selectors(layouts[name], f"{path}: {name}")
    return tuple(layouts.values())


def _check_selectors(layout: Layout, where: str) -> None:
    import soupsieve

    for key in SELECTORS:
        if (selector := getattr(layout, key)) or Layout.model_fields[key].is_required():
            try:
                soupsieve.compile(selector)
            except (soupsieve.SelectorSyntaxError, NotImplementedError) as error:
                raise BadUsage(f"{where}.{key} is not a CSS selector: {selector!r}.") from error


@cache
def _built_in() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(FILE).read_text("utf-8"))
