"""A PDF's title and text. Its lines are joined into paragraphs, and broken words made whole."""

import re
import statistics
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from agent.base.errors import Failure
from agent.text.blocks import Block, Kind

MAX_PAGES = 2000
# Of processor time. The pages read by then are kept, where the worker's deadline would lose all.
MAX_SECONDS = 6.0
HEADING_SIZE = 1.15  # Times the size of the body's type.
LONGEST_HEADING = 300
FULL_LINE = 0.7  # Of the usual line's length. A shorter one ends its paragraph.

_HYPHEN = "\ufffe"  # PDFium's mark for a hyphen at the end of a line, which it joins to the next.
_LINE = re.compile(r"[^\r\n]*\S[^\r\n]*")
_BREAK = re.compile(r"\w[-\xad‐]$")
_BROKEN = re.compile(rf"(?<![\w-])([\w-]+){_HYPHEN}([\w-]+)")
_COMPOUNDING = ("self", "well", "half", "cross", "long", "short", "two", "three")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_BULLET = re.compile(r"[•◦▪●]\s*")
_NOT_A_TITLE = re.compile(
    r"^microsoft (word|powerpoint|excel)\b|^[a-z]:\\|^(file:|https?:)?/|^\S*_\S*$|^[\W\d]*$"
    r"|\.(docx?|rtf|od[tp]|pdf|dvi|tex|e?ps|indd|qx[dp]|pptx?|xlsx?|txt|pages|key|fm|cdr|pmd|ai)$"
    r"|^\W*(untitled|unknown|unbenannt|sans titre|sin título|no title|none|title|paper|manuscript"
    r"|do[ck]ument[oe]?|slide|folie|layout|print|draft|final|main|template|scan(ned)?|book"
    r"|(powerpoint[ -])?pr[eéä]sentation( powerpoint)?)( document| image| title)?[\W\d]*$"
    r"|^(?=\S*\d{3})\S+$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Line:
    text: str
    size: float
    page: int
    height: float
    """Of its baseline above the foot of the page."""


@dataclass(frozen=True)
class _Setting:
    """How the body's lines are set."""

    size: float
    length: float
    leading: float


def read_pdf(data: bytes, most_characters: int) -> tuple[str, list[Block]]:
    import pypdfium2

    deadline = time.process_time() + MAX_SECONDS
    lines: list[_Line] = []
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            declared = document.get_metadata_value("Title").strip()[:LONGEST_HEADING]
            for number in range(min(len(document), MAX_PAGES)):
                with closing(document[number]) as page:
                    lines += (found := _lines(page.get_textpage(), number))
                most_characters -= sum(len(line.text) for line in found)
                if most_characters <= 0 or time.process_time() > deadline:
                    break
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        if not lines:
            raise Failure("The PDF is damaged or needs a password.") from error
    if not (lines := _without_margins(lines)):
        return "" if _NOT_A_TITLE.search(declared) else declared, []
    blocks = _blocks(lines)
    return _title(declared, lines), blocks


def _lines(page: Any, number: int) -> list[_Line]:
    from pypdfium2 import raw

    lines, matrix = [], raw.FS_MATRIX()
    # PDFium takes the page's number for the rest of a word that is broken at its foot.
    text = re.sub(rf"(?<=[^\W\d]){_HYPHEN}\d+\s*$", "-", page.get_text_range())
    for line in _LINE.finditer(text):
        # The middle letter, since a line may open with a drop cap or close with a footnote's mark.
        middle = line.start() + len(line[0][: len(line[0]) // 2 + 1].rstrip()) - 1
        index = raw.FPDFText_GetCharIndexFromTextIndex(page, max(middle, line.start()))
        raw.FPDFText_GetMatrix(page, index, matrix)
        # Text on its side, such as an archive's stamp, gets no size and so is never a heading.
        size = round(abs(raw.FPDFText_GetFontSize(page, index) * matrix.d), 1)
        lines.append(_Line(" ".join(line[0].split()), size, number, matrix.f))
    return lines


def _without_margins(lines: list[_Line]) -> list[_Line]:
    """Drops page numbers and running heads, which would interrupt a sentence at each page's end."""
    edges = {0, len(lines) - 1} if lines else set()
    for index, (line, following) in enumerate(pairwise(lines)):
        if line.page != following.page:
            edges |= {index, index + 1}
    forms = {
        index: (re.sub(r"^\d+\b|\b\d+$", "", lines[index].text), round(lines[index].height))
        for index in edges
    }
    counts = Counter(forms.values())
    heading_size = _usual_size(lines) * HEADING_SIZE if lines else 0
    margins = {
        index
        for index, form in forms.items()
        if (not form[0] or counts[form] >= 3) and lines[index].size < heading_size and index > 0
    }
    if 2 * len(margins) > len(lines):  # Slides and forms have little else.
        return lines
    return [line for index, line in enumerate(lines) if index not in margins]


def _usual_size(lines: list[_Line]) -> float:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    return sizes.most_common(1)[0][0]


def _blocks(lines: list[_Line]) -> list[Block]:
    drops = [a.height - b.height for a, b in pairwise(lines) if a.height > b.height]
    usual = _Setting(
        size=_usual_size(lines),
        length=statistics.median(len(line.text) for line in lines),
        leading=statistics.median(drops or [0]),
    )
    paragraphs = [[lines[0]]]
    for line, following in pairwise(lines):
        if _ends_paragraph(line, following, usual):
            paragraphs.append([])
        paragraphs[-1].append(following)
    text = "\n".join(line.text for line in lines).lower()
    # The halves of broken words are not words of the document.
    known = set(re.findall(rf"\w+(?:(?:-\n?|{_HYPHEN})\w+)*", text))
    blocks = []
    for paragraph in paragraphs:
        text = _joined(paragraph, known)
        if bullet := _BULLET.match(text):
            blocks.append(Block(text[bullet.end() :], Kind.ITEM, 0, 0))
        elif paragraph[-1].size > usual.size * HEADING_SIZE and len(text) <= LONGEST_HEADING:
            blocks.append(Block(text, Kind.HEADING, 0, 0, level=2))
        else:
            blocks.append(Block(text, Kind.PARAGRAPH, 0, 0))
    return blocks


def _ends_paragraph(line: _Line, following: _Line, usual: _Setting) -> bool:
    is_heading = line.size > usual.size * HEADING_SIZE
    is_resized = abs(line.size - following.size) > 0.1 * line.size
    if _BULLET.match(following.text) or (is_heading and is_resized):
        return True
    if _BREAK.search(line.text[-2:]) or following.text[0].islower():
        return False
    # A line that PDFium joined stands for two, so the step to its neighbour may be double.
    steps = 1.4 + line.text.count(_HYPHEN) + following.text.count(_HYPHEN)
    is_apart = line.height - following.height > steps * max(usual.leading, line.size)
    full = 0.9 if line.text.endswith((".", "。", ":")) else FULL_LINE
    return is_resized or is_apart or (len(line.text) < full * usual.length and not is_heading)


def _joined(lines: list[_Line], known: set[str]) -> str:
    pieces = []
    for line in lines:
        if _BREAK.search(line.text[-2:]):
            pieces.append(line.text[:-1] + _HYPHEN)
        else:
            pieces.append(line.text + ("" if _UNSPACED.match(line.text[-1]) else " "))
    text = _BROKEN.sub(lambda word: _mended(word[1], word[2], known), "".join(pieces))
    return text.replace(_HYPHEN, "-").rstrip()


def _mended(start: str, end: str, known: set[str]) -> str:
    """A word that was broken at a line's end. The document's own spelling decides first.

    >>> _mended("Pembroke", "shire", set()), _mended("barn", "owl", {"barn-owl"})
    ('Pembrokeshire', 'barn-owl')
    """
    whole, hyphenated = start + end, f"{start}-{end}"
    if whole.lower() in known:
        return whole
    halves = (start.lower(), end.lower())
    is_compound = (
        hyphenated.lower() in known
        or "-" in whole  # Typesetters break a compound only at its own hyphens.
        or start[-1].isdigit()
        or not (end[0].islower() or (whole.isupper() and end[0].isalpha()))
        or (halves[0] in _COMPOUNDING and len(end) > 3)
        or all(len(half) > 3 and half in known for half in halves)
    )
    return hyphenated if is_compound else whole


def _title(declared: str, lines: list[_Line]) -> str:
    """The declared title if it is one, or else the largest type of the first page with text."""
    first = [line for line in lines if line.page == lines[0].page]
    worded = [line for line in first if sum(map(str.isalpha, line.text)) > 3] or first
    largest = max(worded, key=lambda line: line.size)
    heading = [largest]
    is_large = largest.size > _usual_size(lines) * HEADING_SIZE
    for line in first[first.index(largest) + 1 :]:
        if not is_large or line.size != largest.size:
            break
        heading.append(line)
    printed = _joined(heading, set())
    if _NOT_A_TITLE.search(declared):
        return printed
    # A template's title, or that of the file that this one was copied from, is not in the text.
    opening = " ".join(line.text for line in lines if line.page < lines[0].page + 3)
    said = set(re.findall(r"\w+", opening.lower()))
    named = re.findall(r"\w{3,}", declared.lower())
    is_foreign = 2 * sum(word in said for word in named) < len(named)
    return printed if is_foreign and is_large else declared
