import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

from agent.profile.linkage import average_linkage
from agent.profile.ontology.mapping import Ontology
from agent.profile.topics.grouping import find_groups
from tests.support.subjects import Reader


def groups_of(subjects, limit=20, depth=4):
    reader = Reader()
    vectors = np.array([reader.vector(subject) for subject in subjects])
    groups = find_groups(
        vectors @ vectors.T, vectors @ vectors.T, vectors, Ontology(), limit, depth
    )
    return [sorted({subjects[row] for row in group}) for group in groups]


@pytest.mark.parametrize("seed", range(5))
def test_the_linkage_agrees_with_scipy(seed):
    points = np.random.default_rng(seed).normal(size=(40, 8))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    levels = [1 - level for _, _, level in average_linkage(points @ points.T)]
    assert sorted(levels) == pytest.approx(linkage(points, "average", "cosine")[:, 2])


def test_unrelated_subjects_get_no_common_parent():
    assert sorted(groups_of(["a"] * 20 + ["b"] * 20)) == [["a"], ["b"]]


def test_the_limits_hold():
    subjects = [f"{top}/{below}" for top in "ab" for below in "xy"] * 10
    assert len(groups_of(subjects)) == 6
    assert len(groups_of(subjects, limit=3)) == 3
    flat = groups_of(subjects, depth=1)
    assert sum(map(len, flat)) == 4


@pytest.mark.parametrize("value, expected", [(0, []), (1, [frozenset(range(50))])])
def test_empty_pages_and_duplicates(value, expected):
    same = np.full((50, 50), value, np.float32)
    assert find_groups(same, same, same, Ontology(), 20, 4) == expected
