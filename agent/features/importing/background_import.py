"""The import that the web page started: it outlives the request, and the page asks how it goes."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from agent.base.errors import EXPECTED, Failure, page_message
from agent.base.faults import describe
from agent.core.agent import Agent
from agent.features.importing import imports

log = logging.getLogger(__name__)


class BackgroundImport:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._task: asyncio.Task[None] | None = None
        self.step = ("Reading", 0, 0)
        self.report: imports.Report | None = None
        self.problem = ""

    @property
    def is_running(self) -> bool:
        return self._task is not None and not self._task.done()

    def start(self, paths: Sequence[str], uploads: ExitStack, **options: Any) -> None:
        """Begin `imports.run`, and take over `uploads`, to be closed when it ends."""
        if self.is_running:
            raise Failure("An import is already running. Wait for it to finish.")
        self.step, self.report, self.problem = ("Reading", 0, 0), None, ""
        self._task = asyncio.create_task(self._run(paths, uploads.pop_all(), options))

    def take_outcome(self) -> tuple[imports.Report | None, str]:
        """Return the last import's report or problem, and clear it because it names files."""
        outcome = self.report, self.problem
        self.report, self.problem = None, ""
        return outcome

    async def aclose(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _run(self, paths: Sequence[str], uploads: ExitStack, options: dict[str, Any]) -> None:
        with uploads:
            try:
                self.report = await imports.run(self._agent, paths, self._on_progress, **options)
            except EXPECTED as error:
                self.problem = page_message(error)
            except Exception as error:
                log.error("%s", describe(error))
                self.problem = f"The import failed with {type(error).__name__}."

    def _on_progress(self, what: str, done: int, total: int) -> None:
        self.step = what, done, total
