"""A loopback proxy that plays the whole web, so that no test reaches a real host."""

import datetime
import http.server
import json
import ssl
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from urllib.parse import parse_qsl, urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

HTML = "text/html; charset=utf-8"


@dataclass
class Asked:
    method: str
    url: str
    headers: Message
    body: bytes

    @property
    def host(self):
        return urlsplit(self.url).hostname

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.url).query))


@dataclass
class Reply:
    """A body that is an iterable of bytes is sent in chunks, each as it is produced."""

    body: str | bytes | Iterable[bytes] = b""
    type: str | None = HTML
    status: int = 200
    headers: dict | list = field(default_factory=dict)

    @classmethod
    def json(cls, value, **options):
        return cls(json.dumps(value), "application/json", **options)


class Web:
    """Answers for any http or https address, with 404 for those that it was not given.

    `web[url] = reply` takes a Reply, a page's HTML, or a function of the request that gives
    either. The address is matched whole, then without its query, then as `scheme://host/*`.
    """

    def __init__(self, folder):
        self.asked = []
        self.tunnelled = []
        self.authority = Authority(folder)
        self.ca_file = self.authority.ca_file
        self._replies = {}
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.web = self
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def __setitem__(self, url, reply):
        self._replies[url] = reply

    def asked_of(self, host):
        return [asked for asked in self.asked if asked.host == host]

    def answer(self, asked):
        self.asked.append(asked)
        parts = urlsplit(asked.url)
        patterns = asked.url, asked.url.partition("?")[0], f"{parts.scheme}://{parts.netloc}/*"
        missing = Reply("Not found", status=404)
        reply = next((self._replies[url] for url in patterns if url in self._replies), missing)
        reply = reply(asked) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Authority:
    """A certificate authority for the played sites."""

    def __init__(self, folder):
        self._folder = folder
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = x509.Name.from_rfc4514_string("CN=Played web")
        self._contexts = {}
        self._lock = threading.Lock()
        self.ca_file = folder / "web-ca.pem"
        signing = x509.KeyUsage(*[False] * 5, True, True, False, False)
        constraints = x509.BasicConstraints(ca=True, path_length=None)
        self.ca_file.write_bytes(self._certify(self._name, self._key, constraints, signing))

    def context(self, host):
        """A server's TLS context for this host."""
        with self._lock:
            if host not in self._contexts:
                self._contexts[host] = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                self._contexts[host].load_cert_chain(self.chain(host))
            return self._contexts[host]

    def chain(self, host):
        """A file with a new certificate for this host, and its key."""
        key = ec.generate_private_key(ec.SECP256R1())
        names = x509.SubjectAlternativeName([x509.DNSName(host)])
        chain = self._folder / f"site-{x509.random_serial_number()}.pem"
        chain.write_bytes(
            self._certify(x509.Name([]), key, names)
            + key.private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.PKCS8,
                serialization.NoEncryption(),
            )
        )
        return chain

    def _certify(self, subject, key, *critical):
        now, month = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=30)
        serial = x509.random_serial_number()
        builder = x509.CertificateBuilder(self._name, subject, key.public_key(), serial)
        builder = builder.not_valid_before(now - month).not_valid_after(now + month)
        for extension in critical:
            builder = builder.add_extension(extension, critical=True)
        for extension in (
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
        ):
            builder = builder.add_extension(extension, critical=False)
        return builder.sign(self._key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


class _Server(http.server.ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    origin = ""

    def handle(self):
        with suppress(OSError):  # Browsers hang up whenever they like.
            super().handle()

    def do_CONNECT(self):
        host, _, port = self.path.rpartition(":")
        self.server.web.tunnelled.append(host)
        self.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
        scheme = "http" if port == "80" else "https"
        self.origin = f"{scheme}://{host if port in ('80', '443') else self.path}"
        if scheme == "https":
            context = self.server.web.authority.context(host)
            self.request = context.wrap_socket(self.connection, server_side=True)
            self.setup()
        self.close_connection = False

    def do_GET(self):
        url = self.origin + self.path if self.path.startswith("/") else self.path
        reply = self.server.web.answer(Asked(self.command, url, self.headers, self._body()))
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response_only(reply.status)
        if reply.type:
            self.send_header("Content-Type", reply.type)
        for header in reply.headers.items() if isinstance(reply.headers, dict) else reply.headers:
            self.send_header(*header)
        if isinstance(body, bytes):
            self.send_header("Content-Length", len(body))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)
            return
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in filter(None, body):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    do_DELETE = do_HEAD = do_OPTIONS = do_POST = do_PUT = do_GET  # noqa: N815

    def _body(self):
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def finish(self):
        super().finish()
        self.request.close()

    def log_message(self, *_):
        pass
