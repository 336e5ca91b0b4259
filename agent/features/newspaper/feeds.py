"""Reading feeds (RSS, Atom, JSON Feed and cards) and lists of feeds (OPML). All are untrusted."""

import hashlib
import html
import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urljoin

from w3lib.encoding import html_to_unicode

from agent.base.addresses import is_web, key_of, site_of
from agent.base.errors import Failure
from agent.features.newspaper.feed_dates import by_address, published
from agent.text import bounded_json
from agent.text.extraction import plain
from agent.text.query import one_line

MAX_FEED = 8_000_000  # Bytes. Podcasts with a thousand episodes come to about half of it.
MAX_OPML = 2_000_000
MAX_ENTRIES = 100  # The newest are kept.
MAX_PROLOGUE = 10_000
MAX_TITLE = 300
MAX_SUMMARY = 600
MAX_MARKUP = 20_000  # Characters of a summary or a title, before its tags are stripped.
NOT_A_FEED = "it is not an RSS, Atom or JSON feed"

_CARD = re.compile(r'"format"\s*:\s*"personal-searcher-card"')
_ROOT = re.compile(r"<(\w+:)?(rss|feed|RDF)[\s>]")


@dataclass(frozen=True)
class Entry:
    """An item as its source gives it."""

    key: str
    url: str
    site: str
    title: str
    summary: str
    published_at: float


@dataclass(frozen=True)
class Feed:
    title: str
    entries: list[Entry]
    card: dict[str, Any] | None = None


def read_feed(data: bytes, url: str, now: float) -> Feed:
    """Parse a feed. A `Failure`'s message is a clause, to be put into a longer sentence."""
    _, text = html_to_unicode(None, data)  # Servers name a feed's charset wrongly too often.
    if text.lstrip().startswith("{") and _CARD.search(text):
        return _from_card(text, url, now)
    feed, items = _from_json(text) if text.lstrip().startswith("{") else _from_xml(text)
    linked = [item for item in items if is_web(_link(item, url))]
    times = published([_date(item) for item in linked], feed.get("language") or "", now)
    newest = sorted(zip(linked, times, strict=True), key=lambda pair: -pair[1])[:MAX_ENTRIES]
    entries = [_entry(item, url, published_at) for item, published_at in newest]
    return Feed(_text(feed.get("title_detail"), MAX_TITLE), _with_unique_keys(entries))


def _from_xml(text: str) -> tuple[Any, list[Any]]:
    import feedparser

    if not (root := _ROOT.search(text, endpos=MAX_PROLOGUE)):
        raise Failure(NOT_A_FEED)
    if "<!ENTITY" in text[: root.start()]:
        raise Failure("it defines XML entities, which are not read")
    try:
        # Pass a stream, because feedparser may take bytes for a file name. Cut the prologue, so
        # that the parser never sees an entity definition.
        parsed = feedparser.parse(
            io.BytesIO(text[root.start() :].encode(errors="replace")),
            response_headers={"content-type": "text/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # Its lenient parser raises all sorts on damaged markup.
        raise Failure("its XML is damaged") from error
    if parsed.bozo and not parsed.entries:
        raise Failure("its XML is damaged")
    return parsed.feed, parsed.entries


def _from_json(text: str) -> tuple[Any, list[Any]]:
    """A JSON Feed, in the shape that feedparser gives the others."""
    try:
        feed = bounded_json.loads(text)
    except ValueError as error:
        raise Failure("its JSON is damaged" if "jsonfeed" in text else NOT_A_FEED) from error
    if not isinstance(feed, dict) or "jsonfeed.org" not in _field(feed, "version"):
        raise Failure(NOT_A_FEED)
    items = [
        {
            "link": _field(item, "url", "external_url") or _address_or_recording(item),
            "title_detail": _detail(item, "title"),
            "summary_detail": _detail(item, "summary"),
            "content": [_detail(item, "content_text"), _detail(item, "content_html")],
            "published": _field(item, "date_published", "date_modified"),
        }
        for item in _objects(feed.get("items"))
    ]
    return {"title_detail": _detail(feed, "title"), "language": _field(feed, "language")}, items


def _from_card(text: str, url: str, now: float) -> Feed:
    """Someone's card. A recommendation is new when it is made, however old its page is."""
    from agent.profile import card as cards

    try:
        card = cards.read(text)
    except Failure as failure:
        sentence = str(failure).removeprefix("That card cannot be read: ")
        raise Failure(sentence[0].lower() + sentence[1:].rstrip(".")) from failure
    entries = [entry_for(each.url, each.title, "", now) for each in card.recommendations]
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return Feed(
        card.name or site_of(url),
        [replace(entry, published_at=now) for entry in entries],
        {"topics": [topic.model_dump() for topic in card.topics], "digest": digest},
    )


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _field(item: dict[str, Any], *names: str) -> str:
    """The first of these that holds text. JSON can spell half of a surrogate pair."""
    values = (value for name in names if isinstance(value := item.get(name), str) and value)
    return next(values, "").encode(errors="replace").decode()


def _detail(item: dict[str, Any], name: str) -> dict[str, str]:
    kind = "text/html" if name.endswith("html") else "text/plain"
    return {"type": kind, "value": _field(item, name)}


def _address_or_recording(item: dict[str, Any]) -> str:
    attached = (_field(each, "url") for each in _objects(item.get("attachments")))
    return next(filter(is_web, (_field(item, "id"), *attached)), "")


def read_opml(data: bytes) -> dict[str, str]:
    """The title of each feed, by its address."""
    import listparser
    from bs4 import UnicodeDammit

    if len(data) > MAX_OPML:
        raise Failure(f"This list of feeds is larger than {MAX_OPML // 1_000_000} MB.")
    text = UnicodeDammit(data, user_encodings=["utf-8"]).unicode_markup or ""
    # Pass ASCII, since listparser reads XML as HTML, where an undeclared encoding is Latin-1.
    parsed = listparser.parse(text.encode("ascii", "xmlcharrefreplace"))
    if not parsed.feeds:
        raise Failure("This file lists no feeds; export OPML from your feed reader.")
    return {feed.url: shortened(feed.title, MAX_TITLE) for feed in parsed.feeds}


def entry_for(url: str, title: str, summary: str, published_at: float) -> Entry:
    title = shortened(title or summary, MAX_TITLE) or site_of(url)
    summary = shortened(summary, MAX_SUMMARY)
    published_at = by_address(url, published_at)
    return Entry(key_of(url), url, site_of(url), title, summary * (summary != title), published_at)


def shortened(text: str, most: int) -> str:
    line = one_line(text)
    return line if len(line) <= most else f"{line[:most].rsplit(' ', 1)[0]}…"


def _entry(entry: Any, base: str, published_at: float) -> Entry:
    bodies = (entry.get("summary_detail"), *entry.get("content", ()))
    summary = next(filter(None, (_text(body, MAX_SUMMARY) for body in bodies)), "")
    title = _text(entry.get("title_detail"), MAX_TITLE)
    return entry_for(_link(entry, base), title, summary, published_at)


def _with_unique_keys(entries: list[Entry]) -> list[Entry]:
    """Add the title to the key of entries that share a link, as in a changelog or a podcast."""
    titles = Counter(key for key, _ in {(entry.key, entry.title) for entry in entries})
    return [replace(e, key=f"{e.key}#{e.title}") if titles[e.key] > 1 else e for e in entries]


def _link(entry: Any, base: str) -> str:
    # FeedBurner's own links redirect, so they would never match a page that was read.
    link = entry.get("feedburner_origlink") or entry.get("link", "")
    if link == entry.get("id") and not link.startswith(("/", "http")):
        link = ""  # feedparser takes any guid for a link.
    recordings = (
        each.get("href", "") for each in entry.get("links", ()) if each.rel == "enclosure"
    )
    link = str(link or next(recordings, "")).strip()
    try:
        return link and urljoin(base, link)
    except ValueError:
        return ""


def _date(entry: Any) -> str:
    """As it is written, since feedparser misreads many dates that are outside the standards."""
    return str(dict.get(entry, "published") or dict.get(entry, "updated") or "")


def _text(detail: Any, most: int) -> str:
    if not detail:
        return ""
    value = detail["value"][:MAX_MARKUP]
    return shortened(plain(html.escape(value) if detail["type"] == "text/plain" else value), most)
