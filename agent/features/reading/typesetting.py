"""Stored text as markup. All of it is escaped, so nothing from a page can run or load."""

import re
from collections.abc import Collection, Iterator
from textwrap import dedent

from markupsafe import Markup

from agent.text.terms import is_stop_word, stem, words

_HEADING = re.compile(r"(#{1,6}) (.*)")


def stems_of(query: str, language: str) -> set[str]:
    return {stem(word, language) for word in words(query) if not is_stop_word(word, language)}


def marked(text: str, stems: Collection[str], language: str) -> Markup:
    """The text with the words that have these stems in <mark>.

    >>> marked("Two <b>loaves", {"loav"}, "en")
    Markup('Two &lt;b&gt;<mark>loaves</mark>')
    """
    if not stems:
        return Markup.escape(text)
    return Markup().join(
        Markup("<mark>{}</mark>").format(piece) if stem(piece.lower(), language) in stems else piece
        for piece in re.split(r"(\w+)", text)
    )


def blocks(text: str, stems: Collection[str], language: str) -> Iterator[Markup]:
    """Headings, code, lists and paragraphs, by the convention in which pages are stored."""

    def element(tag: str, content: str) -> Markup:
        return Markup("<{0}>{1}</{0}>").format(tag, marked(content, stems, language))

    # Texts from files and from earlier releases have a paragraph on each line.
    for block in filter(str.strip, text.split("\n\n" if "\n\n" in text else "\n")):
        lines = block.splitlines()
        if heading := _HEADING.fullmatch(block):
            yield element(f"h{max(len(heading[1]), 2)}", heading[2])
        elif all(line.startswith("    ") for line in lines):
            yield element("pre", dedent(block))
        elif block.startswith("- "):
            items = (element("li", item) for item in f"\n{block}".split("\n- ")[1:])
            yield Markup("<ul>{}</ul>").format(Markup().join(items))
        else:
            yield element("p", block)
