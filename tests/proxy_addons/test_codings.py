import gzip
import zlib
from functools import partial
from itertools import pairwise

import brotli
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from proxy_addons.codings import CODINGS

PEERS = {
    "gzip": ("gzip", gzip.compress, gzip.decompress),
    "deflate": ("deflate", zlib.compress, zlib.decompress),
    "bare deflate": ("deflate", partial(zlib.compress, wbits=-15), zlib.decompress),
    "br": ("br", partial(brotli.compress, quality=2), brotli.decompress),
    "zstd": ("zstd", zstandard.compress, partial(zstandard.decompress, max_output_size=10**6)),
}


@pytest.mark.parametrize("peer", PEERS)
@given(st.binary(min_size=1), st.integers(1, 2000), st.sets(st.integers(1, 80)))
def test_a_body_in_any_chunks_is_decoded_and_encoded_again(peer, unit, times, cuts):
    name, compress, decompress = PEERS[peer]
    sent, coding = compress(unit * times), CODINGS[name]()
    edges = [0, *sorted(cut for cut in cuts if cut < len(sent)), len(sent)]
    pieces = [piece for start, end in pairwise(edges) for piece in coding.decode(sent[start:end])]
    assert decompress(b"".join(map(coding.encode, pieces)) + coding.end()) == unit * times
