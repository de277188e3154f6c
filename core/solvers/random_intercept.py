"""A linear model with a random intercept for each group, by REML, from the groups' sums.

With ratio = group variance / residual variance, a group of total weight n and column sums s takes
ratio / (1 + ratio n) ssᵀ off the cross-products of [Z, y]. So one more pass than least squares is enough.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from ..arrays import Array
from ..memory import require_memory
from ..messages import FitlineError
from ..progress import checkpoint
from .absorbed import Root
from .blocks import Block, Matrix, sum_blocks
from .crossing import downward_crossing
from .least_squares import Solution, least_squares
from .triangular import invert, solve, stoppably, triangulate

# Of ratio × the mean group's weight: below the first the groups differ by nothing, above the last by all.
_LEAST_RATIO, _MOST_RATIO = 1e-9, 1e15
_MOST_RATIO_BY_SUBTRACTION = 1e4
_TRIED_RATIOS = np.geomspace(1e-2, 1e4, 7)
_ROUNDING = 1e-9
_MANY = 300  # columns


@dataclass(frozen=True)
class Satterthwaite:
    """What the degrees of freedom of a combination of the coefficients follow from, as in lmerTest."""

    growth: Array  # of the covariance with the ratio, in the coordinates where it is the identity
    uncertainty: Array  # half the covariance of the ratio and the log of the residual variance

    def growths(self, combinations: Array) -> Array:
        """Of each row's variance, where a row is a combination in those coordinates."""
        return np.asarray(
            np.einsum("ij,ij->i", stoppably(lambda rows: rows @ self.growth, combinations), combinations)
        )

    def df_at(self, slope: Array) -> Array:
        """Of a variance whose logarithm grows so fast with the ratio."""
        (of_ratio, shared), (_, of_variance) = self.uncertainty
        return np.asarray(1 / (of_ratio * slope**2 + 2 * shared * slope + of_variance))

    def df(self, combinations: Array) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            unit = combinations / np.abs(combinations).max(axis=1, keepdims=True, initial=0)
            return self.df_at(self.growths(unit) / np.einsum("ij,ij->i", unit, unit))

    def joint_df(self, combinations: Array) -> float:
        """Of an F test of them all (Fai and Cornelius, 1996)."""
        if len(combinations) > _MANY:  # the same axes, in a third of the time
            axes = stoppably(np.linalg.eigh, combinations @ combinations.T)[1].T @ combinations
        else:
            axes = np.linalg.svd(combinations, full_matrices=False)[2]
        return self.orthogonal_df(axes)

    def orthogonal_df(self, axes: Array) -> float:
        """The same for combinations that are uncorrelated already."""
        each = self.df(axes)
        if np.ptp(each) < 1e-8:
            return float(each.mean())
        mean = (each / (each - 2)).sum()
        return 2.0 if each.min() <= 2 else float(2 * mean / (mean - len(each)))


@dataclass(frozen=True, kw_only=True)
class GroupSolution(Solution):
    """RᵀR is ZᵀV⁻¹Z and `deviance` is the sum of squares under V, the covariance over the residual's."""

    ratio: float
    criterion: float  # -2 × the restricted log-likelihood of the solver's columns, less the weights' part
    unrestricted_criterion: Callable[[], float]  # the same at the maximum of the ordinary likelihood
    plain_root: Root
    groups: Array  # the codes that occur, in order
    sizes: Array  # each group's total weight
    gaps: Array  # each group's mean residual from the common fit
    means: Array  # each group's mean of each column of Z
    satterthwaite: Satterthwaite

    @property
    def columns_root(self) -> Root:
        return self.plain_root

    def places(self, codes: Array) -> Array:
        """Where each code is among `groups`, or -1."""
        lookup = np.full(max(int(codes.max(initial=0)), int(self.groups[-1])) + 1, -1)
        lookup[self.groups] = np.arange(len(self.groups))
        return lookup.take(codes)

    @cached_property
    def uncertainties(self) -> Array:
        """The variance of each effect, given the rows, over the residual variance."""
        return self.ratio / (1 + self.ratio * self.sizes)

    @cached_property
    def reliability(self) -> Array:
        """The share of its own gap that each group keeps."""
        return self.ratio * self.sizes / (1 + self.ratio * self.sizes)

    @cached_property
    def effects(self) -> Array:
        return np.asarray(self.reliability * self.gaps)


def random_intercept(matrix: Matrix, codes: Array, name: str = "the group") -> GroupSolution:
    """`codes` names each row's group by a whole number, zero or more. `name` is for messages."""
    plain = least_squares(matrix)
    assert plain.whole is not None
    occurs = np.bincount(codes) > 0
    groups, rank = np.flatnonzero(occurs), len(plain.kept)
    count, codes = len(groups), codes if occurs.all() else (occurs.cumsum() - 1)[codes]
    if count < 2:
        raise FitlineError(f"A random intercept needs two or more groups, and {name} has one.")
    if count == matrix.n:
        raise FitlineError(
            f"Each group of {name} has one row, so differences between groups cannot be told from "
            "differences between rows. Choose a column whose values repeat, or fit without groups."
        )
    require_memory(48 * count * matrix.width, f"A random intercept for {name}")
    factor = plain.whole.of_columns(np.append(plain.kept, matrix.width)).triangle
    if matrix.n <= rank or abs(factor[-1, -1]) <= 1e-13 * np.linalg.norm(factor[:, -1]):
        raise FitlineError("The predictors fit every row exactly, so nothing is left for groups to explain.")
    rotation = np.zeros((matrix.width + 1, rank + 1))
    rotation[[*plain.kept, -1]] = invert(factor)
    sizes, sums = _group_sums(matrix, codes, count)
    means = sums / sizes[:, None]
    profile = _Profile(matrix.n, matrix.n - rank, sizes, means @ rotation)
    if count - sizes @ np.square(profile.means[:, :-1]).sum(axis=1) < 1e-6:
        raise FitlineError(
            f"The predictors already give each group of {name} its own level, so nothing is left for a "
            "random intercept. Remove the predictor that names the groups, or fit without groups."
        )
    searched = profile.narrowed()
    ratio = searched.best_ratio(_MOST_RATIO_BY_SUBTRACTION)
    if ratio * sizes.mean() >= _MOST_RATIO_BY_SUBTRACTION * (1 - _ROUNDING):
        profile.within = _within_products(matrix, codes, rotation, profile.means)
        searched, ratio = profile, profile.best_ratio(_MOST_RATIO)
    if ratio * sizes.mean() >= _MOST_RATIO * (1 - _ROUNDING) or not profile.varies_within():
        raise FitlineError(
            f"Within each group of {name} the rows do not vary, apart from what the predictors explain. "
            "Keep one row for each group, and fit without groups."
        )

    r = profile.root(ratio) @ factor
    coefficients = np.zeros(matrix.width)
    coefficients[plain.kept] = solve(r[:-1, :-1], r[:-1, -1])
    fit = replace(
        plain, coefficients=coefficients, deviance=r[-1, -1] ** 2, root=Root.plain(r[:-1, :-1]), whole=None
    )
    return GroupSolution(
        **vars(fit),
        ratio=ratio,
        criterion=profile.criterion(ratio, r.diagonal()),
        unrestricted_criterion=partial(searched.unrestricted_criterion, float(factor[-1, -1])),
        plain_root=Root.plain(factor[:-1, :-1]),
        groups=groups,
        sizes=sizes,
        gaps=means[:, -1] - means[:, :-1] @ coefficients,
        means=means[:, :-1],
        satterthwaite=profile.satterthwaite(ratio),
    )


def _group_sums(matrix: Matrix, codes: Array, count: int) -> tuple[Array, Array]:
    """Each group's total weight, and its weighted sums of [Z, y]."""

    def work(block: Block) -> tuple[Array, Array]:
        own = codes[block.where].astype(np.intp, copy=False)
        sums = np.zeros((matrix.width + 1, count))
        for at, column in zip(block.dense_at, block.dense, strict=True):
            sums[at] = np.bincount(own, block.weighted(column), count)
        if block.coded is not None:
            entries = block.weighted(np.ones(len(own))), own, np.arange(len(own) + 1)
            sums[block.coded_at] = (sparse.csc_array(entries, (count, len(own))) @ block.coded).T.toarray()
        return np.bincount(own, block.weights, count), sums

    sizes, sums = sum_blocks(matrix, work, narrow=True)
    return sizes.astype(np.float64), sums.T


def _within_products(matrix: Matrix, codes: Array, rotation: Array, means: Array) -> Array:
    """From rows less their group's mean, for when that is too small a part to find by subtraction."""

    def work(block: Block) -> tuple[Array]:
        rows = block.times(rotation) - means[codes[block.where]]
        return (block.weighted(rows.T) @ rows,)

    return np.asarray(sum_blocks(matrix, work)[0])


def _weighted_products(rows: Array, weights: Array) -> Array:
    return np.asarray(stoppably(lambda scaled: scaled.T @ scaled, rows * np.sqrt(weights)[:, None]))


class _Profile:
    """REML as a function of the ratio alone, in coordinates where [Z, y] is orthonormal."""

    def __init__(self, n: int, df: int, sizes: Array, means: Array) -> None:
        self.n, self.df, self.sizes, self.means = n, df, sizes, means
        self.within = np.eye(means.shape[1]) - _weighted_products(self.means, sizes)

    def narrowed(self) -> "_Profile":
        """The same function of the ratio. The groups' means span at most one direction each."""
        count, width = self.means.shape
        if count >= width - 1:
            return self
        turned = triangulate(self.means[:, :-1].T).T
        return _Profile(self.n, self.df, self.sizes, np.column_stack([turned, self.means[:, -1]]))

    def _precisions(self, ratio: float) -> Array:
        """Of each group's mean."""
        return self.sizes / (1 + ratio * self.sizes)

    def varies_within(self) -> bool:
        """Whether the rows leave any degree of freedom after the groups and the predictors."""
        spare = self.n - len(self.sizes)
        return (
            spare >= len(self.within)
            or spare > (stoppably(np.linalg.eigvalsh, self.within[:-1, :-1]) > 1e-9).sum()
        )

    def root(self, ratio: float) -> Array:
        checkpoint()
        return np.asarray(
            lapack.dpotrf(self.within + _weighted_products(self.means, self._precisions(ratio)))[0]
        )

    def criterion(self, ratio: float, diagonal: Array, restricted: bool = True) -> float:
        """From the diagonal of the root, in any coordinates."""
        logs, df = 2 * np.log(np.abs(diagonal)), self.df if restricted else self.n
        spread = df * (1 + math.log(2 * math.pi / df) + logs[-1])
        return float(np.log1p(ratio * self.sizes).sum() + spread + (logs[:-1].sum() if restricted else 0))

    def unrestricted_criterion(self, unit: float) -> float:
        """`unit` is the length of the least-squares residuals, which these coordinates make 1."""
        ratio = self.best_ratio(_MOST_RATIO, restricted=False)
        return self.criterion(ratio, unit * self.root(ratio).diagonal(), restricted=False)

    def _slope(self, ratio: float, restricted: bool) -> float:
        """Of the log-likelihood in the ratio's logarithm, doubled."""
        precisions = self._precisions(ratio)
        shares = np.square(precisions) @ np.square(self.means @ invert(self.root(ratio)))
        gain = shares[:-1].sum() + self.df * shares[-1] if restricted else self.n * shares[-1]
        return ratio * float(gain - precisions.sum())

    def best_ratio(self, most: float, restricted: bool = True) -> float:
        """Uphill from the best of a few, since unequal groups can give the likelihood two peaks."""
        unit = 1 / float(self.sizes.mean())
        guess = min(
            _TRIED_RATIOS * unit,
            key=lambda ratio: self.criterion(ratio, self.root(ratio).diagonal(), restricted),
        )
        lowest = math.log(_LEAST_RATIO * unit)
        slope = cache(lambda logged: self._slope(math.exp(logged), restricted))
        best = downward_crossing(slope, math.log(guess), 1.2, lowest, math.log(most * unit))
        return 0.0 if best <= lowest else math.exp(best)

    def satterthwaite(self, ratio: float) -> Satterthwaite:
        """From the observed curvature of REML. At a ratio of zero the df are the residual ones."""
        precisions, whitened = self._precisions(ratio), self.means @ invert(self.root(ratio))
        first, second = (_weighted_products(whitened, precisions**power) for power in (2, 3))
        growth = first[:-1, :-1]
        if not ratio:
            return Satterthwaite(growth, np.diag([0, 1 / self.df]))
        of_ratio = (
            2 * second[:-1, :-1].trace()
            - np.square(growth).sum()
            - precisions @ precisions
            + 2 * self.df * (second[-1, -1] - first[-1, :-1] @ first[-1, :-1])
        )
        shared = self.df * first[-1, -1]
        adjugate = np.array([[self.df, -shared], [-shared, of_ratio]])
        return Satterthwaite(growth, adjugate / (of_ratio * self.df - shared**2))
