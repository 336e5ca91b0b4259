"""The paired devices. They are in a file of their own, so that no export holds a key."""

import hashlib
import json
import secrets
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from filelock import FileLock
from pydantic import BaseModel, TypeAdapter

from agent.base.errors import BadUsage, Failure
from agent.base.home import Home, LiveFile
from agent.features.devices.roles import Role

LINK_SECONDS = 600
MAX_NAME = 200


class Device(BaseModel, frozen=True):
    name: str
    role: Role
    digest: str  # Of its key, or of its link's code while it waits to be paired.
    added: float
    is_paired: bool = True

    @property
    def link_expires(self) -> float | None:
        return None if self.is_paired else self.added + LINK_SECONDS


_DEVICES = TypeAdapter(list[Device])


class Keys:
    def __init__(self, home: Home, clock: Callable[[], float] = time.time) -> None:
        self._home = home
        self._clock = clock
        self._file = LiveFile(
            home.path / "devices.json", lambda text: _DEVICES.validate_json(text or "[]")
        )

    def all(self) -> list[Device]:
        now = self._clock()
        # A link from the future was made before the clock was set back, and would live too long.
        return [d for d in self._file.content if d.is_paired or abs(now - d.added) < LINK_SECONDS]

    def holder(self, key: str) -> Device | None:
        return self._find(key, is_paired=True)

    def issue(self, name: str, role: Role) -> str:
        """A new key, in place of any that the device of this name had."""
        with self._changing() as devices:
            return self._put(devices, name, role, is_paired=True)[1]

    def invite(self, name: str, role: Role) -> tuple[Device, str]:
        """A device that waits to be paired, and the code for its link. An earlier link ends."""
        with self._changing() as devices:
            if (known := devices.get(_folded(name))) and known.is_paired:
                raise BadUsage(f"“{known.name}” is paired already. Remove it, or use another name.")
            return self._put(devices, name, role, is_paired=False)

    def pair(self, code: str, role: Role | None = None) -> tuple[Device, str] | None:
        """Use up a link's code, for a key of the link's own role or of the given one."""
        with self._changing() as devices:
            if invited := self.invited(code):
                return self._put(devices, invited.name, role or invited.role, is_paired=True)
        return None

    def invited(self, code: str) -> Device | None:
        return self._find(code, is_paired=False)

    def revoke(self, name: str) -> Device:
        with self._changing() as devices:
            if not (device := devices.pop(_folded(name), None)):
                known = ", ".join(each.name for each in devices.values()) or "none"
                raise Failure(f"No device is named {name!r:.80}. The devices are: {known}.")
        return device

    def _find(self, secret: str, is_paired: bool) -> Device | None:
        wanted = _digest(secret), is_paired
        return next((d for d in self.all() if (d.digest, d.is_paired) == wanted), None)

    def _put(
        self, devices: dict[str, Device], name: str, role: Role, is_paired: bool
    ) -> tuple[Device, str]:
        secret = secrets.token_urlsafe(32)
        device = devices[_folded(name)] = Device(
            name=_checked(name),
            role=role,
            digest=_digest(secret),
            added=self._clock(),
            is_paired=is_paired,
        )
        return device, secret

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Device]]:
        try:
            with FileLock(self._home.path / "devices.lock", mode=0o600):
                devices = {_folded(each.name): each for each in self.all()}
                yield devices
                listed = _DEVICES.dump_python(list(devices.values()), mode="json")
                self._home.write(self._file.path, json.dumps(listed, indent=2))
        except OSError as error:
            raise Failure(f"Cannot change {self._file.path}: {error.strerror}.") from error


def observing_key(home: Home, name: str) -> str:
    """A new key for the extension of that name, in place of any that it had."""
    return Keys(home).issue(name, Role.OBSERVE)


def _checked(name: str) -> str:
    name = " ".join(name.split())
    has_controls = any(unicodedata.category(each) in ("Cc", "Cs") for each in name)
    if has_controls or not 0 < len(name) <= MAX_NAME:
        raise BadUsage(f"A device’s name is 1 to {MAX_NAME} characters of text, such as “phone”.")
    return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def _digest(secret: str) -> str:
    """A secret is long and random, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
