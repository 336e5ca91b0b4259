"""Decodes a streaming document, copies it, inserts the script, and encodes it again.

The content coding stays the server's, so that until the first rewritten byte is sent, a failure can
fall back on the original bytes.
"""

import logging
from collections.abc import Iterator

from agent.base import faults
from proxy_addons.codings import ERRORS, Coding
from proxy_addons.insertion import Inserter

MAX_COMPRESSION_RATIO = 1100  # More than gzip can achieve, so no real page exceeds it.

logger = logging.getLogger(__name__)


class _TooLarge(Exception):
    pass


class DocumentStream:
    """A mitmproxy stream callback: it is given each chunk and then b"", and must never raise.

    Without an inserter the document is only copied.
    """

    def __init__(self, coding: Coding, inserter: Inserter | None, limit: int) -> None:
        self._coding = coding
        self._inserter = inserter
        self._limit = limit
        self._copy: list[bytes] | None = []
        self._received = self._decoded = 0
        self._unsent: list[bytes] = []
        self._is_rewriting = False
        self._step = self._copy_only if inserter is None else self._rewrite

    @property
    def has_script(self) -> bool:
        return self._is_rewriting and self._inserter is not None and self._inserter.inserted

    def take_copy(self) -> bytes | None:
        """The server's document, decoded; None if it was too large or could not be read."""
        pieces, self._copy = self._copy, None
        return b"".join(pieces) if pieces else None

    def __call__(self, chunk: bytes) -> list[bytes]:
        self._received += len(chunk)
        if not self._is_rewriting:
            self._unsent.append(chunk)
        output: list[bytes] = []
        try:
            output.extend(self._step(chunk))
        except Exception as error:
            if not isinstance(error, (_TooLarge, *ERRORS)):
                logger.error(faults.describe(error))
            self._copy = None
            if self._is_rewriting:
                self._step = lambda chunk: iter(())
                output.extend(self._ending())
            else:
                self._step = self._unchanged
                output = list(self._unchanged(b""))
        if self._step == self._rewrite and any(output):
            self._is_rewriting = True
            self._unsent.clear()
        # One write is quicker than several, and an empty one would end the body.
        return [b"".join(output)] if any(output) else []

    def _unchanged(self, chunk: bytes) -> Iterator[bytes]:
        unsent, self._unsent = self._unsent, []
        return iter(unsent)

    def _copy_only(self, chunk: bytes) -> Iterator[bytes]:
        for _ in self._decode(chunk):
            pass
        return self._unchanged(chunk)

    def _rewrite(self, chunk: bytes) -> Iterator[bytes]:
        if not chunk:
            yield from self._ending() if self._is_rewriting else self._unchanged(chunk)
        for piece in self._decode(chunk):
            if text := self._with_script(piece):
                yield self._coding.encode(text)

    def _ending(self) -> Iterator[bytes]:
        if self._inserter and (rest := self._inserter.finish()):
            yield self._coding.encode(rest)
        yield self._coding.end()

    def _with_script(self, piece: bytes) -> bytes:
        if self._inserter is None:
            return piece
        try:
            return self._inserter.feed(piece)
        except Exception as error:
            logger.error(faults.describe(error))
            held, self._inserter = self._inserter.held, None
            return held + piece

    def _decode(self, chunk: bytes) -> Iterator[bytes]:
        most = self._limit + (MAX_COMPRESSION_RATIO * self._received if self._is_rewriting else 0)
        if not self._is_rewriting and self._received > most:
            raise _TooLarge
        for piece in self._coding.decode(chunk) if chunk else ():
            self._decoded += len(piece)
            if self._decoded > most:
                raise _TooLarge
            if self._decoded > self._limit:
                self._copy = None
            elif self._copy is not None:
                self._copy.append(piece)
            yield piece
