"""Text without case, accents or punctuation, in which every character keeps its position."""

import re
import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from profile_store.separators import UNSPACED

UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")

_LAST_FOLDED = 0xFFFF


def fold(text: str) -> str:
    """Lower case, with spaces for punctuation. Latin letters lose their accents, as in the index.

    >>> fold("İzmir's Café_2")
    'izmir s cafe 2'
    """
    # `str.translate` is ten times slower on text that is not ASCII.
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    return _table().take(codes, mode="clip").tobytes().decode("utf-32-le")


def lower(word: str) -> str:
    """As `str.lower`, which would leave the dot of "İ" as a character of its own."""
    return word.replace("İ", "i").lower()


def split_words(text: str) -> list[str]:
    """The words in lower case, with their accents. Scripts without spaces give overlapping pairs.

    >>> split_words("Caffè_2 图书馆")
    ['caffè', '2', '图书', '书馆']
    """
    words = []
    for match in re.finditer(f"([{UNSPACED}]+)|[^ {UNSPACED}]+", fold(text)):
        if run := match[1]:
            words += [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
        else:
            words.append(lower(text[match.start() : match.end()]))
    return words


@cache
def _table() -> NDArray[np.uint32]:
    return np.fromiter((ord(_folded(chr(code))) for code in range(_LAST_FOLDED + 1)), np.uint32)


def _folded(character: str) -> str:
    kind = unicodedata.category(character)
    if kind[0] not in "LNM":
        return " "
    if kind not in ("Lu", "Ll"):
        return character
    base = unicodedata.normalize("NFD", character)[0]
    return (base if base.isascii() else character).lower()[0]
