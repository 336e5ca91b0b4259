"""Running the jobs that the service repeats by itself."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager

from agent.base.errors import EXPECTED
from agent.base.faults import describe
from agent.core.operations import invoke

log = logging.getLogger(__name__)

type Job = tuple[float, Callable[[], object]]
"""The seconds from the end of one run to the start of the next, and what to run."""


@asynccontextmanager
async def running(jobs: Iterable[Job]) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(_repeat(*job)) for job in jobs]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _repeat(seconds: float, job: Callable[[], object]) -> None:
    last_problem = ""
    while True:
        problem = ""
        try:
            await invoke(job)
        except EXPECTED as error:
            problem = str(error)
        except Exception as error:
            problem = describe(error)
        if problem and problem != last_problem:
            log.error("%s", problem)
        last_problem = problem
        await asyncio.sleep(seconds)
