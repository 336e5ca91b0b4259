"""What the user typed: words, "exact phrases", -unwanted terms and site: limits."""

import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import unquote

from agent.base.addresses import host_of
from agent.base.errors import BadUsage
from agent.text.spelling import normalize_text
from agent.text.terms import MARKS

MAX_QUERY_LENGTH = 2000  # room for a pasted paragraph; engines read far less
# After another word, a minus and a lone letter are a command's flag, as in `git log -S`.
TOKEN = re.compile(
    r'(?P<minus>-(?![\s\d-]|$|(?<= -)[A-Za-z](?!\S)))?(?:"(?P<phrase>[^"]*)"?|(?P<word>\S+))'
)
QUOTES = str.maketrans(dict.fromkeys("“”„«»", '"'))
SITE = re.compile(r'site:"?(?:https?://)?(?:www\.|\*?\.)?([^/]+?)(/.*?)?[",;]*', re.IGNORECASE)
# Chinese, Japanese and Thai put no spaces between words, so each character stands alone.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]+|[{MARKS}])+[+#]*")
# Control characters, halves of surrogate pairs and overrides of writing direction.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Site:
    domain: str  # may be as wide as "edu"
    path: str = ""

    def holds(self, url: str) -> bool:
        # With a slash after it, so that /docs lies within /docs/.
        path = unquote(f"/{''.join(url.split('/', 3)[3:])}/")
        return f".{host_of(url)}".endswith(f".{self.domain}") and path.startswith(self.path)


@dataclass(frozen=True)
class Query:
    text: str  # as typed, for engines that know the operators
    wanted: tuple[str, ...]  # words and phrases
    phrases: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()
    sites: tuple[Site, ...] = ()
    unwanted_sites: tuple[Site, ...] = ()

    @property
    def plain(self) -> str:
        """For engines that know no operators."""
        return " ".join(self.wanted or (site.domain for site in self.sites))

    def admits(self, url: str, text: str) -> bool:
        """Whether a page obeys the operators. Few engines can be relied on to see to that."""
        if self.sites and not any(site.holds(url) for site in self.sites):
            return False
        if any(site.holds(url) for site in self.unwanted_sites):
            return False
        if not self.phrases and not self.unwanted:
            return True
        spaced = _spaced(text)
        return all(_spaced(phrase) in spaced for phrase in self.phrases) and not any(
            _spaced(term) in spaced for term in self.unwanted
        )


def parse(typed: str) -> Query:
    """Read a query. An unclosed quote runs to the end; `-5` and `--force` are plain words.

    >>> query = parse('"sourdough starter" rye -discard site:example.org')
    >>> query.plain, query.unwanted
    ('sourdough starter rye', ('discard',))
    """
    text = checked_line(typed)
    wanted: list[str] = []
    phrases: list[str] = []
    unwanted: list[str] = []
    sites: list[Site] = []
    unwanted_sites: list[Site] = []
    for token in TOKEN.finditer(text):
        term = token["word"] or token["phrase"].strip()
        if site := _site(token["word"] or ""):
            (unwanted_sites if token["minus"] else sites).append(site)
        elif token["minus"] and tokens(term):
            unwanted.append(term)
        elif term:
            wanted.append(term)
            if token["phrase"] and tokens(term):
                phrases.append(term)
    if not wanted and not sites:
        raise BadUsage("Type something to search for.")
    return Query(
        text, tuple(wanted), tuple(phrases), tuple(unwanted), tuple(sites), tuple(unwanted_sites)
    )


def checked_line(typed: str) -> str:
    """The query on one line and with plain quotes, unless it is too long."""
    if len(typed) > MAX_QUERY_LENGTH:
        raise BadUsage(f"The query is too long: the limit is {MAX_QUERY_LENGTH:,} characters.")
    return one_line(typed).translate(QUOTES)


def _site(word: str) -> Site | None:
    if (match := SITE.fullmatch(word)) and (domain := host_of(f"https://{match[1]}")):
        return Site(domain, unquote(match[2] or ""))
    return None


def one_line(text: str) -> str:
    """Text from outside, safe to store and print."""
    return " ".join(normalize_text(UNPRINTABLE.sub(" ", text)).split())


def tokens(text: str) -> list[str]:
    """Every word as written, but for case and accents: operators know no stems or stop words."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return WORD.findall(re.sub("[\u0300-\u036f]", "", letters))


def _spaced(text: str) -> str:
    return f" {' '.join(tokens(text))} "
