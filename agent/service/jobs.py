"""What the running service does by itself, and how often."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from agent.errors import EXPECTED
from agent.faults import describe
from agent.importers import scratch
from agent.service import upkeep
from agent.service.agent import Agent
from agent.service.browsing import private_windows
from agent.service.importing import bookmark_watch
from agent.service.operations import invoke
from agent.service.owning import forget
from agent.service.suggesting import look_ahead, sources

log = logging.getLogger(__name__)

# The seconds from the end of one run to the start of the next.
JOBS: list[tuple[float, Callable[[Agent], Any]]] = [
    (math.inf, upkeep.warm_up),
    (3600, lambda _: scratch.sweep()),
    (5, upkeep.fetch_model),
    (5, upkeep.study),
    (5, private_windows.confirm),
    (2, forget.purge_excluded),
    (2, look_ahead.keep_ahead),
    (15, sources.refresh),
    (30, bookmark_watch.look),
    (60, upkeep.finish_erasing),
]


@asynccontextmanager
async def running(agent: Agent) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(_repeat(agent, *job)) for job in JOBS]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _repeat(agent: Agent, seconds: float, job: Callable[[Agent], Any]) -> None:
    last_problem = ""
    while True:
        problem = ""
        try:
            await invoke(job, agent)
        except EXPECTED as error:
            problem = str(error)
        except Exception as error:
            problem = describe(error)
        if problem and problem != last_problem:
            log.error("%s", problem)
        last_problem = problem
        await asyncio.sleep(seconds)
