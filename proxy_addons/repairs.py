"""Cases in which mitmproxy 12.2 would refuse a site, or leave a browser waiting for ever."""

from encodings import idna

import h11
from h11._readers import ChunkedReader
from h11._receivebuffer import ReceiveBuffer
from mitmproxy import addonmanager, tls
from mitmproxy.proxy.layers.http import _http1
from OpenSSL import SSL


class Repairs:
    def load(self, loader: addonmanager.Loader) -> None:
        vars(_http1).update(ChunkedReader=_WithoutTrailers)
        vars(idna).update(ToUnicode=_as_sent)

    def tls_established_server(self, data: tls.TlsData) -> None:
        if data.ssl_conn:
            data.ssl_conn.__class__ = _EndedByAlerts


def _as_sent(label: bytes) -> str:
    """Leaves a host in ASCII. Python decodes by the rules of 2003, which refuse a name with ß."""
    return label.decode("ascii")


class _WithoutTrailers(ChunkedReader):
    """Drops the headers that may follow an HTTP/1 body, as browsers do."""

    def __call__(self, buf: ReceiveBuffer) -> h11.Data | h11.EndOfMessage | None:
        event = super().__call__(buf)
        return h11.EndOfMessage() if isinstance(event, h11.EndOfMessage) else event


class _EndedByAlerts(SSL.Connection):
    """Reports a server's fatal alert as the end of the connection, which would go unnoticed."""

    def recv(self, bufsiz: int, flags: int | None = None) -> bytes:
        try:
            return super().recv(bufsiz, flags)
        except SSL.Error as error:
            if self.get_shutdown() & SSL.RECEIVED_SHUTDOWN:
                raise SSL.ZeroReturnError from error
            raise
