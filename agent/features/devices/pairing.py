"""Exchanges a pairing link for a key. Anyone can reach these routes, so they show no profile.

Only a POST uses a link up, which no preview or prefetch sends.
"""

import asyncio
from functools import partial

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from agent.base.errors import BadUsage, Failure
from agent.core.rendering import refusal, templates
from agent.features.devices.attempts import WrongAttempts
from agent.features.devices.keys import LINK_SECONDS, Keys
from agent.features.devices.roles import Role

PATH = "/pair"
MAX_BYTES = 4096
COOKIE_SECONDS = 400 * 86_400  # The longest that browsers allow.
EXTENSION_SCHEMES = ("chrome-extension://", "moz-extension://")

WRONG_LINK = (
    f"This link is used up, mistyped, or older than {LINK_SECONDS // 60} minutes. "
    "Make a new one on the Devices page."
)


class _Claim(BaseModel):
    link: str


def cookie_name(request: Request) -> str:
    """The prefix keeps other hosts of the same domain from setting the cookie."""
    return "__Host-device" if request.state.public_address else "device"


def is_from_extension(request: Request) -> bool:
    return request.headers.get("origin", "").startswith(EXTENSION_SCHEMES)


def keys_unusable(request: Request) -> Response:
    """The failure's own message names the home folder, which a stranger need not know."""
    return refusal(request, "The agent cannot use its keys; see `personal-searcher devices`.", 503)


def show(request: Request, problem: str = "", status: int = 200, link: str = "") -> Response:
    page = templates.get_template("devices/pair.html")
    return HTMLResponse(page.render(request=request, problem=problem, link=link), status)


async def claim(keys: Keys, attempts: WrongAttempts, request: Request) -> Response:
    """A browser's form gets a cookie. An extension or a script sends JSON, and gets the key."""
    is_extension = is_from_extension(request)
    is_form = not is_extension and "text/html" in request.headers.get("accept", "")
    link = str((await request.form()).get("link", "")) if is_form else await _link_in_json(request)
    code = link.rpartition("#")[2].strip()
    if too_many := attempts.refusal(request):
        return too_many
    try:
        # Nothing is awaited between checking the limit and counting, or a burst would pass it.
        if not (invited := keys.invited(code)):
            attempts.note(request)
        elif is_form and invited.role is Role.OBSERVE:
            return show(
                request, "This link is for the extension. Paste it there instead.", 400, link
            )
        role = Role.OBSERVE if is_extension else None
        paired = await asyncio.to_thread(keys.pair, code, role) if invited else None
    except Failure:
        return keys_unusable(request)
    if not paired:
        return (
            show(request, WRONG_LINK, 403, link) if is_form else refusal(request, WRONG_LINK, 403)
        )
    device, key = paired
    if not is_form:
        return JSONResponse({"name": device.name, "role": device.role, "key": key})
    response = RedirectResponse("/", 303)
    is_secure = bool(request.state.public_address)
    response.set_cookie(cookie_name(request), key, COOKIE_SECONDS, httponly=True, secure=is_secure)
    return response


async def _link_in_json(request: Request) -> str:
    try:
        return _Claim.model_validate_json(await request.body()).link
    except ValidationError as error:
        raise BadUsage('Send the pairing link as JSON: {"link": "…"}.') from error


def routes(keys: Keys, attempts: WrongAttempts) -> list[BaseRoute]:
    return [
        Route(PATH, show),
        Route(PATH, partial(claim, keys, attempts), methods=["POST"], max_body_size=MAX_BYTES),
    ]
