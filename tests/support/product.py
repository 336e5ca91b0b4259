"""The installed command, with a scratch home whose every request goes to the played web."""

import atexit
import itertools
import json
import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import httpx
from huggingface_hub.constants import HF_HUB_CACHE

from agent.base import config
from agent.base.home import Home

COMMAND = str(Path(sys.executable).with_name("personal-searcher"))
PATIENCE = 90  # Seconds. Only a failing test, or a very busy machine, waits this long.


@cache
def _own_ports():
    """Test workers run side by side, so each claims a thousand by holding the first for UDP."""
    claim = socket.socket(type=socket.SOCK_DGRAM)
    atexit.register(claim.close)
    for first in range(12_000, 32_000, 1000):
        with suppress(OSError):
            claim.bind(("127.0.0.1", first))
            return itertools.cycle(range(first, first + 1000))
    raise AssertionError("Twenty test processes are running already")


def free_port():
    """Below the range that the system hands out, so that nothing takes it before we do."""
    ports = _own_ports()
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := next(ports))):
            return port


def eventually(check, seconds=PATIENCE):
    """The first true value of `check()`."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"Still {value!r} after {seconds} s"
        time.sleep(0.05)
    return value


def make_home(folder, web):
    home = Home(Path(folder))
    home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    config.change(
        home,
        {
            "proxy.port": free_port(),
            "ui.port": free_port(),
            "network.upstream_proxy": web.url,
            "network.ca_file": str(web.ca_file),
            "profile.languages": ["en"],
            "search.timeout": 60,  # A test of a deadline sets its own.
            "look_ahead.seconds": PATIENCE,
        },
    )
    return home


def empty_account(folder):
    """The variables that hide the developer's own browsers, whose histories would be consulted."""
    folder.mkdir(parents=True, exist_ok=True)
    places = dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(folder))
    return places | {"XDG_CONFIG_HOME": "", "HF_HUB_CACHE": HF_HUB_CACHE}


class Product:
    def __init__(self, home):
        self.home = home
        self.process = None
        self.log = home.path.with_name(f"{home.path.name}.log")
        self.environment = {
            **os.environ,
            **empty_account(home.path.with_name(f"{home.path.name}-user")),
            "PERSONAL_SEARCHER_HOME": str(home.path),
        }

    @property
    def settings(self):
        return config.load(self.home)

    @property
    def proxy_url(self):
        return f"http://127.0.0.1:{self.settings.proxy.port}"

    def configure(self, values):
        config.change(self.home, values)

    def run(self, *arguments, status=0, **options):
        """Run a command to its end, and check its exit status unless that is None."""
        done = subprocess.run(
            [COMMAND, *map(str, arguments)],
            env=self.environment,
            capture_output=True,
            text=True,
            **{"timeout": 600} | ({} if "input" in options else {"input": ""}) | options,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, done.returncode), f"{done.returncode}: {done.stderr}"
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def read(self, pages):
        """Import pages, each a dictionary as in a pages file."""
        file = self.home.path.with_name(f"{self.home.path.name}-pages.jsonl")
        file.write_text("".join(json.dumps(page) + "\n" for page in pages))
        return self.json("import", file)

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.home.database, timeout=PATIENCE)) as db:
            return db.execute(query, values).fetchall()

    def start(self, *arguments):
        """Start `run`, and wait for its Ready line. Its output is in `self.log`."""
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [COMMAND, "run", *arguments],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        eventually(lambda: "Ready" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def stop(self):
        if self.process:
            if self.process.poll() is None:
                self.process.terminate()
            else:
                self.run("stop", status=None)  # A killed service is restarted by its proxy.
            self.process.wait(PATIENCE)
            self.process = None

    def ui(self, path="/"):
        return self.home.ui_url(self.settings.ui.port, path)

    @property
    def sign_in_url(self):
        return self.home.sign_in_url(self.settings.ui.port)

    def api(self):
        """An HTTP client for the service, holding the token."""
        return httpx.Client(
            base_url=f"http://127.0.0.1:{self.settings.ui.port}",
            headers={"Authorization": f"Bearer {self.home.token}"},
            timeout=PATIENCE,
            trust_env=False,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
