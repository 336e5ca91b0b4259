"""Streaming decoders and encoders. Output comes in pieces, since a few bytes can inflate to GBs."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress

import brotli
import zstandard

PIECE = 1 << 20
ERRORS = (zlib.error, brotli.error, zstandard.ZstdError)


class Coding:
    """The identity coding, and the base of the others."""

    def decode(self, data: bytes) -> Iterator[bytes]:
        """Decompress the next chunk, in pieces of a few megabytes at most."""
        yield data

    def encode(self, data: bytes) -> bytes:
        """Compress and flush, so that a browser can decode all the data so far."""
        return data

    def end(self) -> bytes:
        return b""


class Deflate(Coding):
    _HEADER_STARTS = bytes(range(0x08, 0x80, 0x10))

    def __init__(self) -> None:
        self._decoder = zlib.decompressobj()
        self._encoder = zlib.compressobj(zlib.Z_BEST_SPEED)
        self._may_lack_header = True

    def decode(self, data: bytes) -> Iterator[bytes]:
        # Browsers take "deflate" with or without its zlib header.
        if self._may_lack_header and data[0] not in self._HEADER_STARTS:
            self._decoder = zlib.decompressobj(-zlib.MAX_WBITS)
        self._may_lack_header = False
        while not self._decoder.eof and (piece := self._piece(data)):
            yield piece
            data = self._decoder.unconsumed_tail

    def _piece(self, data: bytes) -> bytes:
        before = self._decoder.copy()
        try:
            return self._decoder.decompress(data, PIECE)
        except zlib.error:
            # Browsers show all that comes before the damage, and overlook a wrong checksum.
            intact = bytearray()
            with suppress(zlib.error):
                for index in range(len(data)):
                    intact += before.decompress(data[index : index + 1])
            if not intact:
                raise
            return bytes(intact)

    def encode(self, data: bytes) -> bytes:
        return self._encoder.compress(data) + self._encoder.flush(zlib.Z_SYNC_FLUSH)

    def end(self) -> bytes:
        return self._encoder.flush()


class Gzip(Deflate):
    """Stores ordinary pages uncompressed, since compressing would be our largest cost per page.

    Very large ones are compressed. zlib cannot change level mid-stream, so we write the framing.
    """

    _HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
    _LAST_BLOCK = b"\x03\0"
    _MAX_UNCOMPRESSED = 4 << 20

    def __init__(self) -> None:
        self._decoder = zlib.decompressobj(16 + zlib.MAX_WBITS)
        self._may_lack_header = False
        self._size = self._checksum = 0

    def encode(self, data: bytes) -> bytes:
        header = b"" if self._size else self._HEADER
        self._size += len(data)
        self._checksum = zlib.crc32(data, self._checksum)
        level = zlib.Z_BEST_SPEED if self._size > self._MAX_UNCOMPRESSED else zlib.Z_NO_COMPRESSION
        encoder = zlib.compressobj(level, wbits=-zlib.MAX_WBITS)
        return header + encoder.compress(data) + encoder.flush(zlib.Z_SYNC_FLUSH)

    def end(self) -> bytes:
        return self._LAST_BLOCK + struct.pack("<II", self._checksum, self._size % 2**32)


class Brotli(Coding):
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


class Zstandard(Coding):
    _BROWSERS_WINDOW = 8 << 20
    # The decoder cannot limit its output, so we limit its input: four bytes yield 128 KB at most.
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


CODINGS: dict[str, type[Coding]] = {
    "": Coding,
    "identity": Coding,
    "gzip": Gzip,
    "x-gzip": Gzip,
    "deflate": Deflate,
    "br": Brotli,
    "zstd": Zstandard,
}
