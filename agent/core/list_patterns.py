"""Matching a list's regular expressions, in time that no expression can stretch.

RE2 never backtracks, so a match costs at most the text's length times the program's size. Both
are bounded here, and the caller checks its deadline between groups.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

GROUP_SIZE = 5000  # RE2's instructions. An ordinary expression has about 50.
LONGEST_TEXT = 2000


class Pattern(NamedTuple):
    line: int
    blocks: bool  # Or else it unblocks.
    field: str  # One of those in `listings._fields`.
    expression: str
    size: int


class Group:
    """Expressions about one field, which are all matched in one pass."""

    def __init__(self, patterns: list[Pattern]) -> None:
        import re2  # Most users have no list with expressions.

        self.field = patterns[0].field
        self._patterns = patterns
        self._set = re2.Set.SearchSet(_options())
        for pattern in patterns:
            self._set.Add(pattern.expression)
        self._set.Compile()

    def matching(self, text: str) -> list[Pattern]:
        found = self._set.Match(text[:LONGEST_TEXT].encode(errors="replace"))
        return [self._patterns[index] for index in found or ()]


def size_of(expression: str) -> int:
    """At most `GROUP_SIZE` can be matched. Raises ValueError for a syntax that RE2 lacks."""
    import re2

    try:
        size: int = re2.compile(expression, _options()).programsize
    except re2.error as error:
        if "pattern too large" in str(error):
            return GROUP_SIZE + 1
        raise ValueError("the expression is invalid, or needs look-around or the like") from error
    return size + len(expression.encode())  # RE2 does not count plain text after a leading ^.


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


def _options() -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    options.max_mem = 2**21
    return options
