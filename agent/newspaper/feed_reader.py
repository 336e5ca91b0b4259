"""Reading feeds in a process of their own.

On some input feedparser takes hours inside one regular expression, which no thread can interrupt
and which would stop the whole service. The process also takes its memory with it when it ends.
Each feed is one line of JSON to it, and one line back.
"""

import asyncio
import faulthandler
import json
import sys
from contextlib import suppress
from dataclasses import asdict

from agent.errors import Failure
from agent.newspaper.feeds import MAX_FEED, Entry, Feed, read_feed

TIME_LIMIT = 30  # Seconds. The largest feed allowed takes a few.


class FeedReader:
    """Starts its process when it is first needed, and again after a feed has ended it."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._process: asyncio.subprocess.Process | None = None

    async def read(self, data: bytes, url: str, now: float) -> Feed:
        question = json.dumps([TIME_LIMIT, data.decode("latin-1"), url, now])
        async with self._turn:
            process = self._process = self._process or await _start()
            assert process.stdin and process.stdout
            process.stdin.write(f"{question}\n".encode())
            if not (line := await process.stdout.readline()):
                await self.aclose()
                raise Failure("it is too large or too tangled to read")
        answer = json.loads(line)
        if "problem" in answer:
            raise Failure(answer["problem"])
        return Feed(answer["title"], [Entry(**entry) for entry in answer["entries"]])

    async def aclose(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()


async def _start() -> asyncio.subprocess.Process:
    return await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",  # A folder named "agent" where the command was typed must not be imported.
        "-m",
        __name__,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        limit=MAX_FEED,
    )


def _serve() -> None:
    for line in sys.stdin:
        seconds, data, url, now = json.loads(line)
        faulthandler.dump_traceback_later(seconds, exit=True)  # Needs no turn of the interpreter.
        try:
            answer = asdict(read_feed(data.encode("latin-1"), url, now))
        except Failure as failure:
            answer = {"problem": str(failure)}
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    _serve()
