"""Snowball stems, by language."""

import sys
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec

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
    # nltk's packages import all of nltk, scipy and scikit-learn: 3 s and 120 MB, none of which the
    # stemmers use. So the packages are registered without being run.
    for package in ("nltk", "nltk.stem", "nltk.corpus"):
        if package not in sys.modules and (spec := find_spec(package)):
            sys.modules.setdefault(package, module_from_spec(spec))
    vars(sys.modules["nltk.corpus"]).setdefault("stopwords", None)
    stemmer = import_module("nltk.stem.snowball").SnowballStemmer(_SNOWBALL_NAMES[language])
    stem_word: Callable[[str], str] = stemmer.stem
    return stem_word
