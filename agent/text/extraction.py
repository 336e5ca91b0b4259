"""From a page's markup, or a PDF, to its main text, its links and its feeds."""

import io
import logging
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import urldefrag, urljoin

from lxml import etree
from lxml.html import HtmlElement, HTMLParser
from w3lib.encoding import html_to_unicode

from agent.base.addresses import is_web
from agent.base.errors import Failure
from agent.base.privacy import Access
from agent.text.document import Document
from agent.text.publication import refusal
from agent.text.signs import Signs, signs_of
from agent.text.terms import language_code

# Larger input is cut, not refused: its beginning says what it is about.
MAX_MARKUP = 3_000_000
MAX_ELEMENTS = 20_000
MAX_TEXT = 100_000
MAX_TITLE = 300
MAX_LINKS = 1000
MAX_EMPHASES = 100
MAX_PDF_PAGES = 30

# A front page is headlines: links of several words, which far outweigh its paragraphs.
HEADLINE_CHARACTERS = 25
FRONT_PAGE_HEADLINES = 15
PARAGRAPH_CHARACTERS = 120
TEMPLATE_ELEMENTS = 5  # With a class or an id.
NOTICE_CHARACTERS = 300  # A forum may put a whole thread where others say "enable JavaScript".

_UNSEEN = ("script", "style", "template", "svg")
# A server fills fields with drafts, when it shows a form again.
_UNREAD = (
    "//body//*[self::textarea or self::select or @contenteditable[. != 'false']"
    f" or self::noscript[string-length(normalize-space()) < {NOTICE_CHARACTERS}]]"
)
_CHROME = (
    "//nav | //footer | //aside | //*[@role='navigation' or @role='contentinfo' or @role='banner']"
)
_EMPHASES = ("h1", "h2", "h3", "h4", "b", "strong", "em")
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")
_BLOCKS = ("br", "p", "div", "li", "tr", "td", "th", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6")
_END = re.compile(r"</(html|body)\s*>", re.IGNORECASE)  # Browsers read on past these; lxml stops.
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

# These libraries log addresses and pieces of the page.
for _library in ("trafilatura", "pypdf"):
    logging.getLogger(_library).setLevel(logging.CRITICAL + 1)
# trafilatura looks for SOCKS support for its downloader, which we do not use.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")


@dataclass(frozen=True)
class Page:
    document: Document
    signs: Signs | None = None
    """What its markup shows about who it is for. A PDF has none."""
    links: list[Document] = field(default_factory=list)
    """The links outside menus and footers, each with its text as the title."""
    feeds: list[str] = field(default_factory=list)

    @property
    def private(self) -> str | None:
        """Why the page must not be learned, if it was fetched without credentials."""
        return refusal(self.document, self.signs, Access.OPEN)


def extract(html: bytes | str, url: str, content_type: str = "") -> Page:
    """Reads a page, decoding it as a browser would."""
    markup = html if isinstance(html, str) else html_to_unicode(content_type, html)[1]
    tree = _parsed(markup[:MAX_MARKUP])
    signs = signs_of(tree)
    etree.strip_elements(tree, *_UNSEEN, with_tail=False)
    for surplus in list(islice(tree.iter(), MAX_ELEMENTS, None)):
        surplus.getparent().remove(surplus)
    base = _resolved(url, tree.xpath("string(//base/@href)")) or url
    title, language, feeds = _title(tree), language_code(tree.get("lang", "")), _feeds(tree, base)
    for element in tree.xpath(_UNREAD):
        element.drop_tree()
    _drop_other_stories(tree, title)
    article = _article(tree) if _is_templated(tree) else ""

    for element in tree.xpath(_CHROME):
        element.clear(keep_tail=True)
    links = _links(tree, base, url, language)
    text = article or _text_of(tree.find("body")) or _meta(tree, "description")
    text = (_headlines(links, text) or text)[:MAX_TEXT]
    return Page(Document(url, title, text, _emphasis(tree, text), language), signs, links, feeds)


def extract_pdf(data: bytes, url: str) -> Page:
    """Reads the first pages of a PDF."""
    from pypdf import PdfReader

    try:
        reader = PdfReader(io.BytesIO(data))
        text = "\n".join(page.extract_text() for page in reader.pages[:MAX_PDF_PAGES])
        title = str((reader.metadata and reader.metadata.title) or "")
    except Exception as error:  # A damaged file raises almost anything in pypdf.
        raise Failure("The PDF is damaged or needs a password.") from error
    text = _CONTROLS.sub(" ", text[:MAX_TEXT]).strip()
    return Page(Document(url, _tidy(title or text.partition("\n")[0])[:MAX_TITLE], text))


def plain(markup: str) -> str:
    """A fragment of HTML, such as a snippet, as one line of text."""
    tree = _parsed(markup[:MAX_MARKUP])
    etree.strip_elements(tree, *_UNSEEN, with_tail=False)
    return _text_of(tree)


def _parsed(markup: str) -> HtmlElement:
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    tree = etree.fromstring(_CONTROLS.sub(" ", _END.sub("", markup)).encode(), parser)
    return parser.makeelement("html") if tree is None else tree


def _tidy(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", text).split())


def _text_of(element: HtmlElement | None) -> str:
    if element is None:
        return ""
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
    return _tidy(
        " ".join(
            meta.get("content", "")
            for meta in tree.iter("meta")
            if name in (meta.get("name", "").lower(), meta.get("property"))
        )
    )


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
    """A page written by hand has no template to remove, and loses its loose text in the attempt."""
    return bool(tree.xpath(f"//article | //main | (//*[@class or @id])[{TEMPLATE_ELEMENTS}]"))


def _headlines(links: list[Document], text: str) -> str:
    """What a front page says, or nothing if the page is not one."""
    headlines = [link.title for link in links if len(link.title) >= HEADLINE_CHARACTERS]
    prose = [line for line in text.splitlines() if len(line) >= PARAGRAPH_CHARACTERS]
    outweigh = sum(map(len, headlines)) > 3 * sum(map(len, prose))
    return (
        "\n".join(prose + headlines) if outweigh and len(headlines) >= FRONT_PAGE_HEADLINES else ""
    )


def _article(tree: HtmlElement) -> str:
    import trafilatura

    text = trafilatura.extract(tree, fast=True, include_comments=False)
    return _CONTROLS.sub(" ", text or "")


def _emphasis(tree: HtmlElement, text: str) -> str:
    """Headings and bold passages, as far as they are in the main text."""
    passages = map(_text_of, islice(tree.iter(*_EMPHASES), 10 * MAX_EMPHASES))
    kept = (line for line in dict.fromkeys(passages) if 0 < len(line) <= MAX_TITLE and line in text)
    return "\n".join(islice(kept, MAX_EMPHASES))


def _resolved(base: str, href: str) -> str | None:
    with suppress(ValueError):
        address = urldefrag(urljoin(base, href.strip())).url
        if is_web(address):
            return address
    return None


def _links(tree: HtmlElement, base: str, url: str, language: str) -> list[Document]:
    titles: dict[str, str] = {}
    for anchor in tree.iterfind(".//a[@href]"):
        address, title = _resolved(base, anchor.get("href")), _text_of(anchor)[:MAX_TITLE]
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
        if link.get("type", "").lower() in _FEED_TYPES
    )
    return list(dict.fromkeys(filter(None, addresses)))
