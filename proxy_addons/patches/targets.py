"""Checks that stop the proxy from starting when a patch would no longer take effect."""

from collections.abc import Callable
from inspect import unwrap

from agent.base.errors import Failure


def require(caller: Callable[..., object], name: str) -> None:
    """Fail unless the code of `caller` still uses the global or attribute `name`."""
    if name not in unwrap(caller).__code__.co_names:
        raise Failure(
            f"The proxy relies on {caller.__module__}.{caller.__qualname__} using {name}, which "
            "this version does not. Reinstall Personal Searcher to get versions that it supports."
        )


def replace(module: object, name: str, value: object, caller: Callable[..., object]) -> None:
    """Replace a module's global, which must exist and be used by `caller`."""
    require(caller, name)
    getattr(module, name)  # Raises if the name has moved to another module.
    setattr(module, name, value)
