"""The home page, which is the newspaper, and the same as an Atom feed."""

import asyncio
import hashlib
import hmac
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from urllib.parse import urlencode

from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from agent.base.errors import BadUsage
from agent.core.operations import bind
from agent.core.rendering import agent_of, back, refusal, render, templates
from agent.features.newspaper import editions, unread
from agent.features.newspaper.intake import Intake
from agent.features.newspaper.schedule import EDITIONS

PREVIEW_AFTER = 3  # An edition is previewed as it would be this many hours after it comes out.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def front_page(request: Request) -> Response:
    agent = agent_of(request)
    hour = request.query_params.get("hour")
    if hour is not None and not re.fullmatch(r"[0-9]{1,2}", hour):
        raise BadUsage("The hour must be from 0 to 23.")
    paper = editions.edition(agent, None if hour is None else int(hour))
    response = render(
        request,
        "newspaper/newspaper.html",
        paper=paper,
        today=datetime.fromtimestamp(agent.now() + agent.utc_offset(), UTC),
        previews={name: began + PREVIEW_AFTER for name, began in EDITIONS.items()},
        **editions.side_notes(agent.store),
    )
    # Write after the page is sent, since an import may be holding the write lock.
    response.background = BackgroundTask(editions.mark_shown, agent, paper)
    return response


def earlier(request: Request) -> Response:
    return render(
        request, "newspaper/newspaper_earlier.html", items=editions.earlier(agent_of(request))
    )


def unread_items(request: Request) -> Response:
    asked = request.query_params
    view = {
        "source": _number(asked, "source"),
        "by": asked.get("by", "relevance"),
        "all": asked.get("all"),
    }
    skip = _number(asked, "skip") or 0
    listed = unread.listed(
        agent_of(request).store, _number(asked, "source"), str(view["by"]), bool(view["all"]), skip
    )

    def address(**changes: object) -> str:
        chosen = {name: value for name, value in (view | changes).items() if value}
        return f"/newspaper/unread?{urlencode(chosen)}"

    return render(
        request, "newspaper/unread.html", listed=listed, view=view, skip=skip, address=address
    )


async def mark(request: Request) -> Response:
    is_read, item_id = (await request.form()).get("read") != "no", request.path_params["item_id"]
    return _done(
        request, await asyncio.to_thread(unread.mark, agent_of(request).store, [item_id], is_read)
    )


async def mark_all(request: Request) -> Response:
    form, store = await request.form(), agent_of(request).store
    source_id, up_to = _number(form, "source"), _number(form, "up_to")
    return back(request, await asyncio.to_thread(unread.mark_all, store, source_id, up_to))


def atom(request: Request) -> Response:
    agent = agent_of(request)
    given = request.query_params.get("key", "").encode(errors="replace")
    if not hmac.compare_digest(given, editions.feed_key(agent.home).encode()):
        return refusal(request, "The feed's address, with its key, is on the Sources page.", 401)
    text = templates.get_template("newspaper/newspaper.atom").render(
        paper=editions.edition(agent),
        feed_id=hashlib.sha256(given).hexdigest()[:32],
        home_url=agent.home.ui_url(agent.settings.ui.port),
        now=agent.now(),
        stamp=lambda at: datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds"),
    )
    return Response(_NOT_XML.sub("", text), media_type="application/atom+xml; charset=utf-8")


async def rate(intake: Intake, request: Request) -> Response:
    rating = -1 if (await request.form()).get("rating") == "-1" else 1
    item_id = request.path_params["item_id"]
    notice = await asyncio.to_thread(editions.rate, agent_of(request), intake, item_id, rating)
    return _done(request, notice)


def opened(request: Request) -> Response:
    editions.opened(agent_of(request), request.path_params["item_id"])
    return Response(status_code=204)


def dismiss_seen_notice(request: Request) -> Response:
    editions.dismiss_seen_notice(agent_of(request).store)
    return back(request)


def _done(request: Request, notice: str) -> Response:
    wants_page = "text/html" in request.headers.get("accept", "")
    return back(request, notice) if wants_page else Response(status_code=204)


def _number(fields: Mapping[str, object], name: str) -> int | None:
    if (text := str(fields.get(name, ""))) and not re.fullmatch(r"[0-9]{1,18}", text):
        raise BadUsage(f"“{name}” must be a whole number.")
    return int(text) if text else None


def routes(intake: Intake) -> list[BaseRoute]:
    return [
        Route("/", front_page),
        Route("/newspaper.atom", atom),
        Route("/newspaper/earlier", earlier),
        Route("/newspaper/unread", unread_items),
        Route("/newspaper/read", mark_all, methods=["POST"]),
        Route("/newspaper/{item_id:int}/read", mark, methods=["POST"]),
        Route("/newspaper/seen-notice", dismiss_seen_notice, methods=["POST"]),
        Route("/newspaper/{item_id:int}/rate", bind(rate, intake), methods=["POST"]),
        Route("/newspaper/{item_id:int}/opened", opened, methods=["POST"]),
    ]
