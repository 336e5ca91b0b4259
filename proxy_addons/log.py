"""The proxy's log, which never names a site."""

import logging
import sys
from contextlib import suppress

from agent.base import faults
from agent.base.errors import Failure


class RedactingHandler(logging.Handler):
    """Prints our messages, but only the location of mitmproxy's errors, whose text names sites.

    Each line is printed once, since its cause may recur with every request.
    """

    def __init__(self) -> None:
        super().__init__()
        self._printed: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (line := _line(record)) and line not in self._printed:
            self._printed.add(line)
            with suppress(OSError):  # The terminal may be gone.
                print(line, file=sys.stderr)


def _line(record: logging.LogRecord) -> str:
    if record.name.startswith(("proxy_addons", "agent")):
        return record.getMessage()
    error = record.exc_info and record.exc_info[1]
    if isinstance(error, Failure):
        return str(error)
    return faults.describe(error) if isinstance(error, Exception) else ""
