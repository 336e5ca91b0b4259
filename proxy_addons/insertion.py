"""Putting one script into a streaming document without changing how a browser reads the rest."""

import codecs
import html
import re
from collections.abc import Callable
from copy import copy

from proxy_addons.markup import Kind, Token, Tokenizer, attributes

PRESCAN = 1024  # How far browsers look for a charset, even beyond the head.
LONGEST_HEAD = 1_000_000  # Further on, meta tags are no longer looked for.

_IN_HEAD = re.compile(
    r"/head|base|basefont|bgsound|link|meta|title|style|script|noscript|noframes|template"
)
# These neither begin the head nor end it, as in XHTML's `<meta></meta>`.
_NEUTRAL = re.compile(r"html|/(?!(head|body|html|br)$).+")
_UTF_16 = re.compile(rb"\xff\xfe|\xfe\xff|.?\x00", re.DOTALL)


class Inserter:
    """Inserts as early as it safely can: after the doctype, `<html>` and `<head>`, and after the
    meta tag that names the charset, which must stay within the bytes that browsers prescan.

    Policies in the head's meta tags go through `amend`.
    """

    def __init__(self, element: bytes, amend: Callable[[str], str], *, has_charset: bool) -> None:
        self.inserted = False
        self.held = b""
        """Bytes that were fed but not yet returned, such as an incomplete tag."""
        self._element = element
        self._amend = amend
        self._has_charset = has_charset
        self._tokenizer = Tokenizer()
        self._offset = 0
        self._in_prologue = True
        self._open_templates = 0
        self._done = False

    def feed(self, chunk: bytes) -> bytes:
        if self._done:
            return chunk
        data, position, output = self.held + chunk, 0, []
        if self._offset == 0:
            if len(data) < len(codecs.BOM_UTF8):
                self.held = data
                return b""
            self._done = bool(_UTF_16.match(data))
            if data.startswith(codecs.BOM_UTF8):
                self._has_charset, position = True, len(codecs.BOM_UTF8)
                output.append(codecs.BOM_UTF8)
        while not self._done and (token := self._tokenizer.token_at(data, position)):
            output.append(self._rewritten(data, token))
            position = token.end
        if self._done:
            output.append(data[position:])
            position = len(data)
        self._offset += position
        self.held = data[position:]
        return b"".join(output)

    def finish(self) -> bytes:
        """The last bytes. A document that ends within its head gets the script there."""
        rest, self.held = self.held, b""
        is_open = not (self._done or self._in_prologue or rest or self._tokenizer.is_raw)
        return self._script() if is_open else rest

    def _rewritten(self, data: bytes, token: Token) -> bytes:
        text = data[token.start : token.end]
        in_template = self._open_templates > 0
        if token.name == "template":
            self._open_templates += 1
        elif token.name == "/template" and in_template:
            self._open_templates -= 1
        if token.kind is Kind.INERT or in_template or _NEUTRAL.fullmatch(token.name):
            self._done = token.kind is Kind.OVERSIZED or self._offset + token.start > LONGEST_HEAD
            return text
        if token.kind is Kind.OVERSIZED and self._in_prologue:
            self._done = True
            return text
        self._in_prologue = False
        if token.name == "head":
            return text + (self._script() if self._has_charset else b"")
        self._done = not _IN_HEAD.fullmatch(token.name) or self._offset + token.start > LONGEST_HEAD
        before = b""
        cannot_wait = self._done or token.name in ("/head", "template")
        if not self.inserted and (self._has_charset or cannot_wait):
            before = self._charset_ahead(data, token) + self._script()
        if token.name != "meta":
            return before + text
        after = self._script() if _names_charset(text) else b""
        return before + _with_amended_policy(text, self._amend) + after

    def _script(self) -> bytes:
        element = b"" if self.inserted else self._element
        self.inserted = True
        return element

    def _charset_ahead(self, data: bytes, after: Token) -> bytes:
        """A later charset tag, which must be repeated since our script pushes it past PRESCAN."""
        tokenizer, position = copy(self._tokenizer), after.end
        while not self._has_charset and self._offset + position < PRESCAN:
            if not (token := tokenizer.token_at(data, position)):
                break
            if token.name == "meta" and _names_charset(tag := data[token.start : token.end]):
                return tag
            position = token.end
        return b""


def _names_charset(tag: bytes) -> bool:
    found = attributes(tag)
    is_type = _value(found.get(b"http-equiv")).lower() == "content-type"
    return b"charset" in found or (is_type and "charset" in _value(found.get(b"content")).lower())


def _with_amended_policy(tag: bytes, amend: Callable[[str], str]) -> bytes:
    found = attributes(tag)
    if _value(found.get(b"http-equiv")).lower() != "content-security-policy":
        return tag
    policy = _value(found.get(b"content"))
    if not policy.isascii() or (amended := amend(policy)) == policy:
        return tag
    start, end = found[b"content"].span(2)
    value = amended.replace("&", "&amp;").replace('"', "&quot;")
    return b'%b"%b"%b' % (tag[:start], value.encode(), tag[end:])


def _value(attribute: re.Match[bytes] | None) -> str:
    value = (attribute[2] or b"").decode("latin-1") if attribute else ""
    return html.unescape(value[1:-1] if value.startswith(("'", '"')) else value)
