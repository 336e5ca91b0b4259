"""The passage of a page that shows why it matched."""

import re
from collections.abc import Sequence

from agent.search.query import one_line
from agent.text.terms import stem

LENGTH = 220
LEAD = 60  # characters before the match, and the most that a cut moves to fall between words


def excerpt(text: str, terms: Sequence[str], language: str) -> str:
    """The passage around the first of the terms, in any inflection, or else the opening."""
    # A stem need not be how its word begins: "gummy" gives "gummi".
    roots = (stem(term.lower(), language).removesuffix("i") or term for term in terms)
    found = re.search(rf"(?<![a-z])(?:{'|'.join(map(re.escape, roots))})", text, re.IGNORECASE)
    start = 0
    if found and found.end() > LENGTH - LEAD:
        start = max(found.start() - LEAD, 0)
        start = text.find(" ", start, found.start()) + 1 or start
    end = start + LENGTH
    if end < len(text):
        end = max(text.rfind(" ", end - LEAD, end), 0) or end
    return "…" * bool(start) + one_line(text[start:end]) + "…" * (end < len(text))
