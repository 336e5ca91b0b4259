"""`python -m proxy_addons`: the proxy alone. It prints `ready` once it answers."""

import asyncio
import importlib.util
import signal
import sys
from contextlib import suppress

from agent import processes
from agent.errors import Failure
from agent.home import Home


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        home = Home.locate()
        with suppress(KeyboardInterrupt), processes.proxy(home).running():
            _leave_out_stock_addons()
            # Imported here, so that a second proxy is refused at once.
            from proxy_addons.server import serve

            asyncio.run(serve(home))
    except Failure as failure:
        raise SystemExit(str(failure)) from None


def _leave_out_stock_addons() -> None:
    """Their package would import them all, and Flask and an LDAP client with them: 14 MB."""
    if package := importlib.util.find_spec("mitmproxy.addons"):
        sys.modules[package.name] = importlib.util.module_from_spec(package)


if __name__ == "__main__":
    main()
