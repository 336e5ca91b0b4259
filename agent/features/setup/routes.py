"""The set-up page, which tests each step in the browser that shows it, and the PAC file."""

import hashlib
from pathlib import Path

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from agent.base import config, processes
from agent.base.browser_profiles import BrowserProfile, installed
from agent.core.operations import bind
from agent.core.rendering import POLICY, agent_of, back, render
from agent.features.browsing.api import Unconfirmed
from agent.features.setup import authority, command, guards, login, pac

# Only the proxy answers for this host, so reaching it proves the proxy, and over HTTPS the trust.
PROXY_HOST = "agent.invalid"


def page(unconfirmed: Unconfirmed, request: Request) -> Response:
    agent = agent_of(request)
    chosen = [Path(folder).expanduser() for folder in agent.settings.privacy.confirm_with]
    offered = {folder: BrowserProfile(str(folder), "", folder) for folder in chosen}
    offered |= {profile.folder: profile for profile in installed()}
    unguarded = guards.missing(agent.settings.proxy.port)
    is_firefox = "Firefox/" in request.headers.get("user-agent", "")
    response = render(
        request,
        "setup/setup.html",
        command=command.as_typed(),
        proxy_runs=processes.proxy(agent.home).is_running,
        probe=f"{PROXY_HOST}/frame?marks",
        pac_url=pac.served_url(request.scope["server"][1]),
        fingerprint=hashlib.sha256(authority.certificate(agent.home)).digest().hex(" ").upper(),
        unguarded=sorted({guard.browser for guard in unguarded}),
        # A browser that is closed, or of the other family, cannot be the one that shows this page.
        may_be_unguarded=any(
            guard.may_be_open() and isinstance(guard, guards.FirefoxGuard) == is_firefox
            for guard in unguarded
        ),
        browser="firefox" if is_firefox else "chromium",
        profiles=offered.values(),
        chosen=chosen,
        held_back=unconfirmed.pages,
        starts_at_login=login.entry().exists(),
    )
    response.headers["Content-Security-Policy"] = (
        f"{POLICY}; connect-src 'self' http://{PROXY_HOST} https://{PROXY_HOST}"
    )
    # Require answers that allow other origins, so that another proxy's error page fails the test.
    response.headers["Cross-Origin-Embedder-Policy"] = "require-corp"
    return response


def certificate(request: Request) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="personal-searcher.crt"'}
    return Response(authority.certificate(agent_of(request).home), headers=headers)


def history(unconfirmed: Unconfirmed, request: Request) -> Response:
    """Whether a history shows the address that the set-up page gave itself in this very tab."""
    url = request.url.replace(path="/setup", query=f"test={request.query_params.get('test')}")
    return JSONResponse(unconfirmed.test(str(url), request.headers.get("User-Agent", "")))


async def choose_histories(request: Request) -> Response:
    async with request.form() as form:
        folders = [str(folder) for folder in form.getlist("folder")]
    config.change(agent_of(request).home, {"privacy.confirm_with": folders})
    return back(request, "Only those histories count now." if folders else "Every history counts.")


def proxy_pac(request: Request) -> Response:
    is_firefox = "Firefox/" in request.headers.get("user-agent", "")
    script = pac.script(agent_of(request).settings, for_firefox=is_firefox)
    return Response(script, media_type=pac.MEDIA_TYPE)


def routes(unconfirmed: Unconfirmed) -> list[BaseRoute]:
    return [
        Route("/setup", bind(page, unconfirmed)),
        Route("/setup/certificate", certificate),
        Route("/setup/history", bind(history, unconfirmed)),
        Route("/setup/history", choose_histories, methods=["POST"]),
        Route("/proxy.pac", proxy_pac),
    ]
