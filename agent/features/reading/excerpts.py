"""The passage of a page that shows why it matched."""

from collections.abc import Sequence

from agent.text.query import one_line
from agent.text.terms import stem

LENGTH = 220
LEAD = 60  # characters before the match, and the most that a cut moves to fall between words


def excerpt(text: str, terms: Sequence[str], language: str) -> str:
    """The passage around the first of the terms, in any inflection, or else the opening."""
    # A stem need not be how its word begins: "gummy" gives "gummi".
    roots = (stem(_lower(term), language).removesuffix("i") or term for term in terms)
    lower = _lower(text)
    first = min((at for root in roots if (at := _word_beginning(lower, root)) >= 0), default=0)
    start = 0
    if first > LENGTH - LEAD:
        start = text.find(" ", first - LEAD, first) + 1 or first - LEAD
    end = start + LENGTH
    if end < len(text):
        end = max(text.rfind(" ", end - LEAD, end), 0) or end
    return "…" * bool(start) + one_line(text[start:end]) + "…" * (end < len(text))


def _word_beginning(text: str, root: str) -> int:
    """As `str.find`. A pattern would take longer to compile than the index takes to answer."""
    at = text.find(root)
    while at > 0 and "a" <= text[at - 1] <= "z":
        at = text.find(root, at + 1)
    return at


def _lower(text: str) -> str:
    """Of the same length, which "İ" alone would change."""
    return text.replace("İ", "i").lower()
