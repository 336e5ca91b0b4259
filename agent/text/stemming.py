"""Snowball stems, by language."""

import builtins
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

_SNOWBALL_NAMES = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}


@lru_cache(maxsize=30_000)
def stem(word: str, language: str) -> str:
    """The stem of a lower-case word, or the word itself in a language that has no stemmer."""
    if language not in _SNOWBALL_NAMES:
        return word
    return _stemmer(language)(word) or word


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    stemmer = _load("nltk.stem.snowball").SnowballStemmer(_SNOWBALL_NAMES[language])
    stem_word: Callable[[str], str] = stemmer.stem
    return stem_word


@cache
def _load(name: str) -> ModuleType:
    """A private copy of one nltk module, which leaves `sys.modules` alone.

    An ordinary import runs nltk's `__init__`, which loads scipy and scikit-learn: 110 MB that the
    stemmers never use.
    """
    package = find_spec("nltk")
    folder = Path(package.origin).parents[1] if package and package.origin else Path()
    spec = spec_from_file_location(name, file := folder / f"{name.replace('.', '/')}.py")
    if not (spec and spec.loader and file.is_file()):
        raise ImportError(f"The installed nltk has no module {name}, which stemming needs.")
    module = module_from_spec(spec)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
    spec.loader.exec_module(module)
    return module


def _import(name: str, globals: Any, locals: Any, fromlist: Sequence[str], level: int) -> object:
    """The import statement of those private copies."""
    if name == "nltk.corpus":
        return SimpleNamespace(stopwords=None)  # Only `ignore_stopwords=True` would use it.
    if name in ("nltk", "nltk.stem"):
        return SimpleNamespace(**{each: _load(f"{name}.{each}") for each in fromlist})
    if name.startswith("nltk."):
        return _load(name)
    return __import__(name, globals, locals, fromlist, level)
