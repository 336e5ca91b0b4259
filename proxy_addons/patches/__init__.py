"""All that reaches into mitmproxy's internals. Each module says why it is needed."""

from proxy_addons.patches import backpressure, connections, lenient_headers, punycode, trailers


def apply() -> None:
    connections.check()
    for patch in (backpressure, lenient_headers, punycode, trailers):
        patch.apply()
