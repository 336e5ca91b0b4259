"""What the proxy is compared with, and a slow network."""

import asyncio
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from mitmproxy.certs import CertStore

from tests.support.product import eventually, free_port

_PRIVOXY = """confdir {folder}
listen-address 127.0.0.1:{port}
actionsfile rules.action
filterfile rules.filter
forward / 127.0.0.1:{upstream}
ca-directory {folder}
ca-cert-file privoxy-ca-cert.pem
ca-key-file privoxy-ca.pem
trusted-cas-file {trusted}
certificate-directory {folder}
keep-alive-timeout 300
default-server-timeout 60
buffer-limit 8192
"""
_SOUP_ADDON = """from bs4 import BeautifulSoup

def response(flow):
    if "html" in flow.response.headers.get("Content-Type", ""):
        soup = BeautifulSoup(flow.response.content, "lxml")
        soup.head.append(soup.new_tag("script"))
        flow.response.content = soup.encode()
"""


@dataclass(frozen=True)
class Route:
    """A proxy to go through, and the authority to trust behind it."""

    proxy_url: str
    ca_file: Path


def privoxy(folder, web):
    """Privoxy with HTTPS inspection and one filter that inserts a script."""
    program = shutil.which("privoxy") or shutil.which("privoxy", path="/usr/sbin")
    if not program:
        raise SystemExit("This benchmark needs Privoxy (Debian: privoxy).")
    CertStore.create_store(folder, "privoxy", 2048)
    port = free_port()
    options = _PRIVOXY.format(folder=folder, port=port, upstream=web.port, trusted=web.ca_file)
    (folder / "config").write_text(options)
    (folder / "rules.action").write_text("{+https-inspection +filter{script}}\n/\n")
    (folder / "rules.filter").write_text("FILTER: script\ns|<head>|<head><script></script>|i\n")
    command = [program, "--no-daemon", folder / "config"]
    return _running(command, port, folder / "privoxy-ca-cert.pem")


def soup(folder, web):
    """mitmproxy with an addon that buffers each page, parses it and writes it out again."""
    CertStore.create_store(folder, "mitmproxy", 2048)
    (folder / "soup.py").write_text(_SOUP_ADDON)
    port = free_port()
    command = [
        Path(sys.executable).with_name("mitmdump"),
        *("--quiet", "-s", folder / "soup.py", "--mode", f"upstream:{web.url}@127.0.0.1:{port}"),
        *("--set", f"confdir={folder}", "--set", f"ssl_verify_upstream_trusted_ca={web.ca_file}"),
    ]
    return _running(command, port, folder / "mitmproxy-ca-cert.pem")


@contextmanager
def _running(command, port, ca_file):
    def is_listening():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(is_listening)
            yield Route(f"http://127.0.0.1:{port}", ca_file)
        finally:
            process.terminate()


def delayed(port, round_trip):
    """The address of a relay to this port, on which a round trip takes so many seconds."""
    listener = socket.create_server(("127.0.0.1", 0))

    async def carry(reader, writer):
        loop = asyncio.get_running_loop()
        with suppress(OSError):
            while data := await reader.read(1 << 20):
                loop.call_later(
                    round_trip / 2, lambda data=data: writer.is_closing() or writer.write(data)
                )
        loop.call_later(round_trip / 2, writer.close)

    async def relay(reader, writer):
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    async def serve():
        await (await asyncio.start_server(relay, sock=listener)).serve_forever()

    threading.Thread(target=asyncio.run, args=[serve()], daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}"
