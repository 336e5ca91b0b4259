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
from agent.profile.card import MAX_BYTES, is_card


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
    return await _comparison(request, await _uploaded(request))


async def compare_if_card(request: Request, file: UploadFile) -> Response | None:
    """The answer to a file that was uploaded on another page, if it is a card."""
    content = await _text_of(file)
    await file.seek(0)
    return await _comparison(request, content) if is_card(content) else None


async def _comparison(request: Request, content: str) -> Response:
    compared = await asyncio.to_thread(cards.compare, agent_of(request), content)
    return render(request, "topics/comparison.html", card=content, **compared)


async def seed(request: Request) -> Response:
    counts = await asyncio.to_thread(cards.seed, agent_of(request), await _uploaded(request))
    return back(request, f"Took on {counted(counts['added'], 'new interest')}.", to="/profile")


async def _uploaded(request: Request) -> str:
    async with request.form(max_files=1, max_part_size=4 * MAX_BYTES) as form:
        match form.get("card"):
            case UploadFile() as file if file.size:
                return await _text_of(file)
            case str(content) if content:  # From the comparison, which holds the card.
                return content
        raise BadUsage("Choose a card's file first.")


async def _text_of(file: UploadFile) -> str:
    data = await file.read(4 * MAX_BYTES)
    return data.decode(json.detect_encoding(data), "replace")  # PowerShell's `>` writes UTF-16.


routes: list[BaseRoute] = [
    Route("/profile/cards", show),
    Route("/profile/cards/make", make, methods=["POST"]),
    Route("/profile/cards", compare, methods=["POST"]),
    Route("/profile/cards/seed", seed, methods=["POST"]),
]
