"""Limits wrong attempts, for each client and for all of them together."""

import math
from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import Response

from agent.base.rate_limiter import RateLimiter
from agent.core.rendering import refusal


class WrongAttempts:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._each = RateLimiter(burst=10, interval=30)
        # A client can forge its address if the reverse proxy passes the header on unchanged.
        self._all = RateLimiter(burst=50, interval=3)

    def note(self, request: Request) -> None:
        for limiter, key in self._limits(request):
            limiter.allow(self._clock(), key=key)

    def refusal(self, request: Request) -> Response | None:
        """The answer for a client that has to wait, if this one does."""
        waits = (limiter.wait(self._clock(), key) for limiter, key in self._limits(request))
        if not (seconds := math.ceil(max(waits))):
            return None
        response = refusal(request, f"Too many wrong attempts. Try again in {seconds} s.", 429)
        response.headers["Retry-After"] = str(seconds)
        return response

    def _limits(self, request: Request) -> list[tuple[RateLimiter, str]]:
        """The two ports count apart, so that nobody outside can hold up this machine."""
        port = "devices" if request.state.public_address else "ui"
        # The nearest reverse proxy appends the address that it saw.
        client = ",".join(request.headers.getlist("x-forwarded-for")).rpartition(",")[2]
        return [(self._each, f"{port} {client.strip():.64}"), (self._all, port)]
