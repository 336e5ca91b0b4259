"""The chance that a block is main text: the mean opinion of boosted trees and a small network.

`python -m tests.benchmarks.extraction_fit` writes the weights, from pages of WCXB (Foley, 2026;
CC BY 4.0) and of Zyte's article extraction benchmark (MIT). They are evaluated with numpy, because
scikit-learn is slow to import and its saved models do not outlast its versions.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agent.text.block_features import Column, Table

WEIGHTS = Path(__file__).with_name("block_model.npz")
TREE_DEPTH = 6
BATCH = 2000  # Blocks at a time, which bounds the memory that a huge page takes.


@dataclass(frozen=True)
class BlockModel:
    # The nodes of all trees. A node's children are adjacent, and a leaf leads back to itself.
    roots: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: Table
    left: NDArray[np.int32]
    value: Table
    # The network, and the range of its inputs in fitting, beyond which it would only guess.
    lowest: Table
    highest: Table
    hidden: Table
    hidden_bias: Table
    output: Table
    output_bias: Table

    def chances(self, table: Table) -> Column:
        batches = np.split(table, range(BATCH, len(table), BATCH))
        odds = np.hstack([(self._trees(rows), self._network(rows)) for rows in batches])
        return np.asarray((1 + np.tanh(odds / 2)).mean(axis=0) / 2, float)

    def _trees(self, rows: Table) -> Table:
        cells, offsets = rows.ravel(), np.arange(len(rows))[:, None] * rows.shape[1]
        nodes = np.tile(self.roots, (len(rows), 1))
        for _ in range(TREE_DEPTH):
            goes_right = cells.take(offsets + self.feature.take(nodes)) > self.threshold.take(nodes)
            nodes = self.left.take(nodes) + goes_right
        return np.asarray(self.value.take(nodes).sum(axis=1))

    def _network(self, rows: Table) -> Table:
        inputs = compressed(rows).clip(self.lowest, self.highest)
        # Unlike `@`, einsum starts no threads, whose spinning counts against the worker's deadline.
        layer = np.einsum("bi,ih->bh", inputs, self.hidden) + self.hidden_bias
        return np.asarray((layer.clip(0) * self.output).sum(axis=1) + self.output_bias)


def compressed(table: Table) -> Table:
    """Brings counts and shares to a like scale."""
    return np.arcsinh(table * np.float32(4))


@cache
def fitted() -> BlockModel:
    with np.load(WEIGHTS) as arrays:
        return BlockModel(**arrays)
