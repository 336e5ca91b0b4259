"""Matching a list's regular expressions, in time that no expression can stretch.

RE2 never backtracks, so a match costs at most the text's length times the program's size. Both
are bounded here, and the caller checks its deadline between groups.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import re2

GROUP_SIZE = 5000  # RE2's instructions. An ordinary expression has about 50.
LONGEST_TEXT = 2000

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.never_capture = True
_OPTIONS.max_mem = 2**21


class Pattern(NamedTuple):
    line: int
    blocks: bool  # Or else it unblocks.
    field: str  # One of those in `listings._fields`.
    expression: str
    size: int


class Group:
    """Expressions about one field, which are all matched in one pass."""

    def __init__(self, patterns: list[Pattern]) -> None:
        self.field = patterns[0].field
        self._patterns = patterns
        self._set = re2.Set.SearchSet(_OPTIONS)
        for pattern in patterns:
            self._set.Add(pattern.expression)
        self._set.Compile()

    def matching(self, text: str) -> list[Pattern]:
        found = self._set.Match(text[:LONGEST_TEXT].encode(errors="replace"))
        return [self._patterns[index] for index in found or ()]


def size_of(expression: str) -> int:
    """Raises ValueError for an expression that RE2 cannot take."""
    try:
        size: int = re2.compile(expression, _OPTIONS).programsize
    except re2.error as error:
        raise ValueError("the expression is invalid, or needs look-around or the like") from error
    size += len(expression)  # RE2 does not count the plain text after a leading ^.
    if size > GROUP_SIZE:
        raise ValueError("the expression is too large")
    return size


def grouped(patterns: Iterable[Pattern]) -> Iterator[Group]:
    members: list[Pattern] = []
    size = 0
    for pattern in sorted(patterns, key=lambda each: each.field):
        if members and (pattern.field != members[0].field or size + pattern.size > GROUP_SIZE):
            yield Group(members)
            members, size = [], 0
        members.append(pattern)
        size += pattern.size
    if members:
        yield Group(members)
