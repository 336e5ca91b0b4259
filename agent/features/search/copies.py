"""Recognising the copies of one page among search results."""

import re

from agent.base.addresses import key_of
from agent.base.domains import domain_of
from agent.features.search.engines.contract import Hit

# A cache of AMP pages puts the page's own address after its own.
_AMP_CACHE = re.compile(r"(?:[\w-]+\.cdn\.ampproject\.org/\w|(?:google|bing)\.com/amp)(?:/s)?/(.+)")
_VARIANT_LABELS = {"m", "mobile", "amp", "www"}
_AMP_MARK = re.compile(r"^/amp(?=/)|(?<=.)[/.]amp(?=(\.html?)?$)", re.IGNORECASE)
_AMP_FIELD = re.compile(r"(amp|m|mobile)(=(1|true)?)?|(output(type)?|format)=amp", re.IGNORECASE)
SHORTEST_SNIPPET = 20  # A shorter one is too often the same on different pages.


def original_key(url: str) -> str:
    """The key of the page of which this address may be the mobile or the AMP version.

    >>> original_key("https://en.m.wikipedia.org/wiki/Quince"), original_key("https://m.me/amp")
    ('en.wikipedia.org/wiki/Quince', 'm.me/amp')
    >>> original_key("https://www.google.com/amp/s/amp.news.example/story.amp.html?amp=1")
    'news.example/story.html'
    """
    key = key_of(url)
    if cached := _AMP_CACHE.fullmatch(key):
        key = key_of(f"https://{cached[1]}")
    address, _, query = key.partition("?")
    host, slash, path = address.partition("/")
    labels = host.split(".")
    own = domain_of(f"https://{host}").count(".") + 1
    kept = [label for label in labels[:-own] if label not in _VARIANT_LABELS] + labels[-own:]
    query = "&".join(field for field in query.split("&") if not _AMP_FIELD.fullmatch(field))
    return ".".join(kept) + _AMP_MARK.sub("", slash + path) + (query and f"?{query}")


def marks_of(hit: Hit) -> list[str]:
    """Two results that share one of these are the same page."""
    marks = [original_key(hit.url)]
    if len(hit.snippet) >= SHORTEST_SNIPPET:
        marks.append(f"{domain_of(hit.url)}\n{hit.title}\n{hit.snippet}".casefold())
    return marks
