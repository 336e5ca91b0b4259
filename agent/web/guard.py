"""Lets only the user in: every request is checked for its Host, its Origin and a secret.

The port that a request arrives at says where it is from, since a reverse proxy can set any header.
`ui.port` is for this machine, and takes the token or a device's key. `devices.port` is for the
reverse proxy, and takes only keys.
"""

import hmac
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.base.errors import Failure
from agent.core.agent import Agent
from agent.core.rendering import POLICY, refusal
from agent.features.devices import pairing
from agent.features.devices.attempts import WrongAttempts
from agent.features.devices.registry import Registry
from agent.features.devices.roles import OBSERVING_CALLS, Role, is_safe

COOKIE = "token"

# Browsers and feed readers fetch these without a cookie. The feed checks a key of its own, which
# cannot be revoked for one device, so it stays on this machine.
OPEN_PATHS = ("/static/", "/opensearch.xml")
OPEN_PATHS_HERE = (*OPEN_PATHS, "/proxy.pac", "/newspaper.atom")

FORWARDING_HEADERS = (
    "forwarded",
    "x-forwarded-for",
    "x-forwarded-host",
    "x-forwarded-proto",
    "x-real-ip",
)

HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    # nginx would hold back a search's drafts, and write a long answer to its disk.
    "X-Accel-Buffering": "no",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "X-Frame-Options": "DENY",
    "X-Robots-Tag": "noindex",
}


class Guard:
    """Leaves two facts in `request.state`, each None for the token's holder on this machine:
    the `public_address` that the request came through, and the `device` whose key it has.
    A third, `has_token`, is true for that holder alone, on open paths too."""

    def __init__(self, app: ASGIApp, agent: Agent, registry: Registry) -> None:
        self._app = app
        self._agent = agent
        self._home = agent.home
        self._registry = registry
        self._wrong_keys = WrongAttempts(lambda: agent.now())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
                # Pages that show the profile stay out of the browser's cache on disk.
                is_static = scope["path"].startswith("/static/")
                headers.setdefault("Cache-Control", "no-cache" if is_static else "no-store")
                if _is_extensions_call(request):
                    headers["Access-Control-Allow-Origin"] = request.headers["origin"]
            await send(message)

        request.state.public_address = request.state.device = None
        request.state.has_token = False
        is_public = scope["server"][1] == self._registry.port
        response = self._check_public(scope) if is_public else self._check_local(request)
        return await (response or self._app)(scope, receive, send_guarded)

    def _check_public(self, scope: Scope) -> Response | None:
        if not (address := self._agent.settings.devices.address):
            return PlainTextResponse("The agent is closed to other machines.", 403)
        # From here on, links and redirects are made with the configured address.
        scope["scheme"], _, MutableHeaders(scope=scope)["host"] = address.partition("://")
        request = Request(scope)
        request.state.public_address = address
        if response := _check_origin(request, address):
            return response
        if scope["path"].startswith(OPEN_PATHS) or scope["path"] == pairing.PATH:
            return None
        return self._check_key(request, has_cookies=True)

    def _check_local(self, request: Request) -> Response | None:
        authority, path = request.headers.get("host", "").lower(), request.scope["path"]
        host = authority.partition(":")[0]
        if self._is_forwarded(request):
            return PlainTextResponse("Point a reverse proxy at devices.port, not at ui.port.", 403)
        if host not in (self._home.ui_host, "127.0.0.1", "localhost"):
            return PlainTextResponse("This is not a name of the agent.", 403)
        if response := _check_origin(request, f"http://{authority}"):
            return response
        has_cookies = host == self._home.ui_host
        has_cookie = has_cookies and self._is_token(request.cookies.get(COOKIE, ""))
        request.state.has_token = has_cookie or self._is_token(_bearer(request))
        if path.startswith(OPEN_PATHS_HERE) or path == pairing.PATH:
            return None
        if not pairing.is_from_extension(request):
            if self._is_token(_bearer(request)):
                return None
            key = request.query_params.get("key", "")
            if path == "/api/suggest" and self._home.is_suggestion_key(key):
                return None
            if self._is_token(request.query_params.get("token", "")):
                return self._sign_in(request, host)
            if has_cookie:
                return _check_change_by_cookie(request)
        return self._check_key(request, has_cookies)

    def _is_forwarded(self, request: Request) -> bool:
        """Notice a reverse proxy at the wrong port. A bare nginx adds no header, but speaks 1.0."""
        is_bare = request.scope["http_version"] == "1.0" and self._agent.settings.devices.address
        return bool(is_bare) or any(name in request.headers for name in FORWARDING_HEADERS)

    def _check_key(self, request: Request, has_cookies: bool) -> Response | None:
        cookie = request.cookies.get(pairing.cookie_name(request), "") if has_cookies else ""
        if not (key := _bearer(request) or cookie):
            return _not_signed_in(request)
        try:
            device = request.state.device = self._registry.admit(key)
        except Failure:
            return pairing.keys_unusable(request)
        if not device:
            # A right key is never held up, or any stranger could lock the user out.
            if too_many := self._wrong_keys.refusal(request):
                return too_many
            self._wrong_keys.note(request)
            return _not_signed_in(request)
        if not device.role.allows(request.scope["path"], request.method):
            message = f"“{device.name}” can only {device.role.purpose}."
            if device.role is not Role.OBSERVE:
                message += " Do this on the agent’s own machine."
            return refusal(request, message, 403)
        return None if _bearer(request) else _check_change_by_cookie(request)

    def _sign_in(self, request: Request, host: str) -> Response:
        """Trade the token in the address for a cookie, which only our own name may hold."""
        if host != self._home.ui_host:
            return RedirectResponse(self._home.sign_in_url(request.scope["server"][1]), 303)
        query = urlencode([pair for pair in request.query_params.items() if pair[0] != "token"])
        path = "/" + request.scope["path"].lstrip("/\\")
        response = RedirectResponse(f"{path}?{query}" if query else path, 303)
        response.set_cookie(COOKIE, self._home.token, pairing.COOKIE_SECONDS, httponly=True)
        return response

    def _is_token(self, text: str) -> bool:
        return hmac.compare_digest(text.encode(errors="replace"), self._home.token.encode())


def _check_origin(request: Request, own_origin: str) -> Response | None:
    """Refuse other sites, and answer an extension's preflight."""
    if _is_extensions_call(request):
        allowed = {
            "Access-Control-Allow-Headers": request.headers.get(
                "access-control-request-headers", ""
            ),
            "Access-Control-Max-Age": "7200",
        }
        return Response(None, 204, allowed) if request.method == "OPTIONS" else None
    if request.headers.get("origin") not in (None, own_origin):
        return PlainTextResponse("Other sites cannot ask the agent for anything.", 403)
    return None


def _check_change_by_cookie(request: Request) -> Response | None:
    if is_safe(request.method) or "origin" in request.headers:
        return None
    return PlainTextResponse("A change must come from the agent's own pages.", 403)


def _is_extensions_call(request: Request) -> bool:
    path = request.scope["path"]
    return pairing.is_from_extension(request) and (path in OBSERVING_CALLS or path == pairing.PATH)


def _bearer(request: Request) -> str:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    return credentials.strip() if scheme.lower() == "bearer" else ""


def _not_signed_in(request: Request) -> Response:
    if pairing.is_from_extension(request):
        message = "This extension is not paired, or its key was removed."
    elif request.state.public_address:
        message = "Pair it with a link from `personal-searcher devices add NAME`."
    else:
        message = (
            "Open the link that `personal-searcher run` prints. It lets this browser in for good."
        )
    return refusal(request, message, 401)
