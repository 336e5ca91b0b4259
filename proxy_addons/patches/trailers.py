"""Drops the trailers of an HTTP/1 body, as browsers do. With them mitmproxy never ends the body."""

import h11
from h11._readers import ChunkedReader
from h11._receivebuffer import ReceiveBuffer
from mitmproxy.proxy.layers.http import _http1

from proxy_addons.patches.targets import replace


class _WithoutTrailers(ChunkedReader):
    def __call__(self, buf: ReceiveBuffer) -> h11.Data | h11.EndOfMessage | None:
        event = super().__call__(buf)
        return h11.EndOfMessage() if isinstance(event, h11.EndOfMessage) else event


def apply() -> None:
    replace(_http1, "ChunkedReader", _WithoutTrailers, _http1.make_body_reader)
