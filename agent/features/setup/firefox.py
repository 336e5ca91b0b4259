"""A profile of our own for Firefox."""

import json
import sys
from pathlib import Path

from agent.base.config import Settings
from agent.base.home import Home
from agent.features.setup import pac
from agent.features.setup.trust import NssStore

PROXY_BY_PAC = 2
# Requests for this machine then go to the proxy too, which keeps public pages away from it.
PROXY_SEES_LOOPBACK = "network.proxy.allow_hijacking_localhost"


def prepare(home: Home, profile: Path, settings: Settings) -> list[str]:
    """Set the profile up, and return the arguments that start Firefox with it."""
    preferences = {
        "network.proxy.type": PROXY_BY_PAC,
        "network.proxy.autoconfig_url": pac.inline_url(pac.script(settings, for_firefox=True)),
        PROXY_SEES_LOOPBACK: True,
        "browser.shell.checkDefaultBrowser": False,
        "browser.aboutwelcome.enabled": False,
        "datareporting.policy.dataSubmissionEnabled": False,
    }
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items()]
    home.write(profile / "user.js", "".join(lines))
    # On other systems Firefox reads the system's store, and NSS's certutil is not available.
    if sys.platform == "linux":
        NssStore("Firefox", profile).trust(home)
    return ["--profile", str(profile)]


def was_open(profile: Path, at: float) -> bool:
    """Whether Firefox may have had this profile open at that time. After a crash, it may."""
    checkpoints = profile / "sessionCheckpoints.json"
    try:
        closed = b"profile-before-change" in checkpoints.read_bytes()
        return not closed or at <= checkpoints.stat().st_mtime
    except FileNotFoundError:
        return False
