"""From a page's markup, or a PDF, to its main text, its links and its feeds.

The text is plain. An empty line separates blocks, a heading starts with `#` to `######` and a
space, each line of code with four spaces, and a list's item with `- `. A table's row is a line
with ` | ` between its cells. `layout.py` has the exact convention.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from urllib.parse import urljoin

from lxml import etree
from lxml.html import HtmlElement, HTMLParser
from w3lib.encoding import html_to_unicode

from agent.base.addresses import is_web
from agent.base.privacy import Access
from agent.text.blocks import CONTROLS, Block, Outline, outline_of
from agent.text.document import Document
from agent.text.interstitials import is_interstitial
from agent.text.layout import laid_out
from agent.text.pdf import read_pdf
from agent.text.publication import refusal
from agent.text.signs import Signs, signs_of
from agent.text.terms import language_code

# Larger input is cut, not refused. The limits keep a page within the worker's time and memory.
MAX_MARKUP = 8_000_000
MAX_ELEMENTS = 200_000
MAX_TEXT = 2_000_000  # About 700 printed pages.
MAX_TITLE = 300
MAX_LINKS = 1000
MAX_EMPHASES = 100
MAX_DESCRIPTION = 5000

TEMPLATE_ELEMENTS = 5  # With a class or an id.
NOTICE_CHARACTERS = 300  # A forum may put a whole thread where others say "enable JavaScript".
SCRAP_CHARACTERS = 500  # A body with more text than this is no empty shell.

# Reading aids (`rt`, `rp`) and a formula's source stand inside the words that they annotate.
_UNSEEN = ("script", "style", "template", "svg", "rt", "rp", "rtc", "annotation", "iframe")
_CHROME_TAGS = ("nav", "footer", "aside")
_CHROME_ROLES = "//@role[. = 'navigation' or . = 'contentinfo' or . = 'banner']"
_DESCRIPTIONS = ("description", "og:description", "twitter:description")
_DESCRIBED = re.compile(r'"description"\s*:\s*("(?:[^"\\]|\\.)*+")')
_EMPHASES = ("h1", "h2", "h3", "h4", "b", "strong", "em")
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
_BLOCKS = ("br", "p", "div", "li", "tr", "td", "th", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6")
_END = re.compile(r"</(html|body)\s*>", re.IGNORECASE)  # Browsers read on past these; lxml stops.


@dataclass(frozen=True)
class Page:
    document: Document
    signs: Signs | None = None
    """What its markup shows about who it is for. A PDF has none."""
    links: list[Document] = field(default_factory=list)
    """The links outside menus and footers, each with its text as the title."""
    feeds: list[str] = field(default_factory=list)
    is_link_list: bool = False
    """Whether it is a front page or a list that leads to other pages, and has no subject."""

    @property
    def private(self) -> str | None:
        """Why the page must not be learned, if it was fetched without credentials."""
        return refusal(self.document, self.signs, Access.OPEN)


def extract(html: bytes | str, url: str, content_type: str = "") -> Page:
    """Reads a page, decoding it as a browser would. A wall in front of a page has no text."""
    from agent.text.main_text import main_text  # Users of `plain` need not load numpy.

    markup = html if isinstance(html, str) else html_to_unicode(content_type, html)[1]
    tree = _parsed(markup[:MAX_MARKUP])
    description = _description(tree)
    signs, title = _prepare(tree)
    base = _resolved(url, _base(tree)) or url
    language, feeds = language_code(tree.get("lang", "")), _feeds(tree, base)
    is_templated = _is_templated(tree)
    if not is_templated:
        _clear_chrome(tree)
    outline = outline_of(tree)
    main = main_text(outline, url, title, signs)
    blocks = main.blocks if is_templated else outline.blocks
    text = laid_out(blocks)[:MAX_TEXT]

    if is_interstitial(title, next(iter(signs.headings), ""), text):
        blocks, text = [], ""
    elif description and _are_scraps(blocks, description):
        own = laid_out(block for block in blocks if block.linked < 0.5)
        text = f"{description}\n\n{own}".rstrip()
        # A description that is the text would always pass for one written for this very page.
        signs = replace(signs, description="")
    _clear_chrome(tree)
    document = Document(url, title, text, _emphasis(tree, text), language)
    return Page(document, signs, _links(tree, base, url, language), feeds, main.is_link_list)


def extract_pdf(data: bytes, url: str) -> Page:
    """Raises `Failure` if the file cannot be opened."""
    title, blocks = read_pdf(data, MAX_TEXT)
    text = laid_out(replace(block, text=line) for block in blocks if (line := _tidy(block.text)))
    return Page(Document(url, _tidy(title)[:MAX_TITLE], text[:MAX_TEXT]))


def outlined(markup: str) -> tuple[Outline, str, Signs]:
    """A page's blocks, title and signs, as the model of main text is given them."""
    signs, title = _prepare(tree := _parsed(markup[:MAX_MARKUP]))
    return outline_of(tree), title, signs


def plain(markup: str) -> str:
    """A fragment of HTML, such as a snippet, as one line of text."""
    tree = _parsed(markup[:MAX_MARKUP])
    etree.strip_elements(tree, *_UNSEEN, with_tail=False)
    return _text_of(tree)


def _prepare(tree: HtmlElement) -> tuple[Signs, str]:
    """Removes what nobody reads. Returns the signs and the title, which need the whole page."""
    signs = signs_of(tree)
    # The end tag of a reading aid is optional, which lxml does not know.
    for aid in reversed(list(tree.iter("rt", "rp"))):
        for base in reversed(aid.findall("rb")):
            aid.addnext(base)
    etree.strip_elements(tree, *_UNSEEN, with_tail=False)
    for surplus in reversed(list(islice(tree.iter(), MAX_ELEMENTS, None))):
        surplus.getparent().remove(surplus)
    title = _title(tree)
    # A server fills fields with drafts, when it shows a form again.
    etree.strip_elements(tree, "textarea", "select", with_tail=False)
    for attribute in tree.xpath("/html/*/descendant::*/@contenteditable[. != 'false']"):
        attribute.getparent().clear(keep_tail=True)
    for notice in list(tree.iter("noscript")):
        if len(_text_of(notice)) < NOTICE_CHARACTERS:
            notice.clear(keep_tail=True)
    _drop_other_stories(tree, title)
    for ruby in tree.iter("ruby"):
        _close_up(ruby)
    return signs, title


def _close_up(ruby: HtmlElement) -> None:
    """White space around a reading aid only lays out the markup, and would split the word."""
    for part in ruby.iter():
        part.text = part.text and _tidy(part.text)
        if part is not ruby:
            part.tail = part.tail and _tidy(part.tail)


def _parsed(markup: str) -> HtmlElement:
    # Without `huge_tree`, the rest of a page is lost once 256 tags are left open.
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    tree = etree.fromstring(CONTROLS.sub(" ", _END.sub("", markup)).encode(), parser)
    return parser.makeelement("html") if tree is None else tree


def _tidy(text: str) -> str:
    return " ".join(CONTROLS.sub(" ", text).split())


def _text_of(element: HtmlElement | None) -> str:
    if element is None:
        return ""
    if not len(element):
        return _tidy(element.text or "")
    pieces = []
    for event, node in etree.iterwalk(element, events=("start", "end")):
        if node.tag in _BLOCKS:
            pieces.append(" ")
        if event == "start":
            pieces.append(node.text or "")
        elif node is not element:
            pieces.append(node.tail or "")
    return _tidy("".join(pieces))


def _meta(tree: HtmlElement, name: str) -> str:
    for meta in tree.iter("meta"):
        if name in (meta.get("name", "").lower(), meta.get("property")):
            return _tidy(meta.get("content", ""))
    return ""


def _title(tree: HtmlElement) -> str:
    title = _text_of(tree.find(".//title")) or _text_of(tree.find(".//h1"))
    # The title for sharing is usually the same without the site's name, or else a slogan.
    shared = _meta(tree, "og:title")
    if shared in title and 2 * len(shared) > len(title):
        title = shared
    return (title or shared)[:MAX_TITLE]


def _drop_other_stories(tree: HtmlElement, title: str) -> None:
    """An endless page holds story after story, and takes the title of the one in view."""
    stories = tree.xpath("//article[.//h1][not(ancestor::article)]")
    headings = [_text_of(story.find(".//h1")) for story in stories]
    # More than half, since a front page's sections may be named in its title too.
    named = [heading for heading in headings if heading in title and 2 * len(heading) > len(title)]
    for story, heading in zip(stories, headings, strict=True):
        if named and heading not in named:
            story.drop_tree()


def _is_templated(tree: HtmlElement) -> bool:
    """A page written by hand has no template to remove, so all of its text is kept."""
    named = (each for each in tree.iter() if each.get("class") or each.get("id"))
    has_names = next(islice(named, TEMPLATE_ELEMENTS - 1, None), None) is not None
    return has_names or next(tree.iter("article", "main"), None) is not None


def _clear_chrome(tree: HtmlElement) -> None:
    by_role = (role.getparent() for role in tree.xpath(_CHROME_ROLES))
    for element in [*tree.iter(*_CHROME_TAGS), *by_role]:
        element.clear(keep_tail=True)


def _description(tree: HtmlElement) -> str:
    """The fullest one in the page's tags and its JSON-LD, which is often not valid as a whole."""
    found = [_meta(tree, name) for name in _DESCRIPTIONS]
    for script in tree.iter("script"):
        if "ld+json" in script.get("type", "") and (match := _DESCRIBED.search(script.text or "")):
            with suppress(ValueError):
                found.append(_tidy(json.loads(match[1], strict=False)))
    return max(found, key=len)[:MAX_DESCRIPTION]


def _are_scraps(blocks: list[Block], description: str) -> bool:
    """Whether the body is a shell for scripts to fill, whose labels say less than its tags."""
    own = [block for block in blocks if block.linked < 0.5]
    if sum(len(block.text) for block in own) > SCRAP_CHARACTERS:
        return False
    return all(
        len(block.text) < max(len(description), 100) and description[:50] not in block.text
        for block in own
    )


def _base(tree: HtmlElement) -> str:
    return next(filter(None, (base.get("href") for base in tree.iter("base"))), "")


def _emphasis(tree: HtmlElement, text: str) -> str:
    """Headings and bold passages, as far as they are in the main text."""
    passages = map(_text_of, islice(tree.iter(*_EMPHASES), 10 * MAX_EMPHASES))
    kept = (line for line in dict.fromkeys(passages) if 0 < len(line) <= MAX_TITLE and line in text)
    return "\n".join(islice(kept, MAX_EMPHASES))


def _resolved(base: str, href: str) -> str | None:
    with suppress(ValueError):
        address = urljoin(base, href.strip()).partition("#")[0]
        if is_web(address):
            return address
    return None


def _links(tree: HtmlElement, base: str, url: str, language: str) -> list[Document]:
    titles: dict[str, str] = {}
    for anchor in tree.iterfind(".//a[@href]"):
        title = _text_of(anchor)[:MAX_TITLE]
        address = title and _resolved(base, anchor.get("href"))
        # A story is often linked twice, by its headline and by "more".
        if address and address != url and len(title) > len(titles.get(address, "")):
            titles[address] = title
            if len(titles) == MAX_LINKS:
                break
    return [Document(address, title, language=language) for address, title in titles.items()]


def _feeds(tree: HtmlElement, base: str) -> list[str]:
    addresses = (
        _resolved(base, link.get("href"))
        for link in tree.iterfind(".//link[@href]")
        if _names_a_feed(link)
    )
    return list(dict.fromkeys(filter(None, addresses)))


def _names_a_feed(link: HtmlElement) -> bool:
    kind = link.get("type", "").partition(";")[0].strip().lower()
    if kind == "application/json":  # The first JSON Feeds have this type, but so do sites' APIs.
        return "feed" in f"{link.get('title')} {link.get('href').rpartition('/')[2]}".lower()
    return kind in _FEED_TYPES
