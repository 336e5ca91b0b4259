"""Lets only the user in: every request is checked for its Host, its Origin and the token."""

import hmac
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.base.home import Home
from agent.core.rendering import POLICY, refusal
from agent.features.devices.keys import Keys
from agent.features.devices.roles import OBSERVING_CALLS

COOKIE = "token"
COOKIE_SECONDS = 400 * 86_400  # The longest that browsers allow.

# Browsers and feed readers fetch these without a cookie. The feed checks a key of its own.
OPEN_PATHS = ("/static/", "/proxy.pac", "/opensearch.xml", "/newspaper.atom")

EXTENSION_SCHEMES = ("chrome-extension://", "moz-extension://")

HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "X-Frame-Options": "DENY",
}


class Guard:
    def __init__(self, app: ASGIApp, home: Home) -> None:
        self._app = app
        self._home = home
        self._keys = Keys(home)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
                # Pages that show the profile stay out of the browser's cache on disk.
                is_static = scope["path"].startswith("/static/")
                headers.setdefault("Cache-Control", "no-cache" if is_static else "no-store")
                if origin := _extension_origin(Request(scope)):
                    headers["Access-Control-Allow-Origin"] = origin
            await send(message)

        return await (self._intercept(Request(scope)) or self._app)(scope, receive, send_guarded)

    def _intercept(self, request: Request) -> Response | None:
        authority = request.headers.get("host", "").lower()
        host = authority.partition(":")[0]
        if host not in (self._home.ui_host, "127.0.0.1", "localhost"):
            return PlainTextResponse("This is not a name of the agent.", 403)
        origin = request.headers.get("origin")
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        bearer = credentials.strip() if scheme.lower() == "bearer" else ""
        if _extension_origin(request):
            if request.method == "OPTIONS":
                allowed = request.headers.get("access-control-request-headers", "")
                return Response(None, 204, {"Access-Control-Allow-Headers": allowed})
            if self._keys.holder(bearer):
                return None
            return refusal(request, "This extension is not paired.", 401)
        if origin not in (None, f"http://{authority}"):
            return PlainTextResponse("Other sites cannot ask the agent for anything.", 403)
        if request.scope["path"].startswith(OPEN_PATHS):
            return None
        if self._is_token(bearer):
            return None
        if request.scope["path"] in OBSERVING_CALLS and self._keys.holder(bearer):
            return None
        if self._is_token(request.query_params.get("token", "")):
            return self._sign_in(request, host)
        if host == self._home.ui_host and self._is_token(request.cookies.get(COOKIE, "")):
            if request.method in ("GET", "HEAD") or origin:
                return None
            return PlainTextResponse("A change must come from the agent's own pages.", 403)
        return refusal(
            request,
            "Open the link that `personal-searcher run` prints. It lets this browser in for good.",
            401,
        )

    def _sign_in(self, request: Request, host: str) -> Response:
        """Trade the token in the address for a cookie, which only our own name may hold."""
        if host != self._home.ui_host:
            return RedirectResponse(self._home.sign_in_url(request.scope["server"][1]), 303)
        query = urlencode([pair for pair in request.query_params.items() if pair[0] != "token"])
        path = "/" + request.scope["path"].lstrip("/\\")
        response = RedirectResponse(f"{path}?{query}" if query else path, 303)
        response.set_cookie(COOKIE, self._home.token, COOKIE_SECONDS, httponly=True)
        return response

    def _is_token(self, text: str) -> bool:
        return hmac.compare_digest(text.encode(errors="replace"), self._home.token.encode())


def _extension_origin(request: Request) -> str | None:
    """The origin of an extension that makes one of the calls that are open to extensions."""
    origin = request.headers.get("origin", "")
    is_open = origin.startswith(EXTENSION_SCHEMES) and request.scope["path"] in OBSERVING_CALLS
    return origin if is_open else None
