"""The first-run page: learn from the installed browsers, from a file, or from a few words."""

import asyncio
import shutil
from contextlib import ExitStack
from pathlib import Path

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from agent.base import scratch
from agent.base.browser_profiles import installed
from agent.base.errors import BadUsage, Failure
from agent.core.operations import bind
from agent.core.rendering import agent_of, back, counted, render
from agent.features.data.api import allow_again
from agent.features.importing import imports
from agent.features.importing.background_import import BackgroundImport
from agent.features.importing.subject_routes import from_subjects
from agent.features.topics.api import compare_if_card
from agent.profile.ontology.subjects import subjects
from profile_store import experiences, forgotten

MAX_UPLOAD = 2**30
MAX_FILES = 50
PAGES_FETCHED = 200


def show(job: BackgroundImport, request: Request) -> Response:
    agent = agent_of(request)
    if job.is_running:
        return render(request, "importing/importing.html", step=job.step)
    report, problem = job.take_outcome()
    with agent.store.reading() as db:
        pages, has_forgotten = experiences.count(db), not forgotten.is_empty(db)
    return render(
        request,
        "importing/import.html",
        profiles=installed(),
        report=report,
        problem=problem,
        pages=pages,
        has_forgotten=has_forgotten,
        subjects=subjects(),
        pages_fetched=PAGES_FETCHED,
    )


async def from_browsers(job: BackgroundImport, request: Request) -> Response:
    form = await request.form()
    found = [str(profile.folder) for profile in await asyncio.to_thread(installed)]
    if not (chosen := [folder for folder in found if folder in form.getlist("profile")]):
        raise BadUsage("Choose at least one browser.")
    job.start(chosen, ExitStack(), watch="watch" in form, fetch=_fetch(form))
    return back(request, to="/import")


async def from_files(job: BackgroundImport, request: Request) -> Response:
    async with request.form(max_files=MAX_FILES) as form:
        files = [f for f in form.getlist("file") if isinstance(f, UploadFile) and f.filename]
        if not files:
            raise BadUsage("Choose a file first.")
        if len(files) == 1 and (comparison := await compare_if_card(request, files[0])):
            return comparison
        with ExitStack() as uploads:
            folder = uploads.enter_context(scratch.folder())
            paths = await asyncio.to_thread(_save, files, folder)
            job.start(paths, uploads, names=[file.filename for file in files], fetch=_fetch(form))
    return back(request, to="/import")


async def from_words(request: Request) -> Response:
    typed = str((await request.form()).get("interests", ""))
    added = await asyncio.to_thread(imports.add_interests, agent_of(request), typed)
    return back(request, f"Added {counted(added['learned'], 'new interest')}.", to="/profile")


def allow_forgotten(request: Request) -> Response:
    allow_again(agent_of(request).store)
    notice = "Imports may now bring back what you forgot. Choose a browser or a file below."
    return back(request, notice, to="/import")


def _fetch(form: FormData) -> int:
    return PAGES_FETCHED if "fetch" in form else 0


def _save(files: list[UploadFile], folder: Path) -> list[str]:
    """Save uploads under generated names, because the sender's names cannot be trusted."""
    paths = [folder / f"upload-{number}" for number in range(1, len(files) + 1)]
    try:
        for file, path in zip(files, paths, strict=True):
            with path.open("wb") as saved:
                shutil.copyfileobj(file.file, saved)
    except OSError as error:
        raise Failure(f"The upload could not be kept: {error.strerror}.") from error
    return list(map(str, paths))


def routes(job: BackgroundImport) -> list[BaseRoute]:
    return [
        Route("/import", bind(show, job)),
        Route("/import/browsers", bind(from_browsers, job), methods=["POST"]),
        Route("/import/files", bind(from_files, job), methods=["POST"], max_body_size=MAX_UPLOAD),
        Route("/import/files", bind(show, job)),  # The forms on a card's comparison return here.
        Route("/import/allow-again", allow_forgotten, methods=["POST"]),
        Route("/import/interests", from_words, methods=["POST"]),
        Route("/import/subjects", from_subjects, methods=["POST"]),
    ]
