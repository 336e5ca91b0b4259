r"""Sets blocks as the plain text that is stored. The convention is a small part of Markdown.

- One empty line separates two blocks, and occurs nowhere else: `text.split("\n\n")` gives them.
- A heading is one line that starts with one to six `#` and a space.
- Every line of a code block starts with four spaces, its blank lines too. The rest of the line is
  the code with its own indentation. No other line starts with a space.
- A list is one block, whose items start a line with `- `.
- A table is one block with a line for each row, and ` | ` between its cells.
- Anything else is a paragraph, in which a line break is one that the author made.

Nothing is escaped, and there is no markup within a line.
"""

from collections.abc import Iterable
from textwrap import dedent

from agent.text.blocks import Block, Kind

INDENT = "    "


def laid_out(blocks: Iterable[Block]) -> str:
    pieces, previous = [], None
    for block in blocks:
        continues = block.kind is previous and block.kind in (Kind.ITEM, Kind.ROW)
        pieces += ["\n" if continues else "\n\n", _marked(block)]
        previous = block.kind
    return "".join(pieces[1:])


def _marked(block: Block) -> str:
    match block.kind:
        case Kind.HEADING:
            return f"{'#' * block.level} {' '.join(block.text.split())}"
        case Kind.ITEM:
            return f"- {block.text}"
        case Kind.CODE:
            return "\n".join(INDENT + line for line in dedent(block.text).split("\n"))
        case _:
            return block.text
