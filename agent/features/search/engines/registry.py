"""Finding an engine by its name in the settings, which is also its module's name."""

from importlib import import_module

from agent.features.search.engines.contract import Engine


def engine_named(name: str) -> Engine:
    engine: Engine = import_module(f"agent.features.search.engines.{name}").ENGINE
    return engine
