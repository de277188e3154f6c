"""Contour lines of a loss over two coefficients."""

from collections.abc import Iterable

import numpy as np
from contourpy import LineType, contour_generator

from ..arrays import Array

Table = dict[str, Array]
_TURN = np.linspace(0, 2 * np.pi, 97)
CIRCLE = np.array([np.cos(_TURN), np.sin(_TURN)])


def paths(pieces: Iterable[Array]) -> Table:
    """Several 2 × k arrays of points as one table, numbered by `series`."""
    listed = list(pieces)
    x, y = np.concatenate([np.empty((2, 0)), *listed], axis=1)
    return {"x": x, "y": y, "series": np.repeat(np.arange(len(listed)), [piece.shape[1] for piece in listed])}


def ellipses(centre: Array, root: Array, rises: Iterable[float]) -> Table:
    """Where |root · (point - centre)|² equals each rise: the exact contours of a sum of squares."""
    outline = np.linalg.solve(root, CIRCLE)
    return paths(centre[:, None] + np.sqrt(rise) * outline for rise in rises)


def contours(xs: Array, ys: Array, heights: Array, levels: Iterable[float]) -> Table:
    """Contours of any surface, given on a grid with one array row per y."""
    generator = contour_generator(xs, ys, heights, line_type=LineType.Separate)
    return paths(np.asarray(line).T for level in levels for line in generator.lines(level))
