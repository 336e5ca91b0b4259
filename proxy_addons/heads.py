"""Reads the head of an HTTP/1 answer as leniently as browsers do. mitmproxy would refuse a sloppy
one, and over plain HTTP there is no tunnel to fall back on.
"""

import re

from h11._receivebuffer import ReceiveBuffer
from mitmproxy import addonmanager
from mitmproxy.proxy import events
from mitmproxy.proxy.layer import CommandGenerator
from mitmproxy.proxy.layers import http
from mitmproxy.proxy.layers.http._http1 import Http1Client

# Such as early hints, which mitmproxy would take for the answer.
_INTERIM = re.compile(rb"\S+ 10[^1]")
_MAY_BE_CHUNKED = re.compile(rb"HTTP/1\.1 (?!101|[23]04)")
_FOLD = re.compile(rb"\n[ \t]+")
_FIELD = re.compile(rb"^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)", re.MULTILINE)


class Heads:
    def load(self, loader: addonmanager.Loader) -> None:
        vars(http).update(Http1Client=_Lenient)


class _Lenient(Http1Client):
    def read_headers(self, event: events.ConnectionEvent) -> CommandGenerator[None]:
        while (lines := self.buf.maybe_extract_lines()) is not None:
            if lines and not _INTERIM.match(lines[0]):
                body, self.buf = bytes(self.buf), ReceiveBuffer()
                self.buf += _tidied(b"\n".join(lines)) + body
                break
        yield from super().read_headers(event)


def _tidied(head: bytes) -> bytes:
    """Without lines that are no field, and with only one way to tell where the body ends."""
    status, _, fields = _FOLD.sub(b" ", head).partition(b"\n")
    lines, lengths, is_chunked = [status], set(), False
    for name, value in _FIELD.findall(fields):
        if name.lower() == b"transfer-encoding":
            is_chunked |= b"chunked" in value.lower()
        elif name.lower() == b"content-length":
            # Two that differ stay, to be refused as a browser would refuse them.
            lengths |= {n.strip().lstrip(b"0") for n in value.split(b",") if n.strip().isdigit()}
        else:
            lines.append(b"%b:%b" % (name, value))
    if is_chunked and _MAY_BE_CHUNKED.match(status):
        lines.append(b"Transfer-Encoding: chunked")
    else:
        lines += [b"Content-Length: %b" % (length or b"0") for length in lengths]
    return b"\r\n".join([*lines, b"", b""])
