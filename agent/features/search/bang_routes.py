"""Following a bang, and the page that lists and changes them."""

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from agent.base import config
from agent.base.errors import BadUsage
from agent.core.refused_forms import RefusedForm
from agent.core.rendering import agent_of, back, render
from agent.features.search import shortcuts


def leave_for(request: Request, address: str) -> Response:
    """Send the browser on, unless another site made the request: then it takes a click."""
    referer = request.headers.get("referer", "")
    unmarked = "same-origin" if referer.startswith(str(request.base_url)) else "cross-site"
    sender = request.headers.get("sec-fetch-site") or (unmarked if referer else "none")
    if sender == "none":  # The address bar, or a script.
        return RedirectResponse(address, 303)
    response = render(request, "search/leaving.html", address=address)
    if sender == "same-origin":  # Our pages' policy forbids a form to be redirected elsewhere.
        response.headers["Refresh"] = f"0; url={address}"
    return response


async def show_bangs(request: Request) -> Response:
    return _page(request)


async def save_bang(request: Request) -> Response:
    form = await request.form()
    typed = {field: str(form.get(field, "")).strip() for field in ("name", "address")}
    try:
        [(name, address)] = config.checked_bang(**typed).items()
        config.change(agent_of(request).home, {f"bangs.{name}": address})
    except BadUsage as error:
        return _page(request, 400, RefusedForm.of(request.url.path, form, error))
    return back(request, f"Saved !{name}." if address else f"!{name} is off.", to="/search/bangs")


def _page(request: Request, status: int = 200, refused: RefusedForm | None = None) -> Response:
    settings = agent_of(request).settings
    groups: dict[str, dict[str, list[str]]] = {}
    for heading, group in shortcuts.built_in().items():
        for name, address in group.items():
            if name not in settings.bangs:
                groups.setdefault(heading, {}).setdefault(address, []).append(name)
    given = {name for group in shortcuts.built_in().values() for name in group}
    own = {name: address for name, address in settings.bangs.items() if address or name in given}
    return render(request, "search/bangs.html", status, refused, groups=groups, own=own)


routes: list[BaseRoute] = [
    Route("/search/bangs", show_bangs),
    Route("/search/bangs", save_bang, methods=["POST"]),
]
