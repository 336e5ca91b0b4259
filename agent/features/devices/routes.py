"""The page that lists, adds and removes devices."""

import asyncio
from datetime import datetime
from typing import Any

import segno
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from agent.core.operations import bind
from agent.core.rendering import back, render
from agent.features.devices.keys import LINK_SECONDS
from agent.features.devices.registry import Registry
from agent.features.devices.roles import Role


def show(registry: Registry, request: Request, invited: dict[str, Any] | None = None) -> Response:
    return render(
        request,
        "devices/devices.html",
        listed=registry.listed(),
        roles={role.value: role.purpose for role in Role},
        invited=invited,
        qr_code=invited and segno.make_qr(invited["link"]).svg_data_uri(light="#fff", scale=5),
        minutes=LINK_SECONDS // 60,
        seconds_of=lambda stamp: datetime.fromisoformat(stamp).timestamp(),
    )


async def add(registry: Registry, request: Request) -> Response:
    """The link is shown in this answer alone, since only its hash is kept."""
    form = await request.form()
    name, role = str(form.get("name", "")), str(form.get("role", Role.READ))
    invited = await asyncio.to_thread(registry.add, name, role)
    return await asyncio.to_thread(show, registry, request, invited)


async def remove(registry: Registry, request: Request) -> Response:
    gone = await asyncio.to_thread(registry.remove, str((await request.form()).get("name", "")))
    return back(request, f"“{gone['removed']}” is removed, and is no longer let in.")


def routes(registry: Registry) -> list[BaseRoute]:
    return [
        Route("/devices", bind(show, registry)),
        Route("/devices", bind(add, registry), methods=["POST"]),
        Route("/devices/remove", bind(remove, registry), methods=["POST"]),
    ]
