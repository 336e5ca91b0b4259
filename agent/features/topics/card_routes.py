"""The page on which cards are made, compared and added to the profile."""

import asyncio
import json

from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from agent.base.errors import BadUsage
from agent.core.rendering import agent_of, back, counted, render
from agent.features.topics import cards, inspection
from agent.profile.card import MAX_BYTES


def show(request: Request) -> Response:
    outline = inspection.outline(agent_of(request))
    return render(request, "topics/cards.html", topics=outline, limit=MAX_BYTES // 1000)


async def make(request: Request) -> Response:
    form = await request.form()
    topic_ids = [int(each) for each in map(str, form.getlist("topic")) if each.isdecimal()]
    recommend, name = str(form.get("recommend", "")).split(), str(form.get("name", ""))
    card = await asyncio.to_thread(cards.make, agent_of(request), topic_ids, recommend, name)
    disposition = {"Content-Disposition": 'attachment; filename="interests.card.json"'}
    content = json.dumps(card, ensure_ascii=False, indent=2)
    return Response(content, headers=disposition, media_type="application/json")


async def compare(request: Request) -> Response:
    compared = await asyncio.to_thread(cards.compare, agent_of(request), await _uploaded(request))
    return render(request, "topics/comparison.html", **compared)


async def seed(request: Request) -> Response:
    counts = await asyncio.to_thread(cards.seed, agent_of(request), await _uploaded(request))
    return back(request, f"Took on {counted(counts['added'], 'new interest')}.", to="/profile")


async def _uploaded(request: Request) -> str:
    async with request.form(max_files=1) as form:
        if not isinstance(file := form.get("card"), UploadFile) or not file.size:
            raise BadUsage("Choose a card's file first.")
        return (await file.read(4 * MAX_BYTES)).decode("utf-8-sig", "replace")


routes: list[BaseRoute] = [
    Route("/profile/cards", show),
    Route("/profile/cards/make", make, methods=["POST"]),
    Route("/profile/cards", compare, methods=["POST"]),
    Route("/profile/cards/seed", seed, methods=["POST"]),
]
