"""Drives the system's Firefox through its own protocol, since Playwright needs a patched build."""

import json
import socket

from playwright.sync_api import Error

from tests.support.product import PATIENCE


class Marionette:
    def __init__(self, port):
        self._socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self._stream = self._socket.makefile("rb")
        self._receive()
        self.send("NewSession")
        self._first_window = self.send("GetWindowHandle")

    def send(self, command, **parameters):
        name = command if ":" in command else f"WebDriver:{command}"
        message = json.dumps([0, 1, name, parameters]).encode()
        self._socket.sendall(b"%d:%s" % (len(message), message))
        _, _, error, result = self._receive()
        if error:
            raise Error(f"{error['error']}: {error['message']}")
        return result.get("value", result) if isinstance(result, dict) else result

    def goto(self, url):
        self.send("Navigate", url=url)

    def evaluate(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}", args=[])

    def open_window(self, private=False):
        # From the first, because a window that is opened from a private one is private too.
        self.send("SwitchToWindow", handle=self._first_window)
        handle = self.send("NewWindow", type="window", private=private, focus=True)["handle"]
        self.send("SwitchToWindow", handle=handle)
        return handle

    def press(self, key):
        actions = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def close(self):
        self._stream.close()
        self._socket.close()

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)) != b":":
            assert byte, "Firefox has gone"
            length += byte
        return json.loads(self._stream.read(int(length)))
