"""The passage of a page that shows why it matched, and a link that opens the page there."""

import re
from urllib.parse import quote

from agent.text.query import one_line

LENGTH = 240
LEAD = 60  # Characters before the match, and the most that a cut moves to fall between words.
FRAGMENT_WORDS = 6
FRAGMENT_LENGTH = 120

_SENTENCE_START = re.compile(r"[.!?]\s+|[。！？]|\n\s*")
_LAYOUT = re.compile(r"^(?:#{1,6}|-) ", re.MULTILINE)  # Stored before headings and list items.
# Extraction adds such marks, or spaces around them, so the page's own text may differ there.
_PLAIN_RUN = re.compile(r"\w(?:[\w'’.-]*\w)?(?: \w(?:[\w'’.-]*\w)?)*")


def excerpt(text: str, passage: tuple[int, int]) -> str:
    """The passage in its context, from the start of its sentence if there is room for that."""
    first, last = passage
    earliest = max(last - LENGTH + LEAD // 3, 0)
    starts = [match.end() for match in _SENTENCE_START.finditer(text, min(earliest, first), first)]
    if starts or not earliest:
        start = starts[-1] if starts else 0
    else:
        lead = min(max(earliest, first - LEAD), first)
        start = text.find(" ", lead, first) + 1 or lead
    end = max(start + LENGTH, last)
    if end < len(text):
        end = max(text.rfind(" ", max(end - LEAD, last), end), 0) or end
    shown = one_line(_LAYOUT.sub("", text[start:end]))
    return "…" * bool(start) + shown + "…" * (end < len(text))


def link(url: str, text: str, passage: tuple[int, int]) -> str:
    """The address with a text fragment, which browsers scroll to and highlight.

    >>> link("https://a.example/", "Bake it. Then let well-baked rye cool, or else.", (29, 32))
    'https://a.example/#:~:text=Then%20let%20well%2Dbaked%20rye%20cool'
    """
    first, last = passage
    runs = _PLAIN_RUN.finditer(text, max(first - FRAGMENT_LENGTH, 0), first + FRAGMENT_LENGTH)
    run = next((run for run in runs if run.end() > first), None)
    if not last or not run:
        return url
    words = run[0].split(" ")
    at = run[0].count(" ", 0, max(first - run.start(), 0))
    start = max(min(at - 1, len(words) - FRAGMENT_WORDS), 0)
    # A hyphen is syntax in a text fragment, but `quote` leaves it alone.
    fragment = quote(" ".join(words[start : start + FRAGMENT_WORDS]), safe="").replace("-", "%2D")
    page, _, anchor = url.partition("#")
    return f"{page}#{anchor.partition(':~:')[0]}:~:text={fragment}"
