"""`python -m proxy_addons`: the proxy alone. It prints `ready` once it answers."""

import asyncio
import signal
from contextlib import suppress

from agent import processes
from agent.errors import Failure
from agent.home import Home


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        home = Home.locate()
        with suppress(KeyboardInterrupt), processes.proxy(home).running():
            # Imported here, so that a second proxy is refused at once.
            from proxy_addons.server import serve

            asyncio.run(serve(home))
    except Failure as failure:
        raise SystemExit(str(failure)) from None


if __name__ == "__main__":
    main()
