"""The window that the badge opens: what the agent makes of one page, and what to tell it."""

from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from agent.base import config
from agent.base.addresses import host_of, is_web, site_of, within_any
from agent.base.errors import BadUsage, Failure
from agent.core import feedback
from agent.core.agent import Agent
from agent.core.operations import bind
from agent.core.rendering import agent_of, back, render
from agent.features.browsing import result_pages
from agent.features.browsing.marks import Marks
from agent.features.browsing.page_status import status_of, text_of, view_of
from agent.features.browsing.service import BrowsingService
from agent.features.browsing.view import View
from agent.features.browsing.views import Views
from agent.features.data.api import forget
from agent.features.reading.api import related_reading
from agent.text.document import Document
from profile_store import experiences
from profile_store.database import Store
from profile_store.records import Experience

MOST_LINKS = 12
MOST_REASONS = 2
RATINGS = {"more": 1, "less": -1}


@dataclass(frozen=True)
class Explained:
    link: Document
    relevance: float
    topic: str
    because: list[Experience]


async def show(browsing: BrowsingService, request: Request) -> Response:
    agent, url = agent_of(request), request.query_params.get("url", "")
    if not is_web(url):
        raise BadUsage("This window is about one web page: open it from the badge on that page.")
    return await run_in_threadpool(
        _window, browsing, request, url, await view_of(agent, browsing.views, url)
    )


def _window(browsing: BrowsingService, request: Request, url: str, view: View | None) -> Response:
    agent = agent_of(request)
    document = text_of(agent, url, view)
    is_excluded = within_any(host_of(url), agent.settings.privacy.never)
    is_asking = "exclude" in request.query_params and not is_excluded
    return render(
        request,
        "browsing/page.html",
        url=url,
        document=document,
        page_status=status_of(agent, browsing.unconfirmed, url, view),
        is_excluded=is_excluded,
        to_erase=forget(agent, site=site_of(url), dry_run=True) if is_asking else None,
        links=_explained(agent.store, browsing.marks, url),
        related=related_reading(agent, document) if document else [],
        layout_problem=result_pages.load(agent.home)[1],
    )


async def rate(views: Views, request: Request) -> Response:
    agent, form = agent_of(request), await request.form()
    url, wish = str(form.get("url", "")), str(form.get("rating", ""))
    if wish not in RATINGS:
        raise BadUsage('A rating is "more" or "less".')
    if not (
        document := await run_in_threadpool(text_of, agent, url, await view_of(agent, views, url))
    ):
        raise Failure("The agent has no text of this page. Reload the page, and try again.")
    return back(request, await run_in_threadpool(feedback.rate, agent, document, RATINGS[wish]))


async def allow(request: Request) -> Response:
    site = config.require_site(str((await request.form()).get("site", "")))
    await run_in_threadpool(_add_to_always, agent_of(request), site)
    return back(request, f"Pages on {site} are now learned. Undo this in the settings.")


def _add_to_always(agent: Agent, site: str) -> None:
    with config.locked(agent.home):
        always = dict.fromkeys([*agent.settings.privacy.always, site])
        config.change(agent.home, {"privacy.always": list(always)})


def _explained(store: Store, marks: Marks, url: str) -> list[Explained]:
    marked = [advice for advice in marks.given_on(url).values() if advice.is_marked]
    best = sorted(marked, key=lambda advice: -advice.judgement.relevance)[:MOST_LINKS]
    with store.reading() as db:
        read = experiences.by_id(db, {id for advice in best for id in advice.judgement.cases})
    return [
        Explained(
            advice.link,
            advice.judgement.relevance,
            marks.topic_of(advice),
            [read[id] for id in advice.judgement.cases if id in read][:MOST_REASONS],
        )
        for advice in best
    ]


def routes(browsing: BrowsingService) -> list[BaseRoute]:
    return [
        Route("/page", bind(show, browsing)),
        Route("/page/rate", bind(rate, browsing.views), methods=["POST"]),
        Route("/page/allow", allow, methods=["POST"]),
    ]
