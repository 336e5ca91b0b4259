"""The hosts that the proxy does not decrypt, shared by the proxy, the UI and the command line."""

import hmac
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from enum import StrEnum

from filelock import FileLock

from agent.base.addresses import within
from agent.base.config import require_site
from agent.base.errors import Failure
from agent.base.home import Home, LiveFile

AUTO_TUNNEL_SECONDS = 24 * 3600
# Past these limits the oldest entries go. A page can make up any number of hosts.
MAX_AUTO_TUNNELS = 500
MOST_DOCUMENT_HOSTS = 20_000


class Reason(StrEnum):
    CHOSEN = "chosen"
    REFUSED = "refused"
    FAILED = "failed"
    CHALLENGED = "challenged"


_EXPLANATIONS = {
    Reason.CHOSEN: "Your choice",
    Reason.REFUSED: "A program refused our certificate for it",
    Reason.FAILED: "The proxy could not verify it or talk to it",
    Reason.CHALLENGED: "It answered with a check for robots",
}


@dataclass(frozen=True)
class Tunnel:
    host: str
    reason: Reason
    until: float | None
    """None for the user's own choice, which lasts and also covers subdomains."""

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self.reason]

    def covers(self, host: str) -> bool:
        return host == self.host if self.until else within(host, self.host)


class Tunnels:
    def __init__(self, home: Home, clock: Callable[[], float] = time.time) -> None:
        self._home = home
        self._clock = clock
        self._tunnels = LiveFile(home.path / "tunnels.json", _parse)
        self._document_hosts = LiveFile(
            home.path / "document-hosts", lambda text: dict.fromkeys(text.split())
        )
        self._distrust = home.path / "distrusted"

    def all(self) -> list[Tunnel]:
        if any(map(self._has_expired, self._tunnels.content)):
            with self._changing():
                pass  # An expired host must not linger on disk.
        return self._tunnels.content

    def covers(self, host: str) -> bool:
        return any(tunnel.covers(host) for tunnel in self.all())

    def add(self, host: str, reason: Reason) -> None:
        """Tunnel a host for a while."""
        with self._changing() as tunnels:
            tunnels.setdefault(host, Tunnel(host, reason, self._clock() + AUTO_TUNNEL_SECONDS))
            for tunnel in [each for each in tunnels.values() if each.until][:-MAX_AUTO_TUNNELS]:
                del tunnels[tunnel.host]

    def choose(self, typed: str) -> str:
        """Tunnel the site that the user names for good. Returns a message for the user."""
        site = require_site(typed)
        with self._changing() as tunnels:
            _drop(tunnels, site)
            tunnels[site] = Tunnel(site, Reason.CHOSEN, None)
        return f"{site} is now tunnelled for good."

    def release(self, typed: str) -> str:
        """End the tunnels of the site that the user names. Returns a message for the user."""
        site = require_site(typed)
        with self._changing() as tunnels:
            ended = _drop(tunnels, site)
        if wider := next((t for t in tunnels.values() if t.covers(site)), None):
            raise Failure(f"{site} is tunnelled as part of {wider.host}; remove that instead.")
        self.note_documents(site)  # This also ends a tunnel that the proxy made for speed.
        if not ended:
            return f"{site} was not on the list."
        return f"{site} is no longer tunnelled, from the browser’s next connection on."

    def serves_documents(self, host: str) -> bool:
        return self._digests(host) in self._document_hosts.content

    def note_documents(self, host: str) -> None:
        """Remember that a host serves documents, in a form that cannot be read back."""
        if not self.serves_documents(host):
            with self._lock():
                known = [*self._document_hosts.content, self._digests(host)]
                self._home.write(self._document_hosts.path, "\n".join(known[-MOST_DOCUMENT_HOSTS:]))

    def forget(self, site: str | None = None) -> None:
        """Erase what was noticed about a site, or about all. The user's own choices stay."""
        with self._changing() as tunnels:
            for host, tunnel in list(tunnels.items()):
                if tunnel.until and (site is None or within(host, site)):
                    del tunnels[host]
            ending = "" if site is None else self._digests(site)
            kept = (line for line in self._document_hosts.content if not line.endswith(ending))
            self._home.write(self._document_hosts.path, "\n".join(kept))

    @property
    def distrusted(self) -> bool:
        """Whether our certificate is being refused, with no browser known to accept it."""
        return self._distrust.exists()

    @distrusted.setter
    def distrusted(self, value: bool) -> None:
        if value:
            self._home.write(self._distrust, "")
        else:
            self._distrust.unlink(missing_ok=True)

    def _digests(self, host: str) -> str:
        """A short keyed digest of the host and of each domain above it, for `forget` to match."""
        labels = host.split(".")
        domains = (".".join(labels[start:]) for start in range(max(1, len(labels) - 1)))
        key = self._home.token.encode()
        return ".".join(hmac.digest(key, each.encode(), "sha256")[:3].hex() for each in domains)

    def _has_expired(self, tunnel: Tunnel) -> bool:
        return tunnel.until is not None and tunnel.until <= self._clock()

    def _lock(self) -> FileLock:
        return FileLock(self._home.path / "tunnels.lock", mode=0o600)

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Tunnel]]:
        with self._lock():
            tunnels = {t.host: t for t in self._tunnels.content if not self._has_expired(t)}
            yield tunnels
            self._home.write(self._tunnels.path, json.dumps(list(map(asdict, tunnels.values()))))


def _drop(tunnels: dict[str, Tunnel], site: str) -> list[Tunnel]:
    """Remove the site's own tunnel and the automatic ones beneath it. Other choices stay."""
    beneath = [t.host for t in tunnels.values() if t.until and within(t.host, site)]
    return [tunnels.pop(host) for host in {site, *beneath} & tunnels.keys()]


def _parse(text: str) -> list[Tunnel]:
    return [
        Tunnel(
            str(entry["host"]), Reason(entry["reason"]), entry["until"] and float(entry["until"])
        )
        for entry in json.loads(text or "[]")
    ]
