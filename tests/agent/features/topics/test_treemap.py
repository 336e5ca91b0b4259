from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.features.topics.treemap import treemap


@given(st.lists(st.integers(1, 10_000), max_size=20), st.floats(0.1, 10))
def test_boxes_are_in_proportion_and_do_not_overlap(sizes, aspect):
    boxes = treemap(sizes, aspect)
    areas = [box.width * box.height / 100**2 for box in boxes]
    assert areas == pytest.approx([size / sum(sizes) for size in sizes])
    for a, b in combinations(boxes, 2):
        across = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
        down = min(a.y + a.height, b.y + b.height) - max(a.y, b.y)
        assert min(across, down) < 1e-6
