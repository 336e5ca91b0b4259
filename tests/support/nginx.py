"""A real nginx on loopback, set up as docs/devices.md says."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.product import PATIENCE, eventually

MANUAL = Path(__file__).parents[2] / "docs" / "devices.md"
HOST = "agent.localhost"


def server_block(chain, port, target, headers=None):
    """The manual's block on a port of loopback. `headers` replace the ones that it sets."""
    block = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    block = block.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8644", f":{target}")
    block = re.sub(r"/etc/ssl/[^;]+", str(chain), block)
    if headers is None:
        return block
    lines = "".join(f'proxy_set_header {name} "{value}";' for name, value in headers.items())
    return re.sub(r"proxy_set_header .*", lines, block)


@contextmanager
def nginx(folder, blocks, port):
    """Runs until the block ends. `port` is one of those that it listens on."""
    if not (program := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        pytest.skip("needs nginx")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder};" for kind in kinds)
    (settings := folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}\n"
        f"http {{ access_log off; {scratch}\n{''.join(blocks)} }}"
    )
    process = subprocess.Popen([program, "-e", "stderr", "-p", folder, "-c", settings])

    def is_listening():
        assert process.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    try:
        eventually(is_listening)
        yield
    finally:
        process.terminate()
        process.wait(PATIENCE)
