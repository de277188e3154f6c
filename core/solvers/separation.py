"""Whether a likelihood has no maximum, for the fits where Newton's method stalls before it can tell.

There is none exactly if some direction moves no row away from its outcome, and some row towards it
(Albert and Anderson, 1984). Such a direction cannot move a row that the stalled fit still misses.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Array
from ..progress import step, stoppable
from .blocks import Block, Blocks, View, map_blocks, sum_blocks
from .least_squares import solve_columns, whole_root
from .triangular import column_norms

_EPSILON = float(np.finfo(np.float64).eps)
_LEAST_MARGIN = 1e-11  # as a cosine; below it a row lies on the boundary
_ROWS_PER_ROUND = 500


@step("Testing for separation")
def is_separated(matrix: Blocks, kept: Array, signs: Array, missed: Array, guesses: Sequence[Array]) -> bool:
    """`signs` is the way each row's linear predictor gains. `guesses` are directions worth trying first."""
    boundary = _Boundary(matrix, kept, signs, missed)
    if not len(boundary.free):
        return False
    for guess in guesses:
        margins = boundary.margins(guess[boundary.free] * boundary.lengths)
        if margins.any() and margins.min() >= 0:
            return True
    return _has_separating_direction(boundary)


class _Boundary:
    """The directions that move no missed row, and how far each other row lies along them."""

    def __init__(self, matrix: Blocks, kept: Array, signs: Array, missed: Array) -> None:
        self.matrix = matrix
        whole = whole_root(
            View(matrix, lambda where: replace(matrix.block(where), weights=missed[where] * 1.0))
        )
        norms = whole.norms[:-1]
        held = solve_columns(whole, kept, _EPSILON * norms)
        assert held.root is not None
        self.free = np.setdiff1d(kept, held.kept)
        if not len(self.free):
            return
        directions = np.zeros((matrix.width, len(self.free)))
        directions[held.kept], directions[self.free, np.arange(len(self.free))] = -held.dependence, 1
        if not norms.all():
            (squares,) = sum_blocks(
                matrix,
                lambda block: (block.squares().transposed_times(np.ones(len(block.response))),),
                narrow=True,
            )
            norms = np.where(norms > 0, norms, np.sqrt(np.where(squares > 0, squares, 1)))
        self._norms, self.lengths = norms, column_norms(directions * norms[:, None])
        self._directions = directions / self.lengths
        squares = map_blocks(matrix, lambda block: block.squares().times(norms**-2.0), narrow=True)
        sizes = np.sqrt(np.concatenate(squares))
        self._scales = np.divide(signs, sizes, out=np.zeros(matrix.n), where=~missed & (sizes > 0))
        condition = np.linalg.norm(held.root.whitening(held.kept, matrix.width).lengths() * norms)
        self._tolerance = max(_LEAST_MARGIN, 100 * _EPSILON * float(condition))

    def margins(self, mixture: Array) -> Array:
        """How far a mixture of the directions moves each row towards its outcome; 0 within rounding."""
        direction = self._directions @ mixture
        moves = np.concatenate(map_blocks(self.matrix, lambda block: block.times(direction), narrow=True))
        moves *= self._scales
        return np.where(np.abs(moves) > self._tolerance * np.linalg.norm(direction * self._norms), moves, 0)

    def total(self) -> Array:
        """The sum of all rows' margins along each direction."""
        (total,) = sum_blocks(
            self.matrix, lambda block: (block.transposed_times(self._scales[block.where]),), narrow=True
        )
        return np.asarray(total @ self._directions)

    def rows(self, chosen: Array) -> Array:
        """The chosen rows' margins along each direction, scaled to unit length."""

        def work(block: Block) -> Array:
            return block.part(np.flatnonzero(chosen[block.where])).times(self._directions)

        rows = np.vstack(map_blocks(self.matrix, work, narrow=True)) * self._scales[chosen, None]
        return np.asarray(rows / column_norms(rows.T)[:, None])


def _has_separating_direction(boundary: _Boundary) -> bool:
    """The linear program of Konis (2007), given only the rows that its earlier answers got wrong."""
    from scipy.optimize import linprog  # slow to import, and seldom needed

    total, chosen = boundary.total(), np.zeros(boundary.matrix.n, bool)
    if not total.any():
        return False
    mixture = np.sign(total)
    while True:
        margins = boundary.margins(mixture)
        wrong = np.flatnonzero((margins < 0) & ~chosen)
        if not len(wrong):
            return bool(margins.max() > 1e3 * max(-margins.min(), 0))
        chosen[wrong[np.argsort(margins[wrong])[:_ROWS_PER_ROUND]]] = True
        program = partial(
            linprog,
            -total / np.abs(total).max(),
            -boundary.rows(chosen),
            np.zeros(chosen.sum()),
            bounds=(-1, 1),
            options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
        )
        best = stoppable(program)
        if best.x is None:  # undecided, and a blank misleads less than a number
            return True
        if np.abs(best.x).max() < 0.5:  # any direction that gains is stretched to a bound
            return False
        mixture = best.x
