"""Unicode normalisation, so that texts which look the same compare as equal."""

import re
import unicodedata

# Soft hyphens, zero-width spaces and word joiners, which only say where a line may break.
_INVISIBLE = re.compile("[\u00ad\u200b\u2060]")
# The ligatures and shaped Arabic of PDFs, and the wide Latin and narrow kana of East Asian pages.
# NFKC is kept to these, since elsewhere it changes the sense: "10²" would become "102".
_TYPESET = re.compile(
    "[\ufb00-\ufdef\ufe70-\ufefc\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\uff66-\uff9f]"
)
# Composing takes quadratic time in the number of accents on one letter.
_STACKED_ACCENTS = re.compile(r"([^\w\x00-\x7f]{100})[^\w\x00-\x7f]+")


def normalize_text(text: str) -> str:
    r"""The text in composed letters, without typesetting.

    >>> normalize_text("cafe\u0301, work\u00ad\ufb02ow, 10²")
    'café, workflow, 10²'
    >>> len(normalize_text("x" + "\u0301\u0316" * 50_000))
    101
    """
    if text.isascii():
        return text
    text = _TYPESET.sub(lambda it: unicodedata.normalize("NFKC", it[0]), _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", _STACKED_ACCENTS.sub(r"\1", text))
