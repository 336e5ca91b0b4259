"""Treats a server's fatal TLS alert as a close. mitmproxy only logs it, and the browser waits."""

from mitmproxy import tls
from mitmproxy.proxy.layers.tls import TLSLayer
from OpenSSL import SSL

from proxy_addons.patches.targets import require


class TlsAlerts:
    def __init__(self) -> None:
        require(TLSLayer.receive_data, "recv")

    def tls_established_server(self, data: tls.TlsData) -> None:
        if data.ssl_conn:
            data.ssl_conn.__class__ = _ClosedByAlerts


class _ClosedByAlerts(SSL.Connection):
    def recv(self, bufsiz: int, flags: int | None = None) -> bytes:
        try:
            return super().recv(bufsiz, flags)
        except SSL.Error as error:
            if self.get_shutdown() & SSL.RECEIVED_SHUTDOWN:
                raise SSL.ZeroReturnError from error
            raise
