"""Fits the model of main text and writes its weights.

python -m tests.benchmarks.extraction_fit
"""

import warnings
from collections import Counter
from dataclasses import asdict

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from agent.text.block_features import Features, by_group
from agent.text.block_model import TREE_DEPTH, WEIGHTS, BlockModel, compressed
from agent.text.extraction import outlined
from tests.benchmarks.extraction_pages import news_pages, typed_pages, words_of
from tests.conftest import SHARED

LEAST_WEIGHT = 0.003  # Lighter blocks are sampled, since most blocks are a word or two of a menu.
NETWORKS = 3


def examples(sample):
    """A page's blocks as features, labels and weights. Each page weighs about the same."""
    outline, title, signs = outlined(sample.html)
    if not outline.blocks or not sample.text:
        return None
    page = Features(outline)
    blocks = [tuple(words_of(block.text)) for block in outline.blocks]
    true, lengths = _true_shares(blocks, sample.text), np.array([len(each) for each in blocks])
    weights = np.minimum(lengths / (lengths @ true + 100), 0.1)
    if sample.kind in ("forum", "documentation"):
        # The true text of a long page often stops early. We want the rest, so it is no error.
        is_like_true = by_group(page.path, true * page.prose) > 0.15 * (true @ page.prose)
        weights *= ~is_like_true | (true >= 0.5)
    weights /= max(1, weights.sum() / 3)
    taken = np.random.default_rng(sample.lot).random(len(blocks)) < weights / LEAST_WEIGHT
    table = page.table(sample.url, title, signs)
    return table[taken], true[taken] >= 0.5, np.maximum(weights[taken], LEAST_WEIGHT)


def fit(pages):
    table, labels, weights = map(np.concatenate, zip(*filter(None, pages), strict=True))
    weights /= weights.mean()
    return BlockModel(**_trees(table, labels, weights), **_network(table, labels, weights))


def _true_shares(blocks, truth):
    """How much of each block is in the true text, by runs of three words or as a whole line."""
    true_words = words_of(truth)
    runs, joined = set(_runs(true_words)), f" {' '.join(true_words)} "
    lines = {tuple(words_of(line)) for line in truth.splitlines()}
    everything = [word for block in blocks for word in block]
    found = np.zeros(len(everything))
    for at, run in enumerate(_runs(everything)):
        if run in runs:
            found[at : at + 3] = 1
    shares, copies = [], Counter(blocks)
    parts = np.split(found, np.cumsum([len(block) for block in blocks])[:-1])
    for block, part in zip(blocks, parts, strict=True):
        share = 0 if not block else 1 if block in lines else part.mean()
        if len(block) > 5:  # Any long block has a few runs in common with the text by chance.
            share = np.clip((share - 0.25) / 0.6, 0, 1)
        if share and copies[block] > 1:
            share *= min(1, max(1, joined.count(f" {' '.join(block)} ")) / copies[block])
        shares.append(share)
    return np.array(shares, float)


def _runs(words):
    return zip(words, words[1:], words[2:], strict=False)


def _trees(table, labels, weights):
    model = HistGradientBoostingClassifier(
        max_iter=150, learning_rate=0.08, max_depth=TREE_DEPTH, max_leaf_nodes=24, max_bins=31,
        min_samples_leaf=150, max_features=0.1, l2_regularization=30, early_stopping=False,
        random_state=0,
    ).fit(table, labels, sample_weight=weights)  # fmt: skip
    roots, nodes = [], []
    for (tree,) in model._predictors:  # scikit-learn has no public way to read these trees.
        roots.append(root := len(nodes))
        order = [0]
        for at, index in enumerate(order):
            node = tree.nodes[index]
            if node["is_leaf"]:
                value = node["value"] + (0 if root else model._baseline_prediction.item())
                nodes.append((0, np.inf, root + at, value))
            else:
                nodes.append((node["feature_idx"], node["num_threshold"], root + len(order), 0))
                order += [node["left"], node["right"]]
    feature, threshold, left, value = zip(*nodes, strict=True)
    return {
        "roots": np.int32(roots),
        "feature": np.int32(feature),
        "threshold": np.float32(threshold),
        "left": np.int32(left),
        "value": np.float32(value),
    }


def _network(table, labels, weights):
    """Several small networks, set side by side as one that averages their log odds."""
    inputs = compressed(table)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.1
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        networks = [
            MLPClassifier(
                (32,), alpha=0.5, max_iter=10, batch_size=256, learning_rate_init=0.002,
                random_state=seed,
            ).fit((inputs - mean) / spread, labels, sample_weight=weights)
            for seed in range(NETWORKS)
        ]  # fmt: skip
    hidden = np.hstack([each.coefs_[0] for each in networks]) / spread[:, None]
    arrays = {
        "lowest": inputs.min(axis=0),
        "highest": inputs.max(axis=0),
        "hidden": hidden,
        "hidden_bias": np.hstack([each.intercepts_[0] for each in networks]) - mean @ hidden,
        "output": np.hstack([each.coefs_[1][:, 0] for each in networks]) / NETWORKS,
        "output_bias": np.mean([each.intercepts_[1] for each in networks], axis=0),
    }
    return {name: np.float32(array) for name, array in arrays.items()}


if __name__ == "__main__":
    samples = (*typed_pages(SHARED), *news_pages(SHARED))
    model = fit(map(examples, samples))
    np.savez_compressed(WEIGHTS, **asdict(model))
