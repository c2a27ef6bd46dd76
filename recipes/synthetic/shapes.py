"""The shapes of search arrays, as polygons of complex numbers within about the unit circle."""

import cmath
import math
from dataclasses import dataclass

Polygon = tuple[complex, ...]


@dataclass(frozen=True)
class Shape:
    outline: Polygon
    hole: Polygon = ()
    is_elongated: bool = False  # Whether turning it shows.
    has_word: bool = False  # As a button does.


def _star(corners: int, inner: float = 1) -> Polygon:
    """With `inner` at 1, a regular polygon."""
    return tuple(cmath.rect(inner if i % 2 else 1, math.tau * i / corners) for i in range(corners))


def _stretched(polygon: Polygon, x: float, y: float) -> Polygon:
    return tuple(complex(x * p.real, y * p.imag) for p in polygon)


def _mirrored(*upper_half: complex) -> Polygon:
    return upper_half + tuple(p.conjugate() for p in reversed(upper_half))


_DISC = _star(40)
_BOX = _mirrored(1 + 1j, -1 + 1j)
_CROSS = tuple(p * 1j**turn for turn in range(4) for p in (1 - 0.25j, 1 + 0.25j, 0.25 + 0.25j))

TRAINING_SHAPES = (
    *[Shape(_DISC)] * 3,
    *[Shape(_stretched(_BOX, 0.8, 0.8))] * 2,
    Shape(_DISC, hole=_stretched(_DISC, 0.7, 0.7)),
    Shape(_stretched(_BOX, 0.8, 0.8), hole=_stretched(_BOX, 0.6, 0.6)),
    Shape(_star(3)),
    Shape(_star(6)),
    Shape(_star(10, 0.45)),
    Shape(_CROSS),
    *[Shape(_stretched(_BOX, 1.1, 0.42), has_word=True)] * 2,
    *(Shape(_stretched(_BOX, 1, y), is_elongated=True) for y in (0.06, 0.12, 0.18, 0.25, 0.35)),
    *(Shape(_stretched(_DISC, 1, y), is_elongated=True) for y in (0.25, 0.45)),
    Shape(_stretched(_DISC, 1, 0.45), hole=_stretched(_DISC, 0.82, 0.27), is_elongated=True),
    Shape(_mirrored(1, 0.3 + 0.4j, 0.3 + 0.13j, -1 + 0.13j), is_elongated=True),  # An arrow.
    Shape(_mirrored(1, -1 + 0.35j), is_elongated=True),  # A wedge.
)

HELD_OUT_SHAPES = (
    Shape(_mirrored(1, -0.2 + 0.9j, -0.7 + 0.8j, -0.9 + 0.4j, -0.5)),  # A heart.
    Shape((*_mirrored(0.2 + 0.8j, -0.9 + 0.8j, -0.3)[::-1], 1)),  # A chevron.
    Shape(_star(5)),
    Shape(_stretched(_star(4), 1, 0.35), is_elongated=True),  # A lozenge.
    Shape(_mirrored(1 + 0.33j, 0.08j, -1 + 0.33j), is_elongated=True),  # A bow tie.
    Shape(_mirrored(1 + 0.1j, -0.6 + 0.1j, -0.6 + 0.4j, -1 + 0.4j), is_elongated=True),  # A T.
)
