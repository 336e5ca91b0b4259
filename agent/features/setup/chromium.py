"""A profile of our own for Chromium and the browsers built on it."""

import base64
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from agent.base.config import Settings
from agent.base.home import Home
from agent.features.setup import authority, pac

INCOGNITO_DISABLED = 1


def prepare(home: Home, profile: Path, settings: Settings) -> list[str]:
    """Set the profile up, and return the arguments that start a browser with it."""
    _set_preferences(
        home,
        profile / "Default" / "Preferences",
        # Real trust, as the CACertificates policy gives, but for this profile alone. Never use
        # --ignore-certificate-errors-spki-list: it accepts any chain with our CA appended.
        certificates={"ca_certificates": [base64.b64encode(authority.certificate(home)).decode()]},
        incognito={"mode_availability": INCOGNITO_DISABLED},
    )
    # A guest window is as private as an incognito one, and another profile would not trust us.
    _set_preferences(
        home,
        profile / "Local State",
        profile={"browser_guest_enabled": False, "add_person_enabled": False},
    )
    arguments = [
        f"--user-data-dir={profile}",
        f"--proxy-pac-url={pac.inline_url(pac.script(settings))}",
        f"--ip-address-space-overrides={as_public(settings.proxy.port)}",
        "--no-first-run",
        "--no-default-browser-check",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        arguments.append("--no-sandbox")  # Chromium does not start as root without it.
    return arguments


def as_public(proxy_port: int) -> str:
    """The rule that makes Chromium treat proxied pages as public, though the proxy is local."""
    return f"127.0.0.1:{proxy_port}=public"


def _set_preferences(home: Home, path: Path, **sections: dict[str, Any]) -> None:
    """Change these values and keep the user's others."""
    preferences: dict[str, Any] = {}
    with suppress(FileNotFoundError, ValueError):
        preferences = json.loads(path.read_bytes())
    for name, values in sections.items():
        preferences.setdefault(name, {}).update(values)
    path.parent.mkdir(parents=True, exist_ok=True)
    home.write(path, json.dumps(preferences))
