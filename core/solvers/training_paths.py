"""A penalised likelihood's path on each fold's training rows, starting from the path on all the rows.

With many rows the two lie close together, so two or three Newton steps lead from one to the other, and one
pass over the rows serves every fold and alpha. Gradients, curvatures and scales come from the training rows
alone. The objective is convex, so its minimum does not depend on the start, and nothing leaks.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from ..arrays import Array
from ..progress import checkpoint, step, tracked
from .active_set import Quadratic
from .blocks import Block, Blocks, in_parallel, map_blocks, stored
from .penalised import GOOD_PROGRESS, LikelihoodProblem, Scaling, curvature_root
from .roots import combined_root, root_of
from .tracking import each_in_parallel

T = TypeVar("T")

# With fewer rows, in all or per column, a fold's path lies too far from the whole table's.
_LEAST_ROWS, _LEAST_ROWS_EACH = 2000, 30
_MOST_CURVATURE_CELLS = 4_000_000  # held at once
# Alphas share a curvature while the rows' linear predictors move this far in all, as a root mean square.
_STRETCH = 0.2
# A rare level adds little to a step's length, so no coefficient may still move any one row by this much.
_SETTLED_ROW = 2e-3
_POOR_PROGRESS = 0.2  # of a squared step on the last
_TILE_ROWS, _TILE_CELLS = 1024, 50_000  # so that a tile of means stays in the cache


class Training(NamedTuple):
    parts: list[int]
    rows: Callable[[], Blocks]  # of those parts together


def training_paths(
    whole: LikelihoodProblem,
    trainings: Sequence[Training],
    parts: Sequence[Blocks],
    alphas: Array,
    path: Array,
) -> Array:
    """For each training set, a row of coefficients for each alpha. `path` is that of `whole`."""
    found = np.full((len(trainings), *path.shape), np.nan)
    width = whole.matrix.width
    at_once = _MOST_CURVATURE_CELLS // (len(parts) * width**2)
    is_near = at_once > 0 and whole.matrix.n >= max(_LEAST_ROWS, _LEAST_ROWS_EACH * width)
    if is_near:
        with step(stop=0.8):
            refits, stretches = _Refits(whole, trainings, parts), _stretches(whole.matrix, path)
            for group in tracked(np.unique(stretches // at_once)):
                rows = stretches // at_once == group
                found[:, rows] = refits.settled(alphas[rows], path[rows], stretches[rows] % at_once)
    # What did not settle, as when a fold holds most rows of a rare level, is fitted from nothing.
    with step(start=0.8 * is_near):
        for own, training in zip(found, tracked(trainings), strict=True):
            if (left := np.isnan(own[:, 0])).any():
                problem = LikelihoodProblem(training.rows(), whole.scaling.shape, whole.family)
                own[left] = problem.path(alphas[left])
    return found


def _stretches(matrix: Blocks, path: Array) -> Array:
    """Numbers the runs of alphas over which the curvature changes little, from 0 and without gaps."""
    moves = matrix.block(slice(0, min(matrix.n, _TILE_ROWS))).times(np.diff(path, axis=0, prepend=path[:1]).T)
    travelled = np.sqrt(np.square(moves).mean(axis=0)).cumsum()
    return np.unique(travelled // _STRETCH, return_inverse=True)[1]


class _Refits:
    def __init__(
        self, whole: LikelihoodProblem, trainings: Sequence[Training], parts: Sequence[Blocks]
    ) -> None:
        self.whole, self.trainings, self.parts = whole, trainings, parts
        # One row per part and one column per training set.
        self.members = np.array([[at in each.parts for each in trainings] for at in range(len(parts))])
        self.extents = np.max(
            map_blocks(whole.matrix, lambda block: np.abs(block.columns()[:-1]).max(axis=1)), 0
        )
        roots = list(in_parallel(root_of, parts))
        self.scalings = [
            Scaling.of_root(combined_root([roots[at] for at in each.parts]), whole.scaling.shape, each.rows)
            for each in trainings
        ]

    def settled(self, alphas: Array, path: Array, stretches: Array) -> Array:
        """Proximal Newton steps for every training set and alpha together. NaN where they are slow."""
        with step(stop=0.25):
            quadratics = self._quadratics(path, stretches)
            by_part = np.array(self._each_part(lambda at: self._gradients(self.parts[at], path)))
        gradients = np.tensordot(self.members.T, by_part, 1).reshape(-1, path.shape[1])
        sets, rows = np.divmod(np.arange(len(gradients)), len(path))
        points, last_lengths = path[rows], None
        found = np.full((len(self.trainings), *path.shape), np.nan)
        tolerance = self.whole.path_tolerance * self.whole.objective(alphas[-1], path[-1])
        while len(points):
            lengths, starts = np.empty(len(points)), points.copy()
            for at, (own, row) in enumerate(zip(sets.tolist(), rows.tolist(), strict=True)):
                gradient = gradients[at] / self.scalings[own].weight
                quadratic = quadratics[own][stretches[row]]
                points[at], lengths[at] = quadratic.newton_step(points[at], gradient, alphas[row])
            if last_lengths is not None:  # only a second step shows how fast they shrink
                done = (lengths < tolerance) & (lengths**2 <= GOOD_PROGRESS * tolerance * last_lengths)
                done &= (np.abs(points - starts) * self.extents).max(axis=1) < _SETTLED_ROW
                found[sets[done], rows[done]] = points[done]
                going = ~done & (lengths < _POOR_PROGRESS * last_lengths)
                sets, rows, points, lengths = sets[going], rows[going], points[going], lengths[going]
            with step(start=0.25):
                gradients = self._training_gradients(sets, points)
            finite = np.isfinite(gradients).all(axis=1)
            sets, rows, points, gradients = sets[finite], rows[finite], points[finite], gradients[finite]
            last_lengths = lengths[finite]
        return found

    def _quadratics(self, path: Array, stretches: Array) -> list[list[Quadratic]]:
        """For each training set and stretch, the curvature half way between the stretch's ends."""
        runs = np.split(path, np.flatnonzero(np.diff(stretches)) + 1)
        middles = [(run[0] + run[-1]) / 2 for run in runs]

        def roots_of(at: int) -> list[Array]:
            part = stored(self.parts[at])
            return [curvature_root(part, self.whole.family.pointwise, middle) for middle in middles]

        by_stretch = list(zip(*self._each_part(roots_of), strict=True))
        return [
            [scaling.quadratic(combined_root([roots[at] for at in each.parts])) for roots in by_stretch]
            for each, scaling in zip(self.trainings, self.scalings, strict=True)
        ]

    def _training_gradients(self, sets: Array, points: Array) -> Array:
        """Of each point, over the rows of its own training set."""
        gradients, uses = np.zeros(points.shape), self.members[:, sets]
        by_part = self._each_part(lambda at: self._gradients(self.parts[at], points[uses[at]]))
        for own, more in zip(uses, by_part, strict=True):
            gradients[own] += more
        return gradients

    @np.errstate(over="ignore", invalid="ignore")
    def _gradients(self, part: Blocks, points: Array) -> Array:
        """Of the total loss, downhill, for each row of `points`."""
        gradients, count = np.zeros(points.shape), _TILE_CELLS // _TILE_ROWS
        for block in _tiles(part) if len(points) else ():
            for first in range(0, len(points), count):
                means = self.whole.family.mean(block.linear(points[first : first + count].T).T)
                gradients[first : first + count] -= block.transposed_times(block.weighted(means).T).T
            gradients += block.transposed_times(block.weighted(block.response))
        return gradients

    def _each_part(self, work: Callable[[int], T]) -> list[T]:
        return each_in_parallel(work, range(len(self.parts)))


def _tiles(matrix: Blocks) -> Iterator[Block]:
    for start in range(0, matrix.n, _TILE_ROWS):
        checkpoint()
        yield matrix.block(slice(start, min(start + _TILE_ROWS, matrix.n)))
