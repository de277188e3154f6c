"""Gradient descent, with every step kept."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array


def descend(
    gradient: Callable[[int, Array], Array], start: Array, rate: float, steps: int, bound: float
) -> Array:
    """One array row per step. A diverging path ends where it passes `bound`."""
    path = [start]
    for step in range(steps):
        path.append(path[-1] - rate * gradient(step, path[-1]))
        if not np.abs(path[-1]).max() < bound:
            break
    return np.array(path)
