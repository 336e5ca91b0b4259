"""Lays topics out as rectangles whose areas follow their sizes."""

from collections.abc import Sequence
from typing import NamedTuple


class Box(NamedTuple):
    """A rectangle in per cent of the whole, so that the picture stretches and its text does not."""

    x: float
    y: float
    width: float
    height: float


def treemap(sizes: Sequence[float], aspect: float) -> list[Box]:
    """A box for each positive size, near square if the whole has this ratio of width to height."""

    def divide(sizes: Sequence[float], box: Box) -> list[Box]:
        if len(sizes) <= 1:
            return [box] * len(sizes)
        total = sum(sizes)
        cut = min(range(1, len(sizes)), key=lambda at: abs(sum(sizes[:at]) - total / 2))
        share = sum(sizes[:cut]) / total
        if box.width * aspect >= box.height:
            first = box._replace(width=box.width * share)
            rest = box._replace(x=box.x + first.width, width=box.width - first.width)
        else:
            first = box._replace(height=box.height * share)
            rest = box._replace(y=box.y + first.height, height=box.height - first.height)
        return divide(sizes[:cut], first) + divide(sizes[cut:], rest)

    return divide(sizes, Box(0, 0, 100, 100))
