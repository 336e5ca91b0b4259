"""A proxy that connects for itself, in a world of our own listeners where no other name resolves.

127.0.0.2 plays a public address. Run as a module, this is that proxy.
"""

import base64
import hashlib
import http.server
import socket
import sys
import threading
from contextlib import suppress

from agent.base import addresses
from agent.base.home import Home
from tests.support.product import make_home
from tests.support.proxy import Proxy

PUBLIC, LOCAL = "127.0.0.2", "127.0.0.1"
_WEBSOCKET_SALT = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"


class Listener(http.server.ThreadingHTTPServer):
    """Answers with `pages[path]` or an empty page, echoes WebSocket messages, and notes paths."""

    def __init__(self, address, tls=None):
        super().__init__((address, 0), _Answering)
        self.port = self.server_port
        self.reached = []
        self.pages = {}
        self.headers = {}
        if tls:
            self.socket = tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Answering(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with suppress(OSError):
            super().handle()

    def do_GET(self):
        self.server.reached.append(self.path)
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if key := self.headers["Sec-WebSocket-Key"]:
            self._echo(key)
            return
        body = self.server.pages.get(self.path, "<title>Reached</title>").encode()
        kind = "text/javascript" if self.path.endswith(".js") else "text/html"
        headers = {"Content-Type": kind, "Content-Length": len(body)}
        self._start(200, headers | self.server.headers)
        self.wfile.write(body)

    do_POST = do_GET  # noqa: N815

    def _start(self, status, headers):
        self.send_response_only(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()

    def _echo(self, key):
        accept = base64.b64encode(hashlib.sha1((key + _WEBSOCKET_SALT).encode()).digest()).decode()
        upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": accept}
        self._start(101, upgrade)
        self.close_connection = True
        while len(start := self.rfile.read(6)) == 6:  # Short messages only.
            payload = self.rfile.read(start[1] & 0x7F)
            unmasked = bytes(byte ^ start[2 + index % 4] for index, byte in enumerate(payload))
            self.wfile.write(bytes([start[0], len(payload)]) + unmasked)


def start_proxy(folder, web):
    """Names that begin with `public` lead to PUBLIC, and other `.example` names to LOCAL.

    Those that begin with `rebinding` lead to PUBLIC for two look-ups, and then to LOCAL. Those that
    begin with `roaming` lead to PUBLIC while the home holds a file named `away`.
    """
    proxy = Proxy(make_home(folder, web), web)
    proxy.configure({"network.upstream_proxy": ""})
    return proxy.start(sys.executable, "-m", __name__)


def _run_proxy():
    from proxy_addons import __main__

    resolve, asked = socket.getaddrinfo, []

    def resolve_ours(host, *arguments, **options):
        if not (host.endswith(".example") or host in (LOCAL, "localhost")):
            raise socket.gaierror(socket.EAI_NONAME, "No such name")
        asked.append(host)
        is_early = host.startswith("rebinding") and asked.count(host) <= 2
        is_away = host.startswith("roaming") and (Home.locate().path / "away").exists()
        address = PUBLIC if host.startswith("public") or is_early or is_away else LOCAL
        return resolve(address, *arguments, **options)

    socket.getaddrinfo = resolve_ours
    addresses.FAKE_IP_PREFIXES += (PUBLIC,)
    __main__.main()


if __name__ == "__main__":
    _run_proxy()
