"""Steps that learn the curvature from the steps before them, where working it out costs too much."""

from collections import deque
from collections.abc import Callable

from ..arrays import Array

_MEMORY = 12


class PastSteps:
    """L-BFGS (Nocedal and Wright, algorithm 7.4), for a maximum."""

    def __init__(self) -> None:
        self._pairs: deque[tuple[Array, Array]] = deque(maxlen=_MEMORY)

    def __len__(self) -> int:
        return len(self._pairs)

    def remember(self, step: Array, fall: Array) -> None:
        """`fall` is that of the gradient. A step where the objective is not concave outdates all others."""
        if step @ fall > 0:
            self._pairs.append((step, fall))
        else:
            self._pairs.clear()

    def direction(self, gradient: Array, rough_step: Callable[[Array], Array]) -> Array:
        """`rough_step` divides a gradient by a first guess at the curvature."""
        shares = []
        for step, fall in reversed(self._pairs):
            shares.append(step @ gradient / (step @ fall))
            gradient = gradient - shares[-1] * fall
        direction = rough_step(gradient)
        for (step, fall), share in zip(self._pairs, reversed(shares), strict=True):
            direction = direction + (share - fall @ direction / (step @ fall)) * step
        return direction
