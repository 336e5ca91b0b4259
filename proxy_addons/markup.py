"""Splitting the start of a streaming HTML document where a browser would, whatever the chunks.

Only what a head can hold is understood, and only as bytes: every charset but UTF-16 writes markup
in ASCII.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

LONGEST_TAG = 32_768  # A tag is held back until it is complete.

_SPACE = rb"\t\n\f\r "
_NAME = rb"[^%b/>][^%b/>=]*+" % (_SPACE, _SPACE)
_EQUALS = rb"[%b]*+=[%b]*+" % (_SPACE, _SPACE)
_VALUE = rb""""[^"]*+"|'[^']*+'|(?!["'])[^%b>]*+""" % _SPACE
_ATTRIBUTE = re.compile(rb"(%b)(?:%b(%b)|(?!%b))" % (_NAME, _EQUALS, _VALUE, _EQUALS))
_TAG = re.compile(
    rb"<(/?[a-zA-Z][^%b/>]*+)(?:[%b/]++|%b)*+>" % (_SPACE, _SPACE, _ATTRIBUTE.pattern)
)
# White space, an empty comment, a doctype, and whatever else browsers take for a comment.
_INERT = re.compile(rb"[%b]++|<!---?>|<(?:!(?!--)|\?|/(?![a-zA-Z]))[^>]*+>" % _SPACE)
# A comment's start, once enough follows it to tell it from an empty one.
_COMMENT = re.compile(rb"<!--(?=[^-]|-.)", re.DOTALL)
_TEXT = re.compile(rb"[^<]++|<(?=[^a-zA-Z/!?])")


def _exits(**patterns: bytes) -> re.Pattern[bytes]:
    named = (b"(?P<%b>%b)" % (state.encode(), pattern) for state, pattern in patterns.items())
    return re.compile(b"|".join(named), re.IGNORECASE)


def _tag(name: str) -> bytes:
    return rb"<(?=%b[%b/>])" % (name.encode(), _SPACE)


_RAW_ELEMENTS = ("title", "style", "noscript", "noframes", "textarea", "xmp", "iframe", "noembed")
# The states in which tags are plain text, each with the patterns that lead to another state.
_RAW_STATES = {
    "comment": _exits(after=rb"--!?>"),
    # Inside `<!--`, a script may write a whole script element without being ended by it.
    "script": _exits(before=_tag("/script"), escaped=rb"<!(?=--)"),
    "escaped": _exits(before=_tag("/script"), script=b"-->", nested=_tag("script")),
    "nested": _exits(escaped=_tag("/script"), script=b"-->"),
    **{name: _exits(before=_tag(f"/{name}")) for name in _RAW_ELEMENTS},
}
_LONGEST_EXIT = len(b"</noscript>")


class Kind(Enum):
    TAG = auto()
    TEXT = auto()
    INERT = auto()
    """White space, a doctype, or part of a comment, a script, a title or the like."""
    OVERSIZED = auto()


class Token(NamedTuple):
    kind: Kind
    start: int
    end: int
    name: str = ""
    """The tag name in lower case, with a leading slash for an end tag."""


class Tokenizer:
    def __init__(self) -> None:
        self._state = ""

    @property
    def is_raw(self) -> bool:
        """Whether a tag here would be plain text, as in a comment or a script."""
        return bool(self._state)

    def token_at(self, data: bytes, start: int) -> Token | None:
        """The next token, or None until more has arrived."""
        if self.is_raw:
            return self._raw(data, start)
        limit = start + LONGEST_TAG
        if match := _INERT.match(data, start, limit):
            return Token(Kind.INERT, *match.span())
        if match := _COMMENT.match(data, start):
            self._state = "comment"
            return Token(Kind.INERT, *match.span())
        if match := _TAG.match(data, start, limit):
            name = match[1].lower().decode("latin-1")
            self._state = name if name == "script" or name in _RAW_ELEMENTS else ""
            return Token(Kind.TAG, *match.span(), name)
        if match := _TEXT.match(data, start):
            return Token(Kind.TEXT, *match.span())
        return Token(Kind.OVERSIZED, start, len(data)) if len(data) >= limit else None

    def _raw(self, data: bytes, start: int) -> Token | None:
        if not (match := _RAW_STATES[self._state].search(data, start)):
            end = len(data) - _LONGEST_EXIT
            return Token(Kind.INERT, start, end) if end > start else None
        exit_taken = str(match.lastgroup)
        self._state = exit_taken if exit_taken in _RAW_STATES else ""
        return Token(Kind.INERT, start, match.start() if exit_taken == "before" else match.end())


def attributes(tag: bytes) -> dict[bytes, re.Match[bytes]]:
    """A meta tag's attributes by name. Group 2 of each is its value, with any quotes."""
    found: dict[bytes, re.Match[bytes]] = {}
    for match in _ATTRIBUTE.finditer(tag, len(b"<meta")):
        found.setdefault(match[1].lower(), match)
    return found
