"""Cuts a page into the blocks of text that a browser would show, and notes where each stands."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

MAX_BLOCKS = 60_000
LONGEST_ROW = 1000  # Characters. A longer table row lays out a page and holds no data.
LONGEST_NAME = 300
LARGEST_LINK = 60  # Elements.
CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_CONTAINERS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset"  # noqa: SIM905
    " figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav"
    " noscript ol p pre section summary table tbody tfoot thead tr ul".split()
)
_CELLS = ("td", "th")
_LAYOUT = ("table", "ul", "ol", "h1", "h2", "h3", "h4", "pre", "br", "form", "blockquote")
_CLICKABLE = ("a", "button", "label")
# Styles set these apart from their neighbours, though the markup has no space between them.
_SPACED = ("button", "label", "time", "img", "input")
_FOR_SCREEN_READERS = re.compile(r"sr-only|visually-?hidden|screen-?reader|headerlink|editsection")
_LINE_NUMBERS = re.compile(r"line-?n(o|um)|gutter")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
# These stand for <br> and </td> until white space is collapsed.
_BREAK = "\x00"
_CELL_END = "\x01"


class Kind(IntEnum):
    PARAGRAPH = 0
    HEADING = 1
    ITEM = 2
    ROW = 3
    CODE = 4


@dataclass(slots=True)
class Box:
    """An element that holds blocks: those from `start` up to `end`, in the page's order."""

    tag: str
    names: str
    """Its classes, id and role."""
    parent: int
    start: int
    end: int = 0
    is_hidden: bool = False


@dataclass(slots=True)
class Block:
    text: str
    kind: Kind
    box: int
    linked: float
    """The share of its characters that are in links or buttons."""
    level: int = 0
    """A heading's, from 1 to 6."""


@dataclass
class Outline:
    boxes: list[Box] = field(default_factory=list)
    """Each comes after its parent. The first is the root, and its own parent."""
    blocks: list[Block] = field(default_factory=list)


def outline_of(root: HtmlElement) -> Outline:
    return _Cutter().cut(root)


class _Cutter:
    def __init__(self) -> None:
        self._boxes = [Box("html", "", 0, 0)]
        self._blocks: list[Block] = []
        self._open: list[tuple[HtmlElement, int]] = [(None, 0)]
        self._pieces: list[str] = []
        self._linked = 0
        self._clickable: HtmlElement | None = None
        self._data_row: HtmlElement | None = None

    def cut(self, root: HtmlElement) -> Outline:
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            if event == "end":
                self._leave(element)
            elif not self._enter(element):
                walk.skip_subtree()
            if len(self._blocks) >= MAX_BLOCKS:
                break
        while len(self._open) > 1:
            self._close_box()
        self._flush()
        self._boxes[0].end = len(self._blocks)
        return Outline(self._boxes, self._blocks)

    def _enter(self, element: HtmlElement) -> bool:
        """Returns whether the element's children are still to be read."""
        tag = element.tag
        if tag in _CLICKABLE and self._clickable is None and _is_clickable(element):
            self._clickable = element
        if self._is_box(element, tag):
            self._open_box(element, tag)
            if tag == "pre":
                self._add_code(element)
                return False
            if tag == "tr" and _holds_data(element):
                self._data_row = element
        elif tag == "br":
            self._pieces.append(_BREAK)
        elif tag == "title" or _FOR_SCREEN_READERS.search(element.get("class", "")):
            return False
        elif tag in _SPACED or tag in _CONTAINERS:
            self._pieces.append(" ")
        if text := element.text:
            self._add(text)
        return True

    def _leave(self, element: HtmlElement) -> None:
        tag, tail = element.tag, element.tail
        if element is self._open[-1][0]:
            self._close_box()
        elif tag in _CELLS:
            self._pieces.append(_CELL_END)
        elif tag in _SPACED or tag in _CONTAINERS or (not tail and _is_label(element, tag)):
            self._pieces.append(" ")
        if element is self._clickable:
            self._clickable = None
        if tail:
            self._add(tail)

    def _is_box(self, element: HtmlElement, tag: str) -> bool:
        if self._data_row is not None:
            return False
        if tag in _CONTAINERS or tag in _CELLS:
            return True
        # A custom element is a component if it holds blocks, and part of a sentence if not.
        return "-" in tag and any(child.tag in _CONTAINERS for child in element)

    def _open_box(self, element: HtmlElement, tag: str) -> None:
        self._flush()
        box = Box(tag, "", self._open[-1][1], len(self._blocks))
        for name, value in element.items():
            if name in ("class", "id", "role", "itemprop", "data-testid"):
                box.names += f" {value[:LONGEST_NAME]}"
            elif name == "style":
                box.is_hidden |= bool(_HIDING_STYLE.search(value))
            elif name == "hidden" or (name == "aria-hidden" and value == "true"):
                box.is_hidden = True
        self._open.append((element, len(self._boxes)))
        self._boxes.append(box)

    def _close_box(self) -> None:
        self._flush()
        self._data_row = None
        box = self._boxes[self._open.pop()[1]]
        box.end = len(self._blocks)
        if box.start == box.end:
            self._boxes.pop()

    def _add(self, text: str) -> None:
        if self._pieces or not text.isspace():
            text = CONTROLS.sub(" ", text)  # A character reference may have brought one in.
            self._pieces.append(text)
            if self._clickable is not None:
                self._linked += len(" ".join(text.split()))

    def _flush(self) -> None:
        if not self._pieces:
            return
        text, linked = " ".join("".join(self._pieces).split()), self._linked
        self._pieces, self._linked = [], 0
        if _CELL_END in text:
            text = " | ".join(filter(None, map(str.strip, text.split(_CELL_END))))
        if _BREAK in text:
            text = "\n".join(map(str.strip, text.split(_BREAK)))
        index = self._open[-1][1]
        for paragraph in text.split("\n\n"):
            if (paragraph := paragraph.strip()) and len(self._blocks) < MAX_BLOCKS:
                kind, level = self._kind(self._boxes[index])
                self._blocks.append(
                    Block(paragraph, kind, index, min(linked / len(text), 1), level)
                )

    def _kind(self, box: Box) -> tuple[Kind, int]:
        if self._data_row is not None:
            return Kind.ROW, 0
        for each in (box, self._boxes[box.parent]):
            if each.start == len(self._blocks):
                if each.tag in _HEADINGS:
                    return Kind.HEADING, _HEADINGS[each.tag]
                if each.tag == "li":
                    return Kind.ITEM, 0
        return Kind.PARAGRAPH, 0

    def _add_code(self, element: HtmlElement) -> None:
        if code := _code_in(element):
            self._blocks.append(Block(code, Kind.CODE, self._open[-1][1], 0))


def _is_clickable(element: HtmlElement) -> bool:
    """An anchor without an address is only a target, and one left open takes in half the page."""
    if (
        element.tag == "a"
        and element.get("href") is None
        and (element.get("name") or element.get("id"))
    ):
        return False
    return not len(element) or next(islice(element.iter(), LARGEST_LINK, None), None) is None


def _holds_data(row: HtmlElement) -> bool:
    if len(row) < 2 or next(row.iter(*_LAYOUT), None) is not None:
        return False
    if any(len(cell.findall(".//p")) + len(cell.findall(".//div")) > 1 for cell in row):
        return False
    return sum(len(text.strip()) for text in row.itertext()) <= LONGEST_ROW


def _is_label(element: HtmlElement, tag: str) -> bool:
    """Whether it is one of a row of links or of styled labels, and not the start of a word."""
    if tag not in ("a", "span") or (following := element.getnext()) is None:
        return False
    if following.tag == "a":
        return True
    before, after = (element.text or " ")[-1], (following.text or " ")[0]
    return following.tag == "span" and len(element.text or "") > 1 and _starts_word(before, after)


def _starts_word(before: str, after: str) -> bool:
    return (before.isalnum() and after.isupper()) or (before.isalpha() and after.isdigit())


def _code_in(pre: HtmlElement) -> str:
    """Highlighters put each line in an element of its own, often beside its number."""
    pieces = ["\n"]
    walk = etree.iterwalk(pre, events=("start", "end"))
    for event, element in walk:
        names = element.get("class", "")
        if event == "start":
            is_number = _LINE_NUMBERS.search(names) and (element.text or "").strip().isdigit()
            if is_number or element.tag == "button":
                walk.skip_subtree()
            elif element.text:
                pieces.append(element.text)
        elif element is not pre:
            tail = element.tail or ""
            is_line = element.tag in _CONTAINERS or "line" in names.split()
            has_break = pieces[-1].endswith("\n") or tail.startswith("\n")
            if element.tag == "br" or (is_line and not has_break):
                pieces.append("\n")
            if tail:
                pieces.append(tail)
    lines = CONTROLS.sub(" ", "".join(pieces)).replace("\xa0", " ").splitlines()
    code = "\n".join(map(str.rstrip, lines)).strip("\n")
    is_gutter = "\n" in code and all(word == str(n) for n, word in enumerate(code.split(), 1))
    return "" if is_gutter else code
