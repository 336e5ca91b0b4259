"""The addresses inside engines' click-counting links."""

import base64
import re
from urllib.parse import parse_qs, unquote, urljoin, urlsplit

from agent.base.addresses import is_web, within

ADVERTISEMENT = re.compile(
    r"https?://([\w-]+\.)*"
    r"(duckduckgo\.com/y\.js|bing\.com/aclic?k|(google\.[a-z.]+|googleadservices\.com)/(pagead/)?aclk)"
)
GOOGLE = re.compile(r"(www\.)?google(\.[a-z]{2,3}){1,2}")
YAHOO_TARGET = re.compile(r"/RU=(.*?)(?:/R[KS]=|$)")
YAHOO_TRACKER = re.compile(r"[?&]fr=sycsrp[^&#]*$")


def destination(link: str, page_url: str) -> str | None:
    """Where a link on an engine's page leads, or None for an advertisement or a non-web link.

    A wrapper is decoded exactly once, and any other address is left exactly as it is.

    >>> destination("//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.example%2F", "https://duckduckgo.com/")
    'https://a.example/'
    """
    try:
        target = _unwrap(link if is_web(link) else urljoin(page_url, link))
    except ValueError:
        return None
    return target if link and is_web(target) and not ADVERTISEMENT.match(target) else None


def _unwrap(url: str) -> str:
    parts = urlsplit(url)
    host = parts.hostname or ""
    fields = {name: values[0] for name, values in parse_qs(parts.query.replace("+", "%2B")).items()}
    if within(host, "duckduckgo.com") and parts.path == "/l/":
        return fields.get("uddg", "")
    if within(host, "bing.com") and parts.path == "/ck/a":
        return base64.urlsafe_b64decode(fields.get("u", "").removeprefix("a1") + "==").decode()
    if within(host, "search.yahoo.com") and (target := YAHOO_TARGET.search(parts.path)):
        return YAHOO_TRACKER.sub("", unquote(target[1]))
    if GOOGLE.fullmatch(host) and parts.path == "/url":
        return fields.get("url") or fields.get("q", "")
    return url
