"""Finds an installed browser and starts it with a profile of our own."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path

from platformdirs import user_downloads_path

from agent.base.config import Settings
from agent.base.errors import BadUsage, Failure
from agent.base.home import Home
from agent.features.setup import chromium, firefox

# A browser that is still there after this long has opened its window.
FAILS_WITHIN_SECONDS = 5


@dataclass(frozen=True)
class Browser:
    name: str
    commands: tuple[str, ...]
    mac_application: str
    windows_program: str
    prepare: Callable[[Home, Path, Settings], list[str]] = chromium.prepare

    def profile(self, home: Home) -> Path:
        return home.path / "browser" / self.name

    @property
    def program(self) -> str | None:
        bundle = f"Applications/{self.mac_application}.app/Contents/MacOS/{self.mac_application}"
        windows = map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"))
        places = [
            *self.commands,
            *(f"{root}/{bundle}" for root in ("", Path.home())),
            *(f"{root}/{self.windows_program}" for root in windows if root),
        ]
        return next(filter(None, map(shutil.which, places)), None)


FIREFOX = Browser(
    "firefox", ("firefox", "firefox-esr"), "Firefox", "Mozilla Firefox/firefox.exe", firefox.prepare
)
BROWSERS = (
    Browser(
        "chromium", ("chromium", "chromium-browser"), "Chromium", "Chromium/Application/chrome.exe"
    ),
    Browser(
        "chrome",
        ("google-chrome", "google-chrome-stable"),
        "Google Chrome",
        "Google/Chrome/Application/chrome.exe",
    ),
    Browser(
        "edge",
        ("microsoft-edge", "microsoft-edge-stable"),
        "Microsoft Edge",
        "Microsoft/Edge/Application/msedge.exe",
    ),
    Browser(
        "brave",
        ("brave-browser", "brave"),
        "Brave Browser",
        "BraveSoftware/Brave-Browser/Application/brave.exe",
    ),
    FIREFOX,
)


def choose(home: Home, name: str | None) -> Browser:
    """The browser of that name; with none, an installed one, by preference one used before."""
    if not (wanted := [browser for browser in BROWSERS if name in (None, browser.name)]):
        raise BadUsage(f"--browser takes one of {', '.join(each.name for each in BROWSERS)}.")
    if not (found := [browser for browser in wanted if browser.program]):
        names = ", ".join(browser.name for browser in wanted)
        raise Failure(f"No browser to open was found (looked for {names}); install one.")
    return max(found, key=lambda browser: browser.profile(home).exists())


def start(home: Home, browser: Browser, settings: Settings) -> None:
    """Open the agent's front page, signed in."""
    profile = browser.profile(home)
    profile.mkdir(parents=True, exist_ok=True)
    # Redirect from a private file: the address holds the token, and command lines are public.
    url, redirect = home.sign_in_url(settings.ui.port), home.path / "open.html"
    home.write(redirect, f'<!doctype html><meta http-equiv="refresh" content="0; {escape(url)}">')
    process = subprocess.Popen(
        [str(browser.program), *browser.prepare(home, profile, settings), redirect.as_uri()],
        env=_environment(home),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        # Ctrl-C stops the agent, and must not close the user's tabs.
        start_new_session=True,
    )
    with suppress(subprocess.TimeoutExpired):
        if status := process.wait(FAILS_WITHIN_SECONDS):
            raise Failure(
                f"{browser.program} ended at once with status {status}; it needs a screen, "
                f"and permission to write in {profile}."
            )


def _environment(home: Home) -> dict[str, str]:
    """On Linux, give the browser its own HOME, where it writes caches and certificate stores."""
    if sys.platform != "linux":
        return dict(os.environ)
    private = home.path / "browser-home"
    private.mkdir(exist_ok=True)
    if not (downloads := private / "Downloads").is_symlink() and not downloads.exists():
        downloads.symlink_to(user_downloads_path())
    kept = {
        name: value
        for name, value in os.environ.items()
        if not (name.startswith("XDG_") and name.endswith("_HOME"))
    }
    return {"XAUTHORITY": str(Path.home() / ".Xauthority"), **kept, "HOME": str(private)}
