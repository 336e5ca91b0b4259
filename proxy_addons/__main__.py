"""`python -m proxy_addons`: the proxy alone. It prints `ready` once it answers."""

import importlib.util
import sys

from agent.stopping import Stop


def main() -> None:
    stop = Stop()
    # Imported here, so that a Ctrl-C meanwhile is heard and a second proxy is refused at once.
    from agent import processes
    from agent.errors import Failure
    from agent.home import Home

    try:
        home = Home.locate()
        with processes.proxy(home).running():
            _leave_out_stock_addons()
            from proxy_addons.server import serve

            serve(home, stop)
    except Failure as failure:
        raise SystemExit(str(failure)) from None


def _leave_out_stock_addons() -> None:
    """Their package would import them all, and Flask and an LDAP client with them: 14 MB."""
    if package := importlib.util.find_spec("mitmproxy.addons"):
        sys.modules[package.name] = importlib.util.module_from_spec(package)


if __name__ == "__main__":
    main()
