"""Reads HTTP/1 response headers as leniently as browsers do. mitmproxy refuses malformed ones, and
over plain HTTP there is no tunnel to fall back on.
"""

import re

from h11._receivebuffer import ReceiveBuffer
from mitmproxy.proxy import events
from mitmproxy.proxy.layer import CommandGenerator
from mitmproxy.proxy.layers import http
from mitmproxy.proxy.layers.http._http1 import Http1Client

from proxy_addons.patches.targets import replace, require

# mitmproxy would take an interim response, such as 103 Early Hints, for the final one.
_INTERIM = re.compile(rb"\S+ 10[^1]")
_MAY_BE_CHUNKED = re.compile(rb"HTTP/1\.1 (?!101|[23]04)")
_FOLD = re.compile(rb"\n[ \t]+")
_FIELD = re.compile(rb"^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)", re.MULTILINE)


class _Lenient(Http1Client):
    def read_headers(self, event: events.ConnectionEvent) -> CommandGenerator[None]:
        while (lines := self.buf.maybe_extract_lines()) is not None:
            if lines and not _INTERIM.match(lines[0]):
                body, self.buf = bytes(self.buf), ReceiveBuffer()
                self.buf += _normalised(b"\n".join(lines)) + body
                break
        yield from super().read_headers(event)


def _normalised(head: bytes) -> bytes:
    """Drop lines that are not headers, and keep either the length or the chunked encoding."""
    status, _, fields = _FOLD.sub(b" ", head).partition(b"\n")
    lines, lengths, is_chunked = [status], set(), False
    for name, value in _FIELD.findall(fields):
        if name.lower() == b"transfer-encoding":
            is_chunked |= b"chunked" in value.lower()
        elif name.lower() == b"content-length":
            # Conflicting lengths are kept, so that mitmproxy refuses them as a browser would.
            lengths |= {n.strip().lstrip(b"0") for n in value.split(b",") if n.strip().isdigit()}
        else:
            lines.append(b"%b:%b" % (name, value))
    if is_chunked and _MAY_BE_CHUNKED.match(status):
        lines.append(b"Transfer-Encoding: chunked")
    else:
        lines += [b"Content-Length: %b" % (length or b"0") for length in lengths]
    return b"\r\n".join([*lines, b"", b""])


def apply() -> None:
    require(Http1Client.start, "read_headers")
    replace(http, "Http1Client", _Lenient, http.HttpClient._handle_event)
