"""The strokes of the indices and the outlines of the pips, each within a unit square."""

import numpy as np

from simulators.camera.artwork import Pixels


def arc(x: float, y: float, wide: float, tall: float, start: float = 0, end: float = 360) -> Pixels:
    turns = np.radians(np.linspace(start, end, 20))
    return np.stack([x + wide * np.cos(turns), y + tall * np.sin(turns)], axis=1)


def _line(*numbers: float) -> Pixels:
    return np.array(numbers, float).reshape(-1, 2)


_SIX = [arc(0.5, 0.68, 0.5, 0.32), arc(0.65, 0.62, 0.65, 0.62, 175, 290)]
STROKES = {
    "A": [_line(0, 1, 0.5, 0, 1, 1), _line(0.2, 0.68, 0.8, 0.68)],
    "2": [np.vstack([arc(0.5, 0.27, 0.48, 0.27, 180, 390), _line(0, 1, 1, 1)])],
    "3": [np.vstack([_line(0.05, 0, 0.95, 0), arc(0.48, 0.69, 0.52, 0.31, -100, 155)])],
    "4": [_line(0.75, 1, 0.75, 0, 0, 0.7, 1, 0.7)],
    "5": [np.vstack([_line(0.9, 0, 0.1, 0), arc(0.48, 0.68, 0.52, 0.32, -140, 150)])],
    "6": _SIX,
    "7": [_line(0, 0, 1, 0, 0.35, 1)],
    "8": [arc(0.5, 0.23, 0.42, 0.23), arc(0.5, 0.73, 0.5, 0.27)],
    "9": [1 - stroke for stroke in _SIX],
    "T": [_line(-0.1, 0, -0.1, 1), arc(0.72, 0.5, 0.36, 0.5)],
    "J": [np.vstack([_line(0.85, 0), arc(0.45, 0.75, 0.4, 0.25, 0, 180)]), _line(0.5, 0, 1, 0)],
    "Q": [arc(0.5, 0.47, 0.5, 0.47), _line(0.5, 0.7, 1.05, 1.05)],
    "K": [_line(0.05, 0, 0.05, 1), _line(0.95, 0, 0.05, 0.6), _line(0.35, 0.42, 1, 1)],
}

_HEART = np.vstack(
    [arc(0.25, 0.27, 0.25, 0.27, 140, 360), arc(0.75, 0.27, 0.25, 0.27, 180, 400), _line(0.5, 1)]
)
_STEM = _line(0.5, 0.5, 0.43, 0.88, 0.3, 1, 0.7, 1, 0.57, 0.88)
_LEAVES = [arc(x, y, 0.22, 0.19) for x, y in ((0.5, 0.18), (0.17, 0.58), (0.83, 0.58))]
PIPS = {
    "H": [_HEART],
    "D": [_line(0.5, 0, 0.72, 0.28, 1, 0.5, 0.72, 0.72, 0.5, 1, 0.28, 0.72, 0, 0.5, 0.28, 0.28)],
    "S": [(1 - _HEART) * (1, 0.82), _STEM],
    "C": [*_LEAVES, arc(0.5, 0.5, 0.07, 0.2), arc(0.5, 0.57, 0.2, 0.05), _STEM],
}


def _sides(*rows: float) -> list[tuple[float, float]]:
    return [(column, row) for row in rows for column in (-1, 1)]


# Where the pips lie, from -1 to 1 across and down.
LAYOUTS: dict[str, list[tuple[float, float]]] = {
    "A": [(0, 0)],
    "2": [(0, -1), (0, 1)],
    "3": [(0, -1), (0, 0), (0, 1)],
    "4": _sides(-1, 1),
    "5": [*_sides(-1, 1), (0, 0)],
    "6": _sides(-1, 0, 1),
    "7": [*_sides(-1, 0, 1), (0, -0.5)],
    "8": [*_sides(-1, 0, 1), (0, -0.5), (0, 0.5)],
    "9": [*_sides(-1, -1 / 3, 1 / 3, 1), (0, 0)],
    "T": [*_sides(-1, -1 / 3, 1 / 3, 1), (0, -2 / 3), (0, 2 / 3)],
}
