"""Describes each block of a page in numbers, for the model that finds the main text.

No feature names a site. The model must be fitted again after any change here.
"""

import re
from collections import Counter
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from agent.base.addresses import path_of
from agent.text.blocks import Kind, Outline
from agent.text.signs import Signs

type Column = NDArray[np.float64]
type Indexes = NDArray[np.intp]
type Mask = NDArray[np.bool_]
type Table = NDArray[np.float32]

PROSE_CHARACTERS = 60
ABSENT = 2.0  # In place of a share of the page, where there is no such box.

# What authors call the parts of a page, in tags, classes, ids and roles.
ROLES = {
    "menu": "nav navbar navigation menu menubar megamenu submenu topbar toolbar dropdown subnav",
    "footer": "footer foot contentinfo copyright colophon legal disclaimer disclosure",
    "header": "header masthead banner head",
    "side": "aside sidebar side rail complementary widget widgets secondary",
    "related": "related recommended recommendations recommend popular trending more similar recent"
    " latest next prev previous upsell recirc suggested",
    "comment": "comment comments commentlist commentarea commtext respond disqus",
    "reply": "reply replies answer answers discussion",
    "post": "post posts message messages thread topic postbody postcontent question forum",
    "article": "article story entry blog",
    "main": "main primary maincontent",
    "body": "body text prose markdown rich richtext rte wysiwyg articlebody md cooked editor copy",
    "content": "content contents",
    "share": "share sharing social follow like likes reaction reactions vote actions tools",
    "advert": "ad ads advert advertisement sponsor sponsored promo cta newsletter subscribe signup"
    " subscription",
    "overlay": "modal popup dialog overlay drawer tooltip popover offcanvas flyout cart login",
    "consent": "cookie cookies consent gdpr privacy onetrust cmp",
    "byline": "author byline bio meta date time user username profile avatar stats tagline",
    "signature": "signature signatures sig",
    "trail": "breadcrumb breadcrumbs pagination pager tags tag categories toc skip",
    "caption": "figure figcaption caption credit image gallery photo video media",
    "form": "form fieldset search filter filters facet facets sort input select",
    "card": "card cards teaser tile grid item items listing results excerpt",
    "slider": "carousel slider slide swiper slick",
    "product": "product products price pdp",
    "details": "description details detail specs specifications features summary overview intro",
    "review": "review reviews rating testimonial testimonials",
    "folded": "faq faqs accordion tab tabs tabpanel collapse",
    "title": "title heading headline hero",
    "quote": "blockquote quote",
    "table": "table",
    "list": "ul ol",
    "definition": "dl",
    "code": "pre code highlight docs doc documentation",
    "notes": "footnote footnotes references reflist notice alert note",
    "hidden": "hidden hide invisible mobile sr",
    "noscript": "noscript",
}
_ROLE_BITS = {word: 1 << bit for bit, words in enumerate(ROLES.values()) for word in words.split()}
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SENTENCE_ENDS = tuple('.!?…。！？।؟"”’)')
_STOPS = re.compile(r"[.!?,;:](?: |$)|[。、，！？।،]")
_DIGITS = re.compile(r"\d")
_WIDE = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_STOCK_WORDS = frozenset(
    "cookies cookie privacy copyright © reserved subscribe newsletter sign login register share"  # noqa: SIM905
    " facebook twitter click javascript browser advertisement affiliate email terms follow cart"
    " joined posts reply related read comments".split()
)
_SCHEMA_TYPES = {
    "article": re.compile("Article|BlogPosting"),
    "thread": re.compile("Discussion|QAPage"),
    "product": re.compile("Product|Offer"),
    "collection": re.compile("Collection|ItemList"),
}
_ADDRESSES = {
    "article": re.compile(r"blog|news|article|/20\d\d/"),
    "thread": re.compile(
        r"\b(forums?|community|discuss(ions?)?|(show)?threads?|(view)?topic|questions|comments"
        r"|boards?|issues|pull)[./]|/t/"
    ),
    "product": re.compile(r"/(products?|p|dp|item)/"),
    "collection": re.compile(r"collections?/|categor|/c/|/shop"),
    "manual": re.compile(r"docs?[./]|documentation|reference|manual|wiki|/api"),
}


def is_typed(signs: Signs, genre: str) -> bool:
    """Whether the page's structured data declares this genre."""
    return any(map(_SCHEMA_TYPES[genre].search, signs.schema_types))


def is_addressed(url: str, genre: str) -> bool:
    """Whether the address has a word that is usual for this genre."""
    return bool(_ADDRESSES[genre].search(url))


class Features:
    """A box holds a run of blocks, so any sum over it is a difference of two running sums."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        blocks, boxes = outline.blocks, outline.boxes
        self.size = np.array([_size(block.text) for block in blocks], float)
        self.linked = np.array([block.linked for block in blocks], float)
        self.kind = np.array([block.kind for block in blocks])
        self.prose = self.size * (1 - self.linked) * (self.size >= PROSE_CHARACTERS)
        self.is_sentence = np.array([block.text.endswith(_SENTENCE_ENDS) for block in blocks])
        self.box = np.array([block.box for block in blocks], np.intp)
        self.start = np.array([box.start for box in boxes], np.intp)
        self.end = np.array([box.end for box in boxes], np.intp)
        self._parent = np.array([box.parent for box in boxes], np.intp)
        self._trace_boxes()
        own = self.box
        first = np.where(self.end[own] - self.start[own] > 1, own, self._wider[own])
        self.ancestors = [first]
        for _ in range(4):
            self.ancestors.append(self._wider[self.ancestors[-1]])

    def role(self, name: str) -> Column:
        """For each block, the share of the page in the smallest box of that role around it."""
        return np.asarray(self._roles[self.box, list(ROLES).index(name)])

    def within(self, *roles: str, share: float = 1) -> Mask:
        """Which blocks are in a box with one of these roles and at most `share` of the page."""
        return np.asarray(np.min([self.role(name) for name in roles], axis=0) <= share)

    def table(self, url: str, title: str, signs: Signs) -> Table:
        """A row for each block."""
        columns = [*self._of_text(title, signs.description), *self._of_place()]
        whole = [self.size.sum(), self.prose.sum(), self.size @ self.linked / self.size.sum()]
        for name in ("comment", "reply", "post", "article", "main", "product", "card"):
            whole.append(self.prose @ self.within(name) / (self.prose.sum() + 1))
        whole += [is_typed(signs, genre) for genre in _SCHEMA_TYPES]
        whole += [is_addressed(url, genre) for genre in _ADDRESSES]
        whole.append(len(path_of(url).strip("/")))
        columns += [np.full(len(self.size), each) for each in whole]
        return np.vstack([*columns, self._roles[self.box].T], dtype=np.float32).T

    def _trace_boxes(self) -> None:
        """Finds what each box inherits: its path, its roles and its nearest wider ancestor."""
        boxes = self._outline.boxes
        paths: dict[tuple[int, str, str], int] = {}
        styles: dict[tuple[str, str, str], int] = {}
        path, style, depth, wider, bits = [0], [0], [0], [0], [0]
        for box in boxes[1:]:
            parent = boxes[box.parent]
            name, roles = _read_names(box.tag, box.names)
            path.append(paths.setdefault((path[box.parent], box.tag, name), len(paths) + 1))
            outer = _read_names(parent.tag, parent.names)[0]
            style.append(styles.setdefault((outer, box.tag, name), len(styles) + 1))
            depth.append(depth[box.parent] + 1)
            is_wrapped = (parent.start, parent.end) == (box.start, box.end)
            wider.append(wider[box.parent] if is_wrapped else box.parent)
            bits.append(roles | _ROLE_BITS["hidden"] * box.is_hidden)
        self.path, self.style = np.array(path)[self.box], np.array(style)[self.box]
        self._wider, self._depth = np.array(wider), np.array(depth)
        has_role = np.array(bits)[:, None] >> np.arange(len(ROLES)) & 1
        share = self.in_boxes(self.size) / self.size.sum()
        self._roles = np.where(has_role, share[:, None], ABSENT)
        for level in range(1, max(depth) + 1):
            at = np.flatnonzero(self._depth == level)
            self._roles[at] = np.minimum(self._roles[at], self._roles[self._parent[at]])

    def _of_text(self, title: str, description: str) -> list[Column]:
        titled, described = set(title.lower().split()), set(description.lower().split())
        copies = Counter(block.text for block in self._outline.blocks)
        seen, rows = set(), []
        for block in self._outline.blocks:
            text = block.text[:300]
            words = set(text.lower().split())
            count = len(words) or 1
            rows.append(
                (
                    len(words & titled) / (len(words | titled) or 1),
                    len(_STOPS.findall(text)) / len(text),
                    len(words & described) / count,
                    len(words & _STOCK_WORDS) / count,
                    len(_DIGITS.findall(text)) / len(text),
                    text.istitle() + 2 * text.isupper(),
                    len(text) / count,
                    block.text.endswith(("...", "…", "…]")),
                    copies[block.text],
                    block.text in seen,
                    block.level,
                    self._outline.boxes[block.box].tag == "p",
                )
            )
            seen.add(block.text)
        table = np.array(rows, float).T
        likeness, is_sentence, level = table[0], self.is_sentence + 0.0, table[-2]
        headline = int(np.argmax(likeness * (1 - self.linked / 2) + (level == 1) * 0.5))
        since = np.cumsum(self.prose) - self.prose[:headline].sum()
        return [
            *table,
            is_sentence,
            by_group(self.path, is_sentence) / by_group(self.path, np.ones(len(level))),
            np.arange(len(level)) - headline + 0.0,
            since / (self.prose.sum() + 1),
            *self._meeting_with(headline),
        ]

    def _of_place(self) -> list[Column]:
        size, prose, links = self.size, self.prose, self.size * self.linked
        all_prose, ones = prose.sum() + 1, np.ones(len(size))
        columns = [size, self.linked, self.kind + 0.0, self._depth[self.box] / self._depth.max()]
        columns += [np.cumsum(size) / size.sum(), np.cumsum(prose) / all_prose]
        for by in (-1, 1):
            columns += [
                _shifted(size, by),
                _shifted(self.linked, by),
                _shifted(self.kind + 0.0, by),
            ]
        for span in ((-5, 0), (1, 6)):
            around = _window(size, *span) + 1
            columns += [around, _window(links, *span) / around]
        box_size, box_prose, box_links = map(self.in_boxes, (size, prose, links))
        headings = self.in_boxes((self.kind == Kind.HEADING) + 0.0)
        for boxes in (*self.ancestors[:3], self.ancestors[4]):
            count = self.end[boxes] - self.start[boxes]
            columns += [box_prose[boxes] / all_prose, box_links[boxes] / box_size[boxes]]
            columns += [box_size[boxes] / count, count + 0.0, headings[boxes] / count]
        for groups in (self.path, self.style):
            members, group_size = by_group(groups, ones), by_group(groups, size)
            columns += [members, group_size / members, by_group(groups, prose) / all_prose]
            columns.append(by_group(groups, links) / group_size)
        held = np.bincount(self.ancestors[0], prose, len(self.start)).astype(float)
        richest = int(np.argmax(held))
        columns += [held[self.ancestors[0]] / (held[richest] + 1), self._side_of(richest)]
        return [*columns, *self._meeting_with(int(self.start[richest]))]

    def _meeting_with(self, block: int) -> list[Column]:
        """How far up from `block` its tree meets each other block, and how much prose is there."""
        around = np.flatnonzero((self.start <= block) & (block < self.end))
        at = np.arange(len(self.size))
        opened = np.searchsorted(self.start[around], at, "right")
        unclosed = np.searchsorted(-self.end[around], -at, "left")
        meeting = around[np.minimum(opened, unclosed) - 1]
        steps = np.unique(self.end[meeting] - self.start[meeting], return_inverse=True)[1]
        return [steps + 0.0, self.in_boxes(self.prose)[meeting] / (self.prose.sum() + 1)]

    def _side_of(self, box: int) -> Column:
        """-1 for the blocks before the box, 0 for those in it and 1 for those after it."""
        at = np.arange(len(self.size))
        return np.asarray((at >= self.end[box]) * 1.0 - (at < self.start[box]))

    def in_boxes(self, values: Column) -> Column:
        running = np.concatenate(([0], np.cumsum(values)))
        return running[self.end] - running[self.start]


@lru_cache(4096)
def _read_names(tag: str, names: str) -> tuple[str, int]:
    """A box's first name without digits, which its siblings share, and the bits of its roles."""
    roles = 0
    for part in _NAME_PARTS.findall(f"{tag} {names}".replace("overflow-hidden", "")):
        roles |= _ROLE_BITS.get(part.lower(), 0)
    first = next((name for name in names.split() if not _DIGITS.search(name)), "")
    return first, 0 if tag == "body" else roles


def _size(text: str) -> int:
    """A Chinese, Japanese or Korean character says about as much as three Latin letters."""
    return len(text) if text.isascii() else len(text) + 2 * len(_WIDE.findall(text))


def _shifted(values: Column, by: int) -> Column:
    return values[np.clip(np.arange(len(values)) + by, 0, len(values) - 1)]


def _window(values: Column, start: int, end: int) -> Column:
    running, at = np.concatenate(([0], np.cumsum(values))), np.arange(len(values))
    return np.asarray(running.take(at + end, mode="clip") - running.take(at + start, mode="clip"))


def by_group(groups: Indexes, values: Column) -> Column:
    """For each block, the sum over the blocks of its group."""
    return np.bincount(groups, values)[groups].astype(float)
