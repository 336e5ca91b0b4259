"""Puts the extension's files together. Only the manifest differs between browsers."""

import hashlib
import io
import json
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from agent import page_scripts
from agent.base import config
from agent.base.errors import BadUsage, Failure
from agent.base.home import Home, replacing
from agent.features.devices.api import observing_key
from agent.features.extension import rules

type Browser = Literal["chromium", "firefox"]

FILES = Path(__file__).with_name("files")
PAGE_SCRIPTS = Path(page_scripts.__file__).parent
AGENT = PAGE_SCRIPTS.parent
FROM_THE_UI = {"popup/base.css": "web/static/base.css", "icon.png": "web/static/icon-192.png"}
PAIRING = "pairing.json"
XPI = "personal-searcher.xpi"

_BACKGROUND = "background/main.js"
_IN_SITES_WORLD = "page/hydration.js"
_OWN_KEYS: dict[Browser, dict[str, Any]] = {
    "chromium": {
        "minimum_chrome_version": "140",
        "background": {"service_worker": _BACKGROUND, "type": "module"},
    },
    "firefox": {
        "background": {"scripts": [_BACKGROUND], "type": "module"},
        "browser_specific_settings": {
            "gecko": {
                "id": "{6f1c0e5a-8f0b-4c47-9a5e-3d2b7c41e9a6}",
                "strict_min_version": "142.0",
                # Mozilla counts whatever leaves the browser, even for a program of the user's own.
                "data_collection_permissions": {
                    "required": [
                        "bookmarksInfo",
                        "browsingActivity",
                        "searchTerms",
                        "websiteActivity",
                        "websiteContent",
                    ]
                },
            }
        },
    },
}


def contents(browser: Browser) -> dict[str, bytes]:
    """The files of an extension that is not paired, by path."""
    files = {
        path.relative_to(FILES).as_posix(): path.read_bytes() for path in sorted(FILES.rglob("*.*"))
    }
    named = b"".join(files[path] for path in files if path.endswith((".json", ".html")))
    for path in sorted(PAGE_SCRIPTS.glob("*/*")):
        if (name := f"shared/{path.relative_to(PAGE_SCRIPTS).as_posix()}").encode() in named:
            files[name] = path.read_bytes()
    files |= {name: (AGENT / path).read_bytes() for name, path in FROM_THE_UI.items()}
    # Joined inside a function, so that the site's world gains no global names.
    shared = page_scripts.source("script/host.js", "script/hydration.js").encode()
    files[_IN_SITES_WORLD] = b'(() => {"use strict";\n%b\n%b})();\n' % (
        shared,
        files[_IN_SITES_WORLD],
    )
    manifest = json.loads(files["manifest.json"]) | _OWN_KEYS[browser]
    manifest["version"] = version("personal-searcher")
    if browser == "chromium":  # Firefox always gives each installation an address of its own.
        manifest["web_accessible_resources"][0]["use_dynamic_url"] = True
    return files | {"manifest.json": json.dumps(manifest, indent=2).encode()}


def archive(files: dict[str, bytes]) -> bytes:
    """A zip file with no dates in it, so that the same source gives the same bytes."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as zipped:
        for name, content in files.items():
            zipped.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def write_paired(home: Home, folder: Path, browser: Browser) -> str:
    """Write the extension with a new key, and return its name among the devices."""
    settings, files = config.load(home), contents(browser)
    # Writing a folder again replaces its key, and leaves those of other folders alone.
    name = f"{browser}-{hashlib.sha256(bytes(folder.resolve())).hexdigest()[:6]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / PAIRING).exists() and any(folder.glob("[!.]*")):
            raise BadUsage(f"{folder} holds other files. Name a new or an empty folder.")
        folder.chmod(0o700)
        pairing = {
            "address": f"http://127.0.0.1:{settings.ui.port}",
            "key": observing_key(home, name),
            "ui": home.ui_url(settings.ui.port, ""),
            "rules": rules.for_extension(settings.privacy),
        }
        files = {PAIRING: json.dumps(pairing).encode()} | files
        if browser == "firefox":
            files[XPI] = archive(files)
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            with replacing(folder / path) as draft:
                draft.write_bytes(content)
    except OSError as error:
        raise Failure(f"Cannot write the extension to {folder}: {error.strerror}.") from error
    return name
