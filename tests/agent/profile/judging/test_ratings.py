import numpy as np
import pytest

from agent.profile.judging.ratings import predict
from agent.text.encoder import unit

SUBJECTS, DIMENSIONS = 10, 200


def texts(chance, centres, count):
    """Vectors scattered around some subjects, and the subject of each."""
    subjects = np.arange(count) % len(centres)
    return unit(centres[subjects] + 1.3 * unit(chance.normal(size=(count, DIMENSIONS)))), subjects


def relevances(documents, cases, ratings):
    found = predict(documents @ cases.T, cases @ cases.T, np.array(ratings, np.int8))
    return found.applied_to(np.zeros(len(documents)))


@pytest.fixture
def chance():
    return np.random.default_rng(0)


@pytest.fixture
def centres(chance):
    return unit(chance.normal(size=(SUBJECTS, DIMENSIONS)))


@pytest.mark.parametrize("count", [40, 400])
@pytest.mark.parametrize("liked", [1, 3, 6, 9, 10])
def test_the_liked_subjects_are_shown(chance, centres, count, liked):
    (cases, rated), (documents, subjects) = (texts(chance, centres, n) for n in (count, 500))
    shown = relevances(documents, cases, np.where(rated < liked, 1, -1)) >= 0.5
    assert shown[subjects < liked].mean() > 0.7
    assert (subjects[shown] < liked).mean() > 0.8


@pytest.mark.parametrize("share", [0.1, 0.3, 0.6, 0.9])
def test_the_share_shown_follows_even_ratings_without_a_pattern(chance, centres, share):
    (cases, _), (documents, _) = (texts(chance, centres, n) for n in (200, 500))
    ratings = chance.permutation(np.where(np.arange(200) < 200 * share, 1, -1))
    assert share / 2 < (relevances(documents, cases, ratings) >= 0.5).mean() < 2 * share


@pytest.mark.parametrize("liked", [1, 4, 5])
def test_ratings_do_not_show_other_subjects(chance, centres, liked):
    (cases, rated), (documents, _) = texts(chance, centres[:5], 100), texts(chance, centres[5:], 50)
    assert relevances(documents, cases, np.where(rated < liked, 1, -1)).max() < 0.3


def test_the_say_of_ratings_grows_with_their_number(chance, centres):
    (cases, rated), (documents, _) = (texts(chance, centres[:2], 40) for _ in range(2))
    says = []
    for count in (0, 1, 4, 40):
        ratings = (np.where(rated, -1, 1) * (np.arange(40) < count)).astype(np.int8)
        says.append(predict(documents @ cases.T, cases @ cases.T, ratings).raising.mean())
    assert says == sorted(says)
    assert says[0] == 0 and says[1] < 0.1 and says[-1] > 0.9


def test_a_subject_that_is_mostly_read_is_not_decided_by_its_few_ratings(chance, centres):
    (cases, subjects), (documents, about) = (texts(chance, centres[:3], 90) for _ in range(2))
    ratings = np.choose(subjects, [0, 1, -1]).astype(np.int8)
    ratings[[0, 3, 6]] = -1
    says = predict(documents @ cases.T, cases @ cases.T, ratings).lowering
    assert says[about == 0].mean() < 0.4 and says[about == 2].mean() > 0.9


def test_likes_alone_lower_nothing(chance, centres):
    (cases, subjects), (documents, _) = (texts(chance, centres, 100) for _ in range(2))
    found = predict(documents @ cases.T, cases @ cases.T, (subjects < 5).astype(np.int8))
    before = chance.random(100)
    assert (found.applied_to(before) >= before).all()
