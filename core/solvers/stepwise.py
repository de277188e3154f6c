"""A stepwise search over groups of columns for the least extended BIC (Chen and Chen, 2008)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from .blocks import Blocks
from .least_squares import Solution, solve_columns
from .newton import Pointwise, evaluate, newton_from
from .triangular import column_norms, invert, solve

Chosen = frozenset[int]
# A likelihood's quadratic forecast can be too gloomy, so this many moves are always tried in full.
_ALWAYS_TRIED = 3


@dataclass(frozen=True)
class Step:
    chosen: Chosen
    solution: Solution
    score: float


class Search:
    """Column 0 is always in. Group g has the columns `spans[g]`, and needs the groups `parents[g]`.

    `root` stands for the `n` rows. A likelihood also needs the rows themselves, with its `pointwise`.
    """

    def __init__(
        self,
        root: Array,
        n: int,
        rounding: Array,
        spans: Sequence[range],
        parents: Sequence[Chosen],
        likelihood: tuple[Blocks, Pointwise] | None,
    ) -> None:
        self.root, self.n, self.rounding, self.likelihood = root, n, rounding, likelihood
        self.spans, self.parents = spans, parents
        self.separating: set[int] = set()
        self._products = root.T @ root
        self._least_deviance = 1e-24 * self._products[-1, -1] + np.finfo(float).tiny
        self._most_df = max(n / 2, 2)  # nearer an exact fit, BIC rewards noise without limit
        # Zero, which gives the plain BIC, until the candidates outnumber the square root of the rows.
        self._gamma = max(1 - math.log(n) / 2 / math.log(max(len(spans), 2)), 0)

    def run(self, from_nothing: bool = True) -> list[Step]:
        """From nothing, and from what matters in the full model, to find terms that work only in pairs."""
        needed, full = frozenset[int](), None
        if len(self._products) - 1 <= self._most_df:
            full = self._fit(frozenset(range(len(self.spans))))
            drops = [] if full.solution.separated else self._forecast_drops(full, full.chosen)
            needed = frozenset(
                each for score, group in drops if score > full.score for each in (group, *self.parents[group])
            )
        routes = [self._walk(self._fit(frozenset()))] if from_nothing or not needed else []
        if not routes or not needed <= routes[0][-1].chosen:
            routes.append(self._walk(self._fit(needed, full)))
        return min(routes, key=lambda route: round(route[-1].score, 6))

    def _walk(self, start: Step) -> list[Step]:
        steps = [start]
        while not start.solution.separated and (better := self._improve(steps[-1])):
            steps.append(better)
        return steps

    def _improve(self, here: Step) -> Step | None:
        moves = sorted(self._forecasts(here), key=lambda move: move[0])
        hopeful = [move for at, (score, move) in enumerate(moves) if score < here.score or at < _ALWAYS_TRIED]
        if len(here.solution.kept) < len(self._columns(here.chosen)):  # others may do a group's work
            hopeful += [move for _, move in moves if move < here.chosen]
        for chosen in hopeful:
            there = self._fit(chosen, here)
            if there.solution.separated:
                self.separating |= chosen - here.chosen
            elif there.score < here.score:
                return there
        return None

    def _forecasts(self, here: Step) -> Iterator[tuple[float, Chosen]]:
        """Each move's score from the curvature here: exact for least squares, else a score or Wald test."""
        solution = here.solution
        assert solution.r is not None
        if self.likelihood:
            slope = evaluate(*self.likelihood, solution.coefficients, solution.coefficients)
            gradient, curvature = slope.gradient, slope.hessian
        else:
            gradient = (self.root[:, -1] - self.root[:, :-1] @ solution.coefficients) @ self.root[:, :-1]
            curvature = self._products[:-1, :-1]
        scale = np.sqrt(curvature.diagonal())
        scale = np.where(scale > 0, scale, 1)
        known = solve(solution.r, curvature[solution.kept], transposed=True) / scale
        novelty, pull = curvature.diagonal() / scale**2 - column_norms(known) ** 2, gradient / scale
        needed = frozenset().union(*(self.parents[group] for group in here.chosen))
        for score, group in self._forecast_drops(here, here.chosen - needed):
            yield score, here.chosen - {group}
        for group in sorted(set(range(len(self.spans))) - here.chosen - self.separating):
            chosen = here.chosen | self.parents[group] | {group}
            new = self._columns(chosen - here.chosen)[1:]
            if len(new) == 1:
                sizes, pulls = novelty[new], pull[new]
            else:
                own = curvature[np.ix_(new, new)] / scale[new] / scale[new, None]
                sizes, axes = np.linalg.eigh(own - known[:, new].T @ known[:, new])
                pulls = pull[new] @ axes
            if (real := sizes > 1e-12).any():
                gain = float((pulls[real] ** 2 / sizes[real]).sum())
                yield self._score(solution.deviance - gain, solution.df + real.sum(), len(chosen)), chosen

    def _forecast_drops(self, here: Step, groups: Chosen) -> Iterator[tuple[float, int]]:
        solution = here.solution
        assert solution.r is not None
        inverse = invert(solution.r)
        errors = column_norms(inverse.T)
        directions, t = inverse / errors[:, None], solution.coefficients[solution.kept] / errors
        for group in sorted(groups):
            own = slice(*np.searchsorted(solution.kept, [self.spans[group].start, self.spans[group].stop]))
            effects = t[own] if len(t[own]) < 2 else np.linalg.lstsq(directions[own], t[own])[0]
            deviance, df = solution.deviance + float(effects @ effects), solution.df - len(t[own])
            yield self._score(deviance, df, len(here.chosen) - 1), group

    def _fit(self, chosen: Chosen, near: Step | None = None) -> Step:
        solution = solve_columns(self.root, self._columns(chosen), self.rounding)
        if self.likelihood:
            start = np.zeros(len(solution.coefficients))
            if near and near.chosen < chosen:
                start[solution.kept] = near.solution.coefficients[solution.kept]
            elif near and np.isin(solution.kept, near.solution.kept).all():
                start[solution.kept] = _nearest(near.solution, solution.kept)
            solution = newton_from(*self.likelihood, replace(solution, coefficients=start))
        score = math.inf if solution.separated else self._score(solution.deviance, solution.df, len(chosen))
        return Step(chosen, solution, score)

    def _score(self, deviance: float, df: float, count: int) -> float:
        if df > self._most_df:
            return math.inf
        misfit = (
            deviance if self.likelihood else self.n * math.log(max(deviance, self._least_deviance) / self.n)
        )
        # Capped where it peaks, or a model would gain from the scarcity of models that large.
        choices = math.log(math.comb(len(self.spans), min(count, len(self.spans) // 2)))
        return float(misfit + df * math.log(self.n) + 2 * self._gamma * choices + 1e-5 * count)

    def _columns(self, chosen: Chosen) -> Array:
        return np.array([0, *(column for group in sorted(chosen) for column in self.spans[group])])


def _nearest(solution: Solution, columns: Array) -> Array:
    """The best coefficients on only some of a fit's columns, going by its curvature."""
    assert solution.r is not None
    own = solution.r[:, np.searchsorted(solution.kept, columns)]
    norms = column_norms(own)
    return np.asarray(
        np.linalg.lstsq(own / norms, solution.r @ solution.coefficients[solution.kept])[0] / norms
    )
