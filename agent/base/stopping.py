"""How the service and the proxy handle Ctrl-C and SIGTERM."""

import signal
from collections.abc import Callable


class Stop:
    """Notes that the process was asked to end.

    KeyboardInterrupt would not do: raised at a random point of starting, it is swallowed by an
    import, turned into another error by a library, or leaves a warning behind.
    """

    def __init__(self) -> None:
        self.is_asked = False
        self._wake: Callable[[], object] | None = None
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._note)

    async def asked(self) -> None:
        import asyncio  # Importing it earlier would delay the signal handlers by 30 ms.

        loop, event = asyncio.get_running_loop(), asyncio.Event()
        self._wake = lambda: loop.call_soon_threadsafe(event.set)
        try:
            if not self.is_asked:
                await event.wait()
        finally:
            self._wake = None

    def _note(self, *_: object) -> None:
        self.is_asked = True
        if self._wake:
            self._wake()
