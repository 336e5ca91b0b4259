"""The paper's Figure 4, as SVG: precision and recall against the threshold, by profile size."""

from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from agent.base.errors import Failure
from agent.evaluation import measures
from agent.evaluation.replay import Answer

THRESHOLDS = [step / 20 for step in range(20)]  # At 1 nothing is shown.
MAX_CURVES = 6
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # Okabe and Ito's.
_SIDE, _LEFT, _TOP, _GAP = 300, 50, 40, 70

type Curve = list[tuple[float, float]]


def draw(answers: Sequence[Answer]) -> str:
    by_size: dict[int, list[Answer]] = {}
    for answer in answers:
        if answer.episode.task == "search" and measures.labels(answer).any():
            by_size.setdefault(len(answer.episode.read), []).append(answer)
    if not by_size:
        raise Failure("The figure needs search episodes with results labelled relevant.")
    sizes = sorted(sorted(by_size, key=lambda size: -len(by_size[size]))[:MAX_CURVES])
    parts = [*_axes(0, "Precision"), *_axes(1, "Recall")]
    for number, (size, colour) in enumerate(zip(sizes, cycle(_COLOURS))):
        for panel, curve in enumerate(_curves(by_size[size])):
            points = " ".join(f"{_x(panel, x):.1f},{_y(y):.1f}" for x, y in curve)
            parts.append(
                f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
            )
        x, y = _x(1, 0.05), _y(0.05) - 18 * (len(sizes) - 1 - number)
        parts.append(f'<path d="M{x},{y - 4}h20" stroke="{colour}" stroke-width="2"/>')
        parts.append(_text(x + 26, y, f"{size} experiences", "start"))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_x(1, 1) + 20} {_y(0) + 50}"'
            ' font-family="sans-serif" font-size="13">',
            "<title>Precision and recall against the threshold, by profile size</title>",
            '<rect width="100%" height="100%" fill="white"/>',
            *parts,
            "</svg>\n",
        ]
    )


def _curves(answers: Sequence[Answer]) -> tuple[Curve, Curve]:
    truth = np.concatenate([measures.labels(answer) for answer in answers])
    precisions, recalls = [], []
    for threshold in THRESHOLDS:
        shown = np.concatenate([measures.shown(answer, threshold) for answer in answers])
        precision, recall, _, _ = precision_recall_fscore_support(
            truth, shown, average="binary", zero_division=0
        )
        recalls.append((threshold, recall))
        if shown.any():
            precisions.append((threshold, precision))
    return precisions, recalls


def _axes(panel: int, title: str) -> Iterator[str]:
    yield _text(_x(panel, 0.5), _TOP - 14, title)
    yield _text(_x(panel, 0.5), _y(0) + 38, "Relevance threshold")
    for tick in (0, 0.25, 0.5, 0.75, 1):
        x, y = _x(panel, tick), _y(tick)
        yield f'<path d="M{x},{_TOP}v{_SIDE}M{_x(panel, 0)},{y}h{_SIDE}" stroke="#ddd"/>'
        yield _text(x, _y(0) + 18, str(tick))
        yield _text(_x(panel, 0) - 6, y + 4, str(tick), "end")


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>'


def _x(panel: int, value: float) -> float:
    return _LEFT + panel * (_SIDE + _GAP) + value * _SIDE


def _y(value: float) -> float:
    return _TOP + (1 - value) * _SIDE
