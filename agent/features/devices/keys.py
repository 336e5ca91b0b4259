"""The paired devices. They are in a file of their own, so that no export holds a key."""

import hashlib
import json
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from filelock import FileLock

from agent.base.home import Home, LiveFile
from agent.features.devices.roles import Role


@dataclass(frozen=True)
class Device:
    name: str
    role: Role
    digest: str
    added: float


class Keys:
    def __init__(self, home: Home, clock: Callable[[], float] = time.time) -> None:
        self._home = home
        self._clock = clock
        self._file = LiveFile(home.path / "devices.json", _parse)

    def issue(self, name: str, role: Role) -> str:
        key = secrets.token_urlsafe(32)
        with self._changing() as devices:
            devices[name] = Device(name, role, _digest(key), self._clock())
        return key

    def holder(self, key: str) -> Device | None:
        digest = _digest(key)
        return next((each for each in self._file.content if each.digest == digest), None)

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Device]]:
        with FileLock(self._home.path / "devices.lock", mode=0o600):
            devices = {each.name: each for each in self._file.content}
            yield devices
            self._home.write(self._file.path, json.dumps(list(map(asdict, devices.values()))))


def observing_key(home: Home, name: str) -> str:
    """A new key for the extension of that name, in place of any that it had."""
    return Keys(home).issue(name, Role.OBSERVE)


def _digest(secret: str) -> str:
    """A secret is long and random, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _parse(text: str) -> list[Device]:
    return [Device(**each | {"role": Role(each["role"])}) for each in json.loads(text or "[]")]
