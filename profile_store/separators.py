"""FTS5 cuts words at spaces, which Chinese, Japanese and Thai do without.

With an invisible separator around each of their characters, a word is found as a phrase.
"""

import re

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"

_SEPARATOR = "\u200b"
_UNSPACED = re.compile(f"([{UNSPACED}])")


def separated(text: str) -> str:
    """Text as an index holds it. A query needs the same treatment."""
    return text if text.isascii() else _UNSPACED.sub(rf"{_SEPARATOR}\1{_SEPARATOR}", text)


def joined(text: str) -> str:
    """Text from an index, as it was written."""
    return text.replace(_SEPARATOR, "")


def quoted(term: str) -> str:
    """A phrase for FTS5, in which nothing is an operator."""
    return '"{}"'.format(separated(term).replace('"', '""'))
