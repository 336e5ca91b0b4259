"""The settings page."""

import asyncio
from collections.abc import Mapping

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from agent.base import config, setting_text
from agent.core import sites
from agent.core.rendering import agent_of, back, render
from agent.features.data.api import purge_excluded
from agent.features.search.api import engine_named

# Prefixes of a setting's name: the field with its value when the page was opened, and a key's box.
SHOWN = "shown:"
REMOVE = "remove:"


async def show(request: Request) -> Response:
    values = setting_text.flatten(agent_of(request).live_settings.written)
    engines = {name: engine_named(name) for name in sorted(config.ENGINE_NAMES)}
    return render(request, "setup/settings.html", values=values, engines=engines)


async def save(request: Request) -> Response:
    form = await request.form()
    shown = {name.removeprefix(SHOWN): str(form[name]) for name in form if name.startswith(SHOWN)}
    typed = _typed(form, shown, agent_of(request).settings)
    await asyncio.to_thread(sites.check_never, agent_of(request), typed.get("privacy.never", ""))
    changed = await asyncio.to_thread(setting_text.change, agent_of(request).home, typed, shown)
    await asyncio.to_thread(purge_excluded, agent_of(request))
    if any(name.startswith(("proxy.", "ui.", "devices.", "network.")) for name in changed):
        return back(request, "Saved. Restart the agent for that to take effect.")
    if any(name.startswith("profile.") for name in changed):
        return back(request, "Saved. If that changes the model, your pages are studied again.")
    return back(request, "Saved." if changed else "Nothing was changed.")


def _typed(form: FormData, shown: Mapping[str, str], settings: config.Settings) -> dict[str, str]:
    # A checkbox sends nothing when it is off, so each has a hidden field before it.
    typed = {name: str(form[name]) for name in form if not name.startswith((SHOWN, REMOVE))}
    if "search.engines" in form:
        order = shown.get("search.engines", ",".join(settings.engines_in_use)).split(",")
        ticked = [str(name) for name in form.getlist("search.engines")]
        typed["search.engines"] = ",".join(
            name for name in dict.fromkeys([*order, *ticked]) if name in ticked
        )
    # Saved keys are never shown, so an empty box leaves one as it is.
    removed = {name.removeprefix(REMOVE): "" for name in form if name.startswith(REMOVE)}
    return removed | {
        name: text for name, text in typed.items() if text.strip() or not name.endswith(".key")
    }


routes: list[BaseRoute] = [Route("/settings", show), Route("/settings", save, methods=["POST"])]
