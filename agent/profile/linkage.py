"""Agglomerative clustering, which finds both topics and the senses of a query."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray


def average_linkage(similarity: NDArray[np.float32]) -> Iterator[tuple[int, int, float]]:
    """Cluster by the nearest-neighbour chain, yielding (kept row, merged row, similarity).

    SciPy has this too, but importing it would cost the service too much memory.
    """
    similarity = np.minimum(similarity, similarity.T)  # Rounding must not let a chain loop.
    np.fill_diagonal(similarity, -np.inf)
    sizes = np.ones(len(similarity))
    chain: list[int] = []
    while np.count_nonzero(sizes) > 1:
        chain = chain or [int(sizes.argmax())]
        last = chain[-1]
        nearest = int(similarity[last].argmax())
        if len(chain) < 2 or similarity[last, nearest] > similarity[last, chain[-2]]:
            chain.append(nearest)
            continue
        pair = kept, joined = [chain.pop(), chain.pop()]
        yield kept, joined, float(similarity[kept, joined])
        similarity[kept] = similarity[:, kept] = np.average(similarity[pair], 0, sizes[pair])
        similarity[joined] = similarity[:, joined] = -np.inf
        sizes[pair] = sizes[pair].sum(), 0
