"""What every page needs: the agent, the templates, and a way back after a form."""

import asyncio
import math
import secrets
import time
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import jinja2
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from agent.base.addresses import is_web, site_of
from agent.base.home import Home
from agent.base.observation import is_placeholder
from agent.core.agent import Agent
from agent.core.refused_forms import RefusedForm
from agent.text.titles import without_site_name
from profile_store.records import DAY

LONGEST_NOTICE = 400  # Characters; a cookie holds 4 KB.
NOTICE_SECONDS = 60  # For the browser to follow the redirect.
POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'; object-src 'none'"
)
_AGENT = Path(__file__).parents[1]


def when(at: float) -> str:
    """A past time as a person would say it: "today", "3 days ago", "2 Jan 2026"."""
    then = datetime.fromtimestamp(at).astimezone()
    days = (datetime.now().astimezone().date() - then.date()).days
    if 0 <= time.time() - at < 7 * DAY:
        return {0: "today", 1: "yesterday"}.get(days, f"{days} days ago")
    return f"{then.day} {then:%b %Y}"


def pause_notice(home: Home) -> str:
    """A sentence that says when the pause ends, or "" if there is none."""
    if (until := home.paused_until) <= time.time():
        return ""
    if math.isinf(until):
        return "Learning from your browsing is paused until you resume it."
    end = datetime.fromtimestamp(until).astimezone()
    day = "" if end.date() == datetime.now().astimezone().date() else f" on {end.day} {end:%b %Y}"
    return f"Learning from your browsing is paused until {end:%H:%M}{day}."


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


templates = jinja2.Environment(
    loader=jinja2.ChoiceLoader(
        [
            jinja2.FileSystemLoader(_AGENT / "web" / "templates"),
            jinja2.PrefixLoader(
                {  # "search/web.html" is in the search feature's folder.
                    folder.parent.name: jinja2.FileSystemLoader(folder)
                    for folder in _AGENT.glob("features/*/templates")
                }
            ),
        ]
    ),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters |= {
    "counted": counted,
    "link": lambda url: url if is_web(url) else "#",
    "percent": lambda share: f"{share:.0%}",
    "short_title": lambda page: without_site_name(page.title, page.url) or page.key,
    "site": site_of,
    "when": when,
}
# An interest that was typed, or taken from a card, is kept as a page that nobody can open.
templates.tests["placeholder"] = is_placeholder


def agent_of(request: Request) -> Agent:
    agent: Agent = request.app.state.agent
    return agent


def ui_address(request: Request) -> str:
    """Where the sender of this request finds the agent's pages."""
    agent = agent_of(request)
    return request.state.public_address or agent.home.ui_url(agent.settings.ui.port, "")


def page_context(request: Request) -> dict[str, Any]:
    """What base.html needs."""
    agent = agent_of(request)
    kind, notice = _notice(request)
    return {
        "request": request,
        "settings": agent.settings,
        "settings_problem": agent.live_settings.problem,
        "paused": pause_notice(agent.home),
        "words_only": agent.describer.words_only,
        # On a phone, a focused search box would hide half of the page behind the keyboard.
        "autofocus": "" if "Mobi" in request.headers.get("user-agent", "") else "autofocus",
        # It cannot be revoked for one device, so only the token's holder gets it.
        "suggestion_key": agent.home.suggestion_key if request.state.has_token else "",
        "notice": notice,
        "notice_is_problem": kind != "done",
    }


def render(
    request: Request,
    name: str,
    /,
    status: int = 200,
    refused: RefusedForm | None = None,
    **context: Any,
) -> Response:
    """A page. A form that was `refused`, here or just before a redirect, is filled in again."""
    refused = refused or request.app.state.refused_forms.pop(_notice(request)[0], None)
    if refused:
        context |= {"notice": refused.message, "notice_is_problem": True}
    html = templates.get_template(name).render(page_context(request) | context)
    if refused:
        html = refused.put_into(html)
    response = HTMLResponse(html.encode(errors="replace"), status)
    if "notice" in request.cookies:
        response.delete_cookie("notice")
    return response


def back(request: Request, notice: str = "", *, to: str = "", kind: str = "done") -> Response:
    """Return to the page that sent a form, or go `to` another, with a notice at its top."""
    referer = request.headers.get("referer", "")
    is_ours = referer.startswith(str(request.base_url))
    response = RedirectResponse(to or (referer if is_ours else "/"), 303)
    if notice:
        value = quote(f"{kind}:{notice[:LONGEST_NOTICE]}", safe="", errors="replace")
        response.set_cookie("notice", value, NOTICE_SECONDS, httponly=True)
    return response


async def back_to_form(request: Request, error: Exception) -> Response:
    """Return to a refused form. Its input may hold a key, so it waits here, not in a cookie."""
    refused = RefusedForm.of(request.url.path, await request.form(), error)
    await request.close()
    waiting, ticket = request.app.state.refused_forms, secrets.token_urlsafe()
    waiting[ticket] = refused
    asyncio.get_running_loop().call_later(NOTICE_SECONDS, waiting.pop, ticket, None)
    return back(request, refused.message, kind=ticket)


def _notice(request: Request) -> tuple[str, str]:
    """The kind, which is "done" or the ticket of a refused form, and the text."""
    kind, _, notice = unquote(request.cookies.get("notice", "")).partition(":")
    return kind, notice


def refusal(request: Request, message: str, status: int) -> Response:
    """An error for a browser or a script. It shows nothing of the profile."""
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"error": message.encode(errors="replace").decode()}, status)
    page = templates.get_template("refusal.html")
    html = page.render(request=request, message=message, status=status)
    return HTMLResponse(html.encode(errors="replace"), status)
