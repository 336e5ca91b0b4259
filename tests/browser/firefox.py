"""The system's Firefox, with as much of Playwright's interface as the shared cases use."""

import json
import os
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Error

from tests.browser.marionette import Marionette
from tests.support.account import certutil, needs
from tests.support.product import PATIENCE, eventually

PREFERENCES = {
    # Whatever would go round the proxy can look up no host.
    "network.dns.disabled": True,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.proxy.type": 1,
    "marionette.port": 0,
    "termsofuse.bypassNotification": True,
    "xpinstall.signatures.required": False,
}
# As in Playwright, a script is an expression, or a function of one argument, and may be async.
EVALUATE = """const [argument, done] = arguments;
Promise.resolve().then(() => (%s)).then(it => typeof it === "function" ? it(argument) : it)
  .then(value => done([value]), error => done([null, String(error)]))"""


@contextmanager
def firefox(proxy_url, authorities):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        (profile := Path(home, "profile")).mkdir()
        certutil(profile, "-N", "--empty-password")
        for number, file in enumerate(authorities):
            certutil(profile, "-A", "-t", "C,,", "-n", f"authority {number}", "-i", file)
        preferences = dict(PREFERENCES)
        for kind in ("http", "ssl"):
            preferences[f"network.proxy.{kind}"] = "127.0.0.1"
            preferences[f"network.proxy.{kind}_port"] = urlsplit(proxy_url).port
        lines = (f'user_pref("{name}", {json.dumps(it)});\n' for name, it in preferences.items())
        (profile / "user.js").write_text("".join(lines))
        # System access is Marionette's switch for driving an extension's own pages.
        flags = ["--headless", "--marionette", "--remote-allow-system-access", "--profile", profile]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        environment = os.environ | {"HOME": home}
        process = subprocess.Popen([needs("firefox-esr"), *flags], env=environment, **quiet)
        try:
            announced = profile / "MarionetteActivePort"
            port = eventually(lambda: announced.exists() and announced.read_text())
            with closing(Marionette(int(port))) as marionette:
                yield Browser(marionette)
        finally:
            process.terminate()
            process.wait(PATIENCE)


class Browser:
    def __init__(self, marionette):
        self.marionette = marionette
        self.pages = [Tab(self, marionette.send("GetWindowHandle"))]

    def new_page(self, private=False):
        """Each is a window, since only the tab in front of a window is read."""
        self.pages.append(Tab(self, self.marionette.open_window(private)))
        return self.pages[-1]

    def install(self, archive):
        """Returns the address of the extension's own pages."""
        name = self.marionette.send("Addon:Install", path=str(archive))
        self.marionette.send("Marionette:SetContext", value="chrome")
        address = self.marionette.evaluate(f"WebExtensionPolicy.getByID({name!r}).getURL('')")
        self.marionette.send("Marionette:SetContext", value="content")
        return address


class Tab:
    def __init__(self, browser, handle):
        self._browser, self._handle = browser, handle
        self._send = browser.marionette.send
        self.mouse = self

    def _enter(self):
        self._send("SwitchToWindow", handle=self._handle, focus=False)

    @property
    def url(self):
        self._enter()
        return self._send("GetCurrentURL")

    def goto(self, url, **_):
        self._enter()
        self._send("Navigate", url=url)

    def evaluate(self, script, argument=None):
        self._enter()
        return self._run(script, argument)

    def evaluate_in_frame(self, role, script, argument=None):
        self._enter()
        self._send("SwitchToFrame", element=self._iframe(role))
        return self._run(script, argument)

    def evaluate_on_frame(self, role, script):
        self._enter()
        return self._run(script, {"element-6066-11e4-a52e-4f735466cecf": self._iframe(role)})

    def click_in_frame(self, role, selector):
        self._enter()
        self._send("SwitchToFrame", element=self._iframe(role))
        (element,) = self._send("FindElement", using="css selector", value=selector).values()
        self._send("ElementClick", id=element)

    def _iframe(self, role):
        css = {"using": "css selector"}
        (host,) = self._send("FindElement", **css, value=f"[data-role={role}]").values()
        (root,) = self._send("GetShadowRoot", id=host).values()
        found = self._send("FindElementFromShadowRoot", **css, shadowRoot=root, value="iframe")
        return next(iter(found.values()))

    def _run(self, script, argument):
        outcome = self._send("ExecuteAsyncScript", script=EVALUATE % script, args=[argument])
        value, *error = outcome or (None, "The document was unloaded")
        if error:
            raise Error(*error)
        return value

    def click(self, x, y):
        move = {"type": "pointerMove", "x": round(x), "y": round(y)}
        self._act(
            "pointer", [move, *({"type": f"pointer{w}", "button": 0} for w in ("Down", "Up"))]
        )

    def _act(self, kind, actions):
        self._send("SwitchToWindow", handle=self._handle)
        self._send("PerformActions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def wait_for_timeout(self, milliseconds):
        time.sleep(milliseconds / 1000)

    def close(self):
        self._enter()
        self._send("CloseWindow")
        self._browser.pages.remove(self)
