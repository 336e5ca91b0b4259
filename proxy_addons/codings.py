"""Content codings, undone and redone a piece at a time, since a few bytes can hold gigabytes."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Protocol

import brotli
import zstandard

PIECE = 1 << 20
ERRORS = (zlib.error, brotli.error, zstandard.ZstdError)


class Coding(Protocol):
    def decode(self, data: bytes) -> Iterator[bytes]:
        """What these bytes add to the body, in pieces of a few megabytes at most."""

    def encode(self, data: bytes) -> bytes:
        """Bytes from which a browser can get all the data so far. Speed comes before size."""

    def end(self) -> bytes: ...


class Identity:
    def decode(self, data: bytes) -> Iterator[bytes]:
        yield data

    def encode(self, data: bytes) -> bytes:
        return data

    def end(self) -> bytes:
        return b""


class Deflate:
    _EITHER_HEADER = 32 + zlib.MAX_WBITS
    _HEADER_STARTS = b"\x1f\x08\x18\x28\x38\x48\x58\x68\x78"

    def __init__(self, wbits: int = zlib.MAX_WBITS) -> None:
        self._decoder = zlib.decompressobj(self._EITHER_HEADER)
        self._encoder = zlib.compressobj(zlib.Z_BEST_SPEED, wbits=wbits)
        self._may_be_bare = wbits == zlib.MAX_WBITS

    def decode(self, data: bytes) -> Iterator[bytes]:
        # Browsers take "deflate" with or without the header that it should have.
        if self._may_be_bare and data[0] not in self._HEADER_STARTS:
            self._decoder = zlib.decompressobj(-zlib.MAX_WBITS)
        self._may_be_bare = False
        while not self._decoder.eof and (piece := self._piece(data)):
            yield piece
            data = self._decoder.unconsumed_tail

    def _piece(self, data: bytes) -> bytes:
        before = self._decoder.copy()
        try:
            return self._decoder.decompress(data, PIECE)
        except zlib.error:
            # Browsers show all that comes before the damage, and overlook a wrong checksum.
            sound = bytearray()
            with suppress(zlib.error):
                for index in range(len(data)):
                    sound += before.decompress(data[index : index + 1])
            if not sound:
                raise
            return bytes(sound)

    def encode(self, data: bytes) -> bytes:
        return self._encoder.compress(data) + self._encoder.flush(zlib.Z_SYNC_FLUSH)

    def end(self) -> bytes:
        return self._encoder.flush()


class Brotli:
    def __init__(self) -> None:
        self._decoder = brotli.Decompressor()
        self._encoder = brotli.Compressor(quality=0)

    def decode(self, data: bytes) -> Iterator[bytes]:
        while piece := self._decoder.process(data, output_buffer_limit=PIECE):
            yield piece
            data = b""

    def encode(self, data: bytes) -> bytes:
        return bytes(self._encoder.process(data) + self._encoder.flush())

    def end(self) -> bytes:
        return bytes(self._encoder.finish())


class Zstandard:
    _BROWSERS_WINDOW = 8 << 20
    # Its decoder has no limit of its own, but four bytes hold at most 128 KB.
    _SLICE = 128

    def __init__(self) -> None:
        decompressor = zstandard.ZstdDecompressor(max_window_size=self._BROWSERS_WINDOW)
        self._decoder = decompressor.decompressobj(read_across_frames=True)
        self._encoder = zstandard.ZstdCompressor(level=1).compressobj()

    def decode(self, data: bytes) -> Iterator[bytes]:
        for start in range(0, len(data), self._SLICE):
            if piece := self._decoder.decompress(data[start : start + self._SLICE]):
                yield piece

    def encode(self, data: bytes) -> bytes:
        return self._encoder.compress(data) + self._encoder.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)

    def end(self) -> bytes:
        return self._encoder.flush()


def _gzip() -> Deflate:
    return Deflate(wbits=16 + zlib.MAX_WBITS)


CODINGS: dict[str, Callable[[], Coding]] = {
    "": Identity,
    "identity": Identity,
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": Deflate,
    "br": Brotli,
    "zstd": Zstandard,
}
