"""The proxy without the service, which a recorder stands in for."""

import http.server
import socket
import ssl
import subprocess
import sys
import threading
from contextlib import suppress
from urllib.parse import unquote

import httpx
import psutil

from agent.page_scripts import SCRIPT
from tests.support.product import PATIENCE, Product, eventually

ELEMENT = b"<script>%b</script>" % SCRIPT
NAVIGATION = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Sec-Fetch-Mode": "navigate",
    "Sec-Fetch-Dest": "document",
    "Sec-Fetch-Site": "none",
}


class Recorder(http.server.ThreadingHTTPServer):
    """Keeps what is posted to it, as (path, headers, body)."""

    def __init__(self, home):
        super().__init__(("127.0.0.1", 0), _Recording)
        home.write(home.service_port, str(self.server_port))
        self.posts = []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Recording(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.posts.append((self.path, self.headers, body))
        with suppress(OSError):
            self.send_response_only(204)
            self.end_headers()


class Proxy(Product):
    def __init__(self, home, web):
        super().__init__(home)
        self.web = web

    def start(self, *command):
        self.service = Recorder(self.home)
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command or [sys.executable, "-m", "proxy_addons"],
                env=self.environment | {"PYTHONUNBUFFERED": "1"},
                stdout=log,
                stderr=log,
            )
        eventually(lambda: "ready" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait(PATIENCE)
            self.process = None
            self.service.close()

    def client(self, *authorities):
        """An HTTP client that trusts these authorities, or else ours and the played web's."""
        trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        for file in authorities or (self.home.ca_cert, self.web.ca_file):
            trust.load_verify_locations(file)
        return httpx.Client(proxy=self.proxy_url, verify=trust, timeout=PATIENCE, trust_env=False)

    def get(self, url, headers=NAVIGATION):
        with self.client() as client:
            return client.get(url, headers=headers)

    def connect(self, authority):
        """A socket on which the proxy has accepted a CONNECT."""
        plain = socket.create_connection(("127.0.0.1", self.settings.proxy.port), PATIENCE)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        plain.sendall(f"CONNECT {authority} HTTP/1.1\r\n\r\n".encode())
        assert b" 200 " in plain.recv(1024)
        return plain

    def decrypts(self, host):
        with self.client() as client, client.stream("GET", f"https://{host}/probe") as response:
            tls = response.extensions["network_stream"].get_extra_info("ssl_object")
            return "Personal Searcher" in str(tls.getpeercert()["issuer"])

    def copies(self):
        """The documents handed to the service so far, by address, as (headers, body)."""
        marker = f"https://marker.example/{len(self.service.posts)}"
        self.web[marker] = "<p>Copies arrive in order."
        self.get(marker)

        def arrived():
            posts = [post for post in self.service.posts if post[0] == "/bridge/document"]
            return {unquote(headers["X-Url"]): (headers, body) for _, headers, body in posts}

        eventually(lambda: marker in arrived())
        return arrived()

    @property
    def megabytes(self):
        return psutil.Process(self.process.pid).memory_info().rss / 1e6
