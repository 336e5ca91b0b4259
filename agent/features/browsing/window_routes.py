"""The window that the badge opens: one page's status, its marked links and its rating buttons."""

from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from agent.base import config
from agent.base.addresses import host_of, is_web, key_of, site_of, within_any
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
from profile_store import destinations, experiences
from profile_store.database import Store
from profile_store.records import Experience

MAX_LINKS = 12
MAX_REASONS = 2
MAX_USUAL_PAGES = 5
RATINGS = {"more": 1, "less": -1}


@dataclass(frozen=True)
class ExplainedLink:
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
    with agent.store.reading() as db:
        usual = destinations.on_site(
            db, site_of(url), agent.now(), most=MAX_USUAL_PAGES, but=key_of(url)
        )
    return render(
        request,
        "browsing/page.html",
        url=url,
        document=document,
        page_status=status_of(agent, browsing.unconfirmed, url, view),
        is_excluded=is_excluded,
        to_erase=forget(agent, site=site_of(url), dry_run=True) if is_asking else None,
        usual_pages=usual,
        links=_explained_links(agent.store, browsing.marks, url),
        related=related_reading(agent, document) if document else [],
        layout_problem=result_pages.load(agent.home)[1],
    )


async def rate(views: Views, request: Request) -> Response:
    agent, form = agent_of(request), await request.form()
    url, rating = str(form.get("url", "")), str(form.get("rating", ""))
    if rating not in RATINGS:
        raise BadUsage('A rating is "more" or "less".')
    if not (
        document := await run_in_threadpool(text_of, agent, url, await view_of(agent, views, url))
    ):
        raise Failure("The agent has no text of this page. Reload the page, and try again.")
    return back(request, await run_in_threadpool(feedback.rate, agent, document, RATINGS[rating]))


async def allow(request: Request) -> Response:
    site = config.require_site(str((await request.form()).get("site", "")))
    await run_in_threadpool(_add_to_always, agent_of(request), site)
    return back(request, f"Pages on {site} are now learned. Undo this in the settings.")


def _add_to_always(agent: Agent, site: str) -> None:
    with config.locked(agent.home):
        always = dict.fromkeys([*agent.settings.privacy.always, site])
        config.change(agent.home, {"privacy.always": list(always)})


def _explained_links(store: Store, marks: Marks, url: str) -> list[ExplainedLink]:
    marked = [each for each in marks.given_on(url).values() if each.is_marked]
    best = sorted(marked, key=lambda each: -each.judgement.relevance)[:MAX_LINKS]
    with store.reading() as db:
        read = experiences.by_id(db, {id for each in best for id in each.judgement.cases})
    return [
        ExplainedLink(
            each.link,
            each.judgement.relevance,
            marks.topic_of(each),
            [read[id] for id in each.judgement.cases if id in read][:MAX_REASONS],
        )
        for each in best
    ]


def routes(browsing: BrowsingService) -> list[BaseRoute]:
    return [
        Route("/page", bind(show, browsing)),
        Route("/page/rate", bind(rate, browsing.views), methods=["POST"]),
        Route("/page/allow", allow, methods=["POST"]),
    ]
