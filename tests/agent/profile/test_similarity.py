import random

import numpy as np
import pytest

from agent.profile.similarity import Items, features, pairwise_cosines
from agent.text.description import Description, hashed


@pytest.mark.parametrize("understood", [True, False])
@pytest.mark.parametrize("count", [1, 3, 120])
def test_pairwise_cosines_are_the_products_of_the_features(count, understood):
    chance = random.Random(count)
    # Zipf's law gives both common terms and rare ones.
    terms = [
        {f"term{int(300 ** chance.random())}": chance.uniform(1, 3) for _ in range(30)}
        for _ in range(count)
    ]
    described = [Description(each, hashed(each), understood) for each in terms]
    items = Items.of(described, (f"{number % 7}.example" for number in range(count)))
    rows = features(items, counted_from=count // 3)
    errors = np.abs(pairwise_cosines(items, counted_from=count // 3) - rows @ rows.T)
    # The features are hashed, so a few terms collide.
    assert errors.mean() < 0.005 and errors.max() < 0.1
