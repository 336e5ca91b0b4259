"""Parsing JSON from outside, which can be a hundred times as large in memory as in its file."""

import json
import re

MOST_MEMORY = 500 * 2**20
# About what Python spends, in bytes, on an object, on an array and on each further member.
_COSTS = {"{": 200, "[": 100, ",": 60}
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_LONG_STRING = 1000
_TOO_DEEP = "it is nested too deeply"


def check(text: str | bytes) -> None:
    """Raise `ValueError` for JSON that would not fit in memory.

    Brackets and commas inside strings are counted too, so the estimate errs on the safe side.
    Only long strings in decoded text are let off, since a page's text may be full of brackets.
    """
    if isinstance(text, str):
        needed = sum(cost * text.count(sign) for sign, cost in _COSTS.items())
        for string in _STRING.finditer(text) if needed > MOST_MEMORY else ():
            if string.end() - string.start() > _LONG_STRING:
                needed -= sum(cost * string[0].count(sign) for sign, cost in _COSTS.items())
    else:
        needed = sum(cost * text.count(sign.encode()) for sign, cost in _COSTS.items())
    if needed > MOST_MEMORY:
        raise LimitError("it holds too many JSON values to read at once")


def loads(text: str | bytes) -> object:
    """Like `json.loads`, but every refusal is a `ValueError`."""
    check(text)
    try:
        return json.loads(text, strict=False)
    except RecursionError as error:
        raise LimitError(_TOO_DEEP) from error


def in_plain_words(problem: str) -> str:
    """Reword the message that pydantic's parser gives at its own depth limit."""
    return problem.replace("recursion limit exceeded", _TOO_DEEP)


class LimitError(ValueError):
    """The JSON may be well formed, but is more than we read."""
