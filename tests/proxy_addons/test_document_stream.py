import gzip
import random
import tracemalloc
import zlib

import brotli
import pytest
import zstandard

from proxy_addons.codings import CODINGS
from proxy_addons.document_stream import DocumentStream
from proxy_addons.insertion import Inserter

LIMIT = 1_000_000
HEAD = b"<!doctype html><head>"
BODY = random.Random(1).randbytes(20_000).hex().encode()
EXPECTED = HEAD + b"<script>go()</script>" + BODY


def unzstd(data):
    return zstandard.ZstdDecompressor().decompressobj().decompress(data)


def two_frames(data):
    return zstandard.compress(data[:9]) + zstandard.compress(data[9:])


FORMS = {
    "identity": ("", bytes, bytes),
    "gzip": ("gzip", gzip.compress, gzip.decompress),
    "gzip and junk": ("gzip", lambda data: gzip.compress(data) + b"junk", gzip.decompress),
    "deflate": ("deflate", zlib.compress, zlib.decompress),
    "bare deflate": ("deflate", lambda data: zlib.compress(data, wbits=-15), zlib.decompress),
    "brotli": ("br", lambda data: brotli.compress(data, quality=4), brotli.decompress),
    "zstd": ("zstd", zstandard.compress, unzstd),
    "two zstd frames": ("zstd", two_frames, unzstd),
}


def passage_for(coding, inserter=Inserter):
    return DocumentStream(
        CODINGS[coding](),
        inserter and inserter(b"<script>go()</script>", str, has_charset=True),
        LIMIT,
    )


def through(stream, data, size=65_535):
    chunks = [*(data[start : start + size] for start in range(0, len(data), size)), b""]
    output = [piece for chunk in chunks for piece in stream(chunk)]
    assert all(output)
    return b"".join(output)


@pytest.mark.parametrize("size", [1, 7, 1400, 65_535])
@pytest.mark.parametrize("form", FORMS)
def test_every_coding_in_any_chunks(form, size):
    coding, encode, decode = FORMS[form]
    stream = passage_for(coding)
    assert decode(through(stream, encode(HEAD + BODY), size)) == EXPECTED
    assert stream.has_script
    assert stream.take_copy() == HEAD + BODY


@pytest.mark.parametrize("coding", ["gzip", "deflate", "br", "zstd"])
def test_a_body_that_is_not_what_it_claims_goes_through_as_it_is(coding):
    stream = passage_for(coding)
    assert through(stream, b"\xff" + HEAD + BODY, 1400) == b"\xff" + HEAD + BODY
    assert not stream.has_script
    assert stream.take_copy() is None


@pytest.mark.parametrize("trailer", [b"", b"\0" * 8], ids=["no checksum", "wrong checksum"])
def test_gzip_that_browsers_forgive_loses_nothing(trailer):
    data = gzip.compress(HEAD + BODY)[:-8] + trailer
    assert gzip.decompress(through(passage_for("gzip"), data, 1400)) == EXPECTED


def test_a_fault_of_ours_loses_no_byte_and_logs_none(caplog):
    class Faulty(Inserter):
        def feed(self, chunk):
            if self.held:
                raise ValueError(chunk)
            return super().feed(chunk)

    stream = passage_for("gzip", Faulty)
    assert gzip.decompress(through(stream, gzip.compress(HEAD + BODY, 0), 20)) == HEAD + BODY
    assert "ValueError" in caplog.text
    assert "html" not in caplog.text


@pytest.mark.parametrize("form", ["identity", "gzip"])
def test_without_an_inserter_the_bytes_are_the_servers(form):
    coding, encode, _ = FORMS[form]
    for text, copy in [(BODY, BODY), (BODY * 30, None)]:
        stream, data = passage_for(coding, None), encode(text)
        assert through(stream, data, 1400) == data
        assert stream.take_copy() == copy


def test_a_page_that_grows_past_the_limit_arrives_whole_but_is_not_copied():
    stream = passage_for("gzip")
    output = through(stream, gzip.compress(HEAD + BODY * 30, 1))
    assert gzip.decompress(output) == EXPECTED + BODY * 29
    assert stream.take_copy() is None


@pytest.mark.parametrize("form", ["gzip", "brotli", "zstd"])
def test_a_bomb_is_never_held_in_memory(form):
    coding, encode, decode = FORMS[form]
    noise, zeros = random.Random(2).randbytes(200_000), bytes(40_000_000)
    early, late = encode(HEAD + zeros), encode(HEAD + BODY + noise + zeros)
    tracemalloc.start()
    outputs = through(passage_for(coding), early), through(passage_for(coding), late, 4000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert outputs[0] == early
    assert decode(outputs[1]) == EXPECTED + noise + zeros
    assert peak < 20_000_000


def test_a_page_that_turns_into_a_bomb_beyond_any_gzip_is_cut_short():
    encoder, stream = brotli.Compressor(quality=4), passage_for("br")
    output = stream(encoder.process(HEAD + BODY) + encoder.flush())
    output += stream(encoder.process(bytes(60_000_000)) + encoder.finish()) + stream(b"")
    document = brotli.decompress(b"".join(output))
    assert document.startswith(EXPECTED)
    assert len(document) < 30_000_000
