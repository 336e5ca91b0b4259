"""The page of rules and lists, and the form that sets a rule from any page."""

import asyncio
from typing import Any
from urllib.parse import urlencode

from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from agent.base.errors import BadUsage, Failure
from agent.core import sites
from agent.core.rendering import agent_of, back, counted, render
from agent.features.sites import lists, subscriptions


def show(request: Request) -> Response:
    store, why = agent_of(request).store, ""
    if checked := request.query_params.get("check", ""):
        try:
            why = lists.check(store, checked)["why"]
        except BadUsage as error:
            why = str(error)
    rules, found = sites.rules(store), lists.overview(store)
    return render(request, "sites/sites.html", rules=rules, lists=found, checked=checked, why=why)


async def set_rule(request: Request) -> Response:
    form = await request.form()
    rule = str(form.get("rule", ""))
    typed = [str(each) for each in (*form.getlist("site"), form.get("other")) if each]
    if not typed:
        raise BadUsage("Choose a site, or type one.")
    # The page of offers leads on to the page with the box in which the word was typed.
    came_from = str(form.get("began") or request.headers.get("referer", "")).partition("?")[0]
    began = "/sites" if came_from.endswith("/sites") else "/search"
    try:
        done = await asyncio.to_thread(sites.set_rule, agent_of(request).store, rule, typed)
    except sites.NotASite as error:
        if "began" in form:
            raise
        query = urlencode({"word": error.word, "rule": rule, "began": began})
        return back(request, to=f"/search/sites?{query}")
    return back(request, done, to=began if "began" in form else "")


def show_offers(request: Request) -> Response:
    try:
        offers = [sites.meant_site(agent_of(request).store, request.query_params.get("word", ""))]
    except sites.NotASite as error:
        offers = error.offers
    return render(request, "sites/offers.html", offers=offers, asked=request.query_params)


async def subscribe(request: Request) -> Response:
    address = str((await request.form()).get("address", ""))
    return _added(request, await subscriptions.subscribe(agent_of(request), address))


async def upload(request: Request) -> Response:
    file = (await request.form(max_files=1)).get("file")
    if not isinstance(file, UploadFile) or not file.filename:
        raise BadUsage("Choose a file first.")
    name, data = file.filename.rpartition("/")[2], await file.read(lists.MAX_BYTES + 1)
    await file.close()
    return _added(request, await asyncio.to_thread(lists.add, agent_of(request), name, data))


async def update(request: Request) -> Response:
    await subscriptions.update(agent_of(request))
    found = await asyncio.to_thread(lists.overview, agent_of(request).store)
    if failed := sum(bool(each["problem"]) for each in found):
        raise Failure(f"{counted(failed, 'list')} could not be updated.")
    return back(request, "The subscriptions are up to date.", to="/sites")


async def remove(request: Request) -> Response:
    which = str((await request.form()).get("list", ""))
    done = await asyncio.to_thread(lists.remove, agent_of(request).store, which)
    return back(request, done, to="/sites")


def export(request: Request) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="site-rules.txt"'}
    return PlainTextResponse(lists.export(agent_of(request).store), headers=headers)


def _added(request: Request, added: dict[str, Any]) -> Response:
    notice = f"“{added['name']}” has {counted(added['rules'], 'rule')}."
    if added["skipped"]:
        notice += f" {counted(added['skipped'], 'line')} cannot be honoured; see below."
    return back(request, notice, to="/sites")


routes: list[BaseRoute] = [
    Route("/search/sites", set_rule, methods=["POST"]),
    Route("/search/sites", show_offers),
    Route("/sites", show),
    Route("/sites", subscribe, methods=["POST"]),
    Route("/sites/upload", upload, methods=["POST"], max_body_size=10 * lists.MAX_BYTES),
    Route("/sites/update", update, methods=["POST"]),
    Route("/sites/remove", remove, methods=["POST"]),
    Route("/sites/export", export),
]
