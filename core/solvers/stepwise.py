"""A stepwise search over groups of columns for the least extended BIC (Chen and Chen, 2008)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..progress import checkpoint
from .absorbed import Products, Root
from .blocks import Blocks
from .least_squares import Solution, solve_columns
from .newton import Evaluation, Pointwise, curvature, evaluate, newton_from
from .triangular import column_norms, invert

Chosen = frozenset[int]
# A likelihood's quadratic forecast can be too gloomy, so this many moves are always tried in full.
_ALWAYS_TRIED = 3
_LEAST_NOVELTY = 1e-12  # of a column's squared length, beside the chosen ones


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
        root: Root,
        n: int,
        rounding: Array,
        spans: Sequence[range],
        parents: Sequence[Chosen],
        likelihood: tuple[Blocks, Pointwise] | None,
    ) -> None:
        self.root, self.n, self.rounding, self.likelihood = root, n, rounding, likelihood
        self.spans, self.parents = spans, parents
        self.separating: set[int] = set()
        self._products = None if likelihood else _products_of(root)
        self._least_deviance = 1e-24 * root.norms[-1] ** 2 + np.finfo(float).tiny
        self._starts, self._stops = np.array([(span.start, span.stop) for span in spans]).T
        # Most groups are one column that needs no other, and these are scored together.
        self._is_simple = np.array(
            [
                len(span) == 1 and not needs and not root.is_absorbed[span.start]
                for span, needs in zip(spans, parents, strict=True)
            ]
        )
        self._most_df = max(n / 2, 2)  # nearer an exact fit, BIC rewards noise without limit
        # Zero, which gives the plain BIC, until the candidates outnumber the square root of the rows.
        self._gamma = max(1 - math.log(n) / 2 / math.log(max(len(spans), 2)), 0)

    def run(self, from_nothing: bool = True) -> list[Step]:
        """From nothing, and from what matters in the full model, to find terms that work only in pairs."""
        needed, full = frozenset[int](), None
        if len(self.root) - 1 <= self._most_df:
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
        needed = frozenset().union(*(self.parents[group] for group in here.chosen))
        drops = list(self._forecast_drops(here, here.chosen - needed))
        moves = sorted([*drops, *self._forecast_adds(here)], key=lambda move: move[0])
        hopeful = [
            group for at, (score, group) in enumerate(moves) if score < here.score or at < _ALWAYS_TRIED
        ]
        if len(here.solution.kept) < len(self._columns(here.chosen)):  # others may do a group's work
            hopeful += [group for _, group in sorted(drops)]
        for group in hopeful:
            chosen = here.chosen - {group} if group in here.chosen else self._with(here, group)
            there = self._fit(chosen, here)
            if there.solution.separated:
                self.separating |= chosen - here.chosen
            elif there.score < here.score:
                return there
        return None

    def _with(self, here: Step, group: int) -> Chosen:
        return here.chosen | self.parents[group] | {group}

    def _forecast_adds(self, here: Step) -> Iterator[tuple[float, int]]:
        """Each score from the curvature here: exact for least squares, and otherwise a score test."""
        solution, rest = here.solution, np.flatnonzero(~self.root.is_absorbed)
        assert solution.root is not None
        products, gradient, slope = self._derivatives(solution.coefficients)
        scale = np.sqrt(products.corner.diagonal())
        scale = np.where(scale > 0, scale, 1)
        known = solution.root.solve_transposed(_rows_of(products, solution.kept)) / scale
        novelty, pull = products.corner.diagonal() / scale**2 - column_norms(known) ** 2, gradient / scale

        is_open = np.ones(len(self.spans), bool)
        is_open[list(here.chosen | self.separating)] = False
        groups = np.flatnonzero(is_open & self._is_simple)
        places = np.searchsorted(rest, self._starts[groups])
        groups, places = (each[novelty[places] > _LEAST_NOVELTY] for each in (groups, places))
        deviances = solution.deviance - pull[places] ** 2 / novelty[places]
        scores = self._scores(deviances, solution.df + 1, len(here.chosen) + 1)
        yield from zip(scores.tolist(), groups.tolist(), strict=True)

        for group in np.flatnonzero(is_open & ~self._is_simple).tolist():
            checkpoint()
            chosen = self._with(here, group)
            new = self._columns(chosen - here.chosen)[1:]
            if self.root.is_absorbed[new].any():
                deviance, df = self._with_large_factor(solution, chosen, slope)
            else:
                new = np.searchsorted(rest, new)
                own = products.corner[np.ix_(new, new)] / scale[new] / scale[new, None]
                sizes, axes = np.linalg.eigh(own - known[:, new].T @ known[:, new])
                real = sizes > _LEAST_NOVELTY
                deviance = solution.deviance - float(((pull[new] @ axes)[real] ** 2 / sizes[real]).sum())
                df = solution.df + real.sum()
            if df > solution.df:
                yield self._score(deviance, df, len(chosen)), group

    def _derivatives(self, coefficients: Array) -> tuple[Products, Array, Evaluation | None]:
        """The curvature, the gradient of the columns that are not absorbed, and a likelihood's whole pass."""
        root = self.root
        if self.likelihood:
            slope = evaluate(*self.likelihood, coefficients, coefficients)
            return slope.products, np.append(slope.gradient, 0)[~root.is_absorbed], slope
        assert self._products is not None
        residuals = root.times(np.append(-coefficients, 1))
        gradient = residuals[: root.absorbed] @ root.side + residuals[root.absorbed :] @ root.corner
        return self._products, gradient, None

    def _with_large_factor(
        self, near: Solution, chosen: Chosen, slope: Evaluation | None
    ) -> tuple[float, float]:
        """The forecast deviance and the df. Such a factor's block is diagonal, so a whole solve is cheap."""
        plain = solve_columns(self.root, self._columns(chosen), self.rounding)
        if self.likelihood is None or slope is None:
            return plain.deviance, plain.df
        root = curvature(*self.likelihood, near.coefficients, plain.kept, slope)
        half = root.solve_transposed(slope.gradient[plain.kept])
        return near.deviance - float(half @ half), plain.df

    def _forecast_drops(self, here: Step, groups: Chosen) -> Iterator[tuple[float, int]]:
        """Exact for least squares, and otherwise a Wald test."""
        if not groups:
            return
        solution, root = here.solution, here.solution.root
        assert root is not None
        rest, inverse = solution.kept[~root.is_absorbed], invert(root.corner)
        errors, estimates = column_norms(inverse.T), solution.coefficients[solution.kept]
        directions, t = inverse / errors[:, None], solution.coefficients[rest] / errors
        every = np.array(sorted(groups), np.intp)
        ends = self._starts[every], self._stops[every]
        (firsts, lasts), own = np.searchsorted(solution.kept, ends), np.searchsorted(rest, ends)
        is_single = (lasts - firsts == 1) & (own[1] - own[0] == 1)
        deviances = solution.deviance + t[own[0, is_single]] ** 2
        scores = self._scores(deviances, solution.df - 1, len(here.chosen) - 1)
        yield from zip(scores.tolist(), every[is_single].tolist(), strict=True)
        for at in np.flatnonzero(~is_single).tolist():
            first, last, columns = firsts[at], lasts[at], slice(*own[:, at])
            if root.is_absorbed[first:last].any():
                staying, change = np.r_[:first, last : len(estimates)], estimates.copy()
                change[staying] -= _nearest(solution, solution.kept[staying])
                effects = root.times(change)
            else:
                effects = np.linalg.lstsq(directions[columns], t[columns])[0]
            deviance, df = solution.deviance + float(effects @ effects), solution.df - (last - first)
            yield self._score(deviance, df, len(here.chosen) - 1), int(every[at])

    def _fit(self, chosen: Chosen, near: Step | None = None) -> Step:
        checkpoint()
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
        return float(self._scores(np.asarray(deviance), df, count))

    def _scores(self, deviances: Array, df: float, count: int) -> Array:
        """Of models that have this df and this many groups."""
        if df > self._most_df:
            return np.full(deviances.shape, math.inf)
        if not self.likelihood:
            deviances = self.n * np.log(np.maximum(deviances, self._least_deviance) / self.n)
        # Capped where it peaks, or a model would gain from the scarcity of models that large.
        choices = math.log(math.comb(len(self.spans), min(count, len(self.spans) // 2)))
        return np.asarray(deviances + df * math.log(self.n) + 2 * self._gamma * choices + 1e-5 * count)

    def _columns(self, chosen: Chosen) -> Array:
        return np.array([0, *(column for group in sorted(chosen) for column in self.spans[group])])


def _products_of(root: Root) -> Products:
    corner = (
        root.side.T @ root.side + root.corner.T @ root.corner
        if root.absorbed
        else root.corner.T @ root.corner
    )
    return Products(root.is_absorbed, root.diagonal**2, root.diagonal[:, None] * root.side, corner)


def _rows_of(products: Products, columns: Array) -> Array:
    """The products of some columns with each of those that are not absorbed."""
    is_level, levels_so_far = products.is_absorbed[columns], products.is_absorbed.cumsum()[columns]
    rows = np.empty((len(columns), len(products.corner)))
    rows[is_level] = products.side[levels_so_far[is_level] - 1]
    rows[~is_level] = products.corner[(columns - levels_so_far)[~is_level]]
    return rows


def _nearest(solution: Solution, columns: Array) -> Array:
    """The best coefficients on only some of a fit's columns, going by its curvature."""
    root, estimates = solution.root, solution.coefficients[solution.kept]
    assert root is not None
    staying = np.searchsorted(solution.kept, columns)
    if root.is_absorbed[staying].any():
        leaving = np.delete(np.arange(len(estimates)), staying)
        smaller, along, _ = root.regress(staying, leaving)
        return np.asarray(estimates[staying] + smaller.solve(along @ estimates[leaving]))
    own = root.columns(staying)
    norms = column_norms(own)
    return np.asarray(np.linalg.lstsq(own / norms, root.times(estimates))[0] / norms)
