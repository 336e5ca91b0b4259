"""The home page, which is the newspaper, and the same as an Atom feed."""

import asyncio
import hashlib
import hmac
import re
from datetime import UTC, datetime

from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from agent.errors import BadUsage
from agent.newspaper.schedule import EDITIONS
from agent.service.suggesting import newspaper
from agent.web.rendering import agent_of, back, refusal, render, templates

PREVIEW_AFTER = 3  # Hours into an edition: a typical time to read it.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def front_page(request: Request) -> Response:
    agent = agent_of(request)
    hour = request.query_params.get("hour")
    if hour is not None and not re.fullmatch(r"[0-9]{1,2}", hour):
        raise BadUsage("The hour must be from 0 to 23.")
    paper = newspaper.edition(agent, None if hour is None else int(hour))
    response = render(
        request,
        "newspaper.html",
        paper=paper,
        today=datetime.fromtimestamp(agent.now()).astimezone(),
        previews={name: began + PREVIEW_AFTER for name, began in EDITIONS.items()},
        **newspaper.standing(agent),
    )
    # After the page is sent, since an import may be holding the store.
    response.background = BackgroundTask(newspaper.mark_shown, agent, paper)
    return response


def earlier(request: Request) -> Response:
    return render(request, "newspaper_earlier.html", items=newspaper.earlier(agent_of(request)))


def atom(request: Request) -> Response:
    agent = agent_of(request)
    given = request.query_params.get("key", "").encode(errors="replace")
    if not hmac.compare_digest(given, newspaper.feed_key(agent).encode()):
        return refusal(request, "The feed's address, with its key, is on the Sources page.", 401)
    text = templates.get_template("newspaper.atom").render(
        paper=newspaper.edition(agent),
        feed_id=hashlib.sha256(given).hexdigest()[:32],
        home_url=agent.home.ui_url(agent.settings.ui.port),
        now=agent.now(),
        stamp=lambda at: datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds"),
    )
    return Response(_NOT_XML.sub("", text), media_type="application/atom+xml; charset=utf-8")


async def rate(request: Request) -> Response:
    rating = -1 if (await request.form()).get("rating") == "-1" else 1
    item_id = request.path_params["item_id"]
    notice = await asyncio.to_thread(newspaper.rate, agent_of(request), item_id, rating)
    wants_page = "text/html" in request.headers.get("accept", "")
    return back(request, notice) if wants_page else Response(status_code=204)


def opened(request: Request) -> Response:
    newspaper.opened(agent_of(request), request.path_params["item_id"])
    return Response(status_code=204)


routes: list[BaseRoute] = [
    Route("/", front_page),
    Route("/newspaper.atom", atom),
    Route("/newspaper/earlier", earlier),
    Route("/newspaper/{item_id:int}/rate", rate, methods=["POST"]),
    Route("/newspaper/{item_id:int}/opened", opened, methods=["POST"]),
]
