"""The exact minimum of a quadratic plus an elastic-net penalty, by guessing which coefficients are zero.

Given the signs, the minimum solves one linear system. Move towards it, drop a coefficient that reaches
zero on the way, and admit those whose gradient beats the penalty (Osborne, Presnell and Turlach, 2000).
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from ..arrays import Array
from ..messages import FitlineError
from .triangular import column_norms, invert, less_outer, solve, solve_products, triangulate, without_columns

# Columns have unit length in here, so these are relative.
_LEAST_PIVOT = 1e-5  # below it, Cholesky has lost too many digits
_LEAST_CURVATURE = 1e-26  # turns a flat direction into a long step, which ends where a coefficient is zero
_LEAST_DUAL_RIDGE = 1e-9
_ROUNDING = 1e-14
_LEAST_TO_UPDATE = 40  # columns; a smaller factor is as quickly made anew
# Twin columns tie under the lasso. This much extra penalty per position lets the earlier one win.
_TIE_BREAK = 1e-12


@dataclass
class _Search:
    """Where a search stands. `r` is the factor for the active columns in their order, if it is known."""

    point: Array
    gradient: Array
    active: Array
    r: Array | None = None


class Quadratic:
    """Minimises ½‖root·w‖² - linearᵀw + alpha × (l1_ratio × Σ|f·w| + (1 - l1_ratio)/2 × Σ(f·w)²).

    f is `factors`. An intercept is the first column and is free. Any other column whose factor is 0
    stays at zero.
    """

    def __init__(self, root: Array, factors: Array, l1_ratio: float, intercept: bool) -> None:
        self.root, self.l1_ratio, self.intercept = root, l1_ratio, intercept
        self._used = np.flatnonzero(factors)
        columns = root.T[self._used]
        if intercept:
            self._mass = root[:, 0] @ root[:, 0]
            self._means = columns @ root[:, 0] / self._mass
            columns = less_outer(columns, self._means, root[:, 0])
        self._norms = column_norms(columns.T)
        self._norms[self._norms == 0] = 1
        columns /= self._norms[:, None]
        self._columns = columns
        self._factors = factors[self._used] / self._norms
        self._l1 = l1_ratio * self._factors * (1 + _TIE_BREAK * np.arange(len(columns)))
        self._l2 = (1 - l1_ratio) * self._factors**2
        self._gram = columns @ columns.T if len(columns) <= len(root) else None
        self._last_kernel: tuple[bytes, Array] = b"", np.zeros(0)

    def minimise(self, linear: Array, alphas: Array, start: Array) -> Array:
        """A row of coefficients for each of some distinct alphas, each search starting from the last."""
        target, point = self._reduced(linear), start[self._used] * self._norms
        search = _Search(point, target - self._times(point), point.nonzero()[0])
        found = np.empty((len(alphas), len(point)))
        earlier, largest_pull = search.gradient, float(np.abs(target).max(initial=0))
        for row, alpha in enumerate(alphas):
            if self.l1_ratio:
                latest = search.gradient
                if row > 1:  # a lasso path is linear between its turns, which foretells who enters
                    onward = (alpha - alphas[row - 1]) / (alphas[row - 1] - alphas[row - 2])
                    search.gradient = latest + onward * (latest - earlier)
                self._search(search, target, alpha, largest_pull)
                earlier = latest
            elif len(point):
                search.point = self._solve(_Search(point, target, np.arange(len(point))), alpha, target)
            found[row] = search.point
        found /= self._norms
        coefficients = np.zeros((len(alphas), len(start)))
        ever = found.any(axis=0)  # few, under a wide lasso
        coefficients[:, self._used[ever]] = found[:, ever]
        if self.intercept:
            coefficients[:, 0] = linear[0] / self._mass - found @ self._means
        return coefficients

    def effective_df(self, coefficients: Array, alpha: float) -> float:
        """The trace of the hat matrix (Zou, Hastie and Tibshirani, 2007)."""
        active = np.flatnonzero((coefficients[self._used] != 0) | (self.l1_ratio == 0))
        ridge = alpha * self._l2[active]
        if not ridge.any():
            return float(self.intercept + len(active))
        if self._prefers_dual(ridge):
            shrunk = len(self.root) - np.square(invert(self._dual_factor(active, alpha))).sum()
        else:
            shrunk = len(active) - ridge @ np.square(invert(self._factor(active, ridge))).sum(axis=1)
        return float(self.intercept + max(shrunk, 0))

    def alpha_range(self, linear: Array) -> tuple[float, float]:
        """From an alpha that leaves (nearly) nothing to one that takes nearly nothing away."""
        pulls = np.abs(self._reduced(linear))
        if not pulls.any():
            return 1.0, 1e-4
        tops, bottoms = [], []
        if self.l1_ratio < 1:  # ridge halves a direction when alpha equals its curvature
            curvatures = np.linalg.svd(self._columns / self._factors[:, None], compute_uv=False) ** 2
            least = curvatures[curvatures > 1e-24 * curvatures[0]][-1]
            tops.append(100 * curvatures[0])
            bottoms.append(max(least / 100, 1e-6 / self._factors.max() ** 2) / (1 - self.l1_ratio))
        if self.l1_ratio >= 1e-3:
            least_share = (
                1e-2 if self._gram is None else 1e-4
            )  # with columns to spare, the fit soon turns exact
            tops.append((pulls / self._factors).max() / self.l1_ratio * (1 + 1e-12))
            bottoms.append(least_share * pulls.max() / self._factors.max() / self.l1_ratio)
        return float(tops[-1]), float(min(bottoms))

    def _search(self, search: _Search, target: Array, alpha: float, largest_pull: float) -> None:
        l1 = alpha * self._l1
        if self.l1_ratio < 1:  # only the lasso's factor is the same at every alpha
            search.r = None
        for attempt in range(100 + 10 * len(target)):
            before, held = search.active, search.point[search.active]
            excess = np.abs(search.gradient) - l1
            excess[before] = 0
            entering = (excess > _ROUNDING * (largest_pull + np.abs(held).sum())).nonzero()[0]
            if attempt and not len(entering):
                return
            room = max(len(before) // 2, 8)
            if self.l1_ratio == 1:  # the lasso never needs more columns than there are rows
                room = max(min(room, len(self.root) - self.intercept - len(before)), 1)
            if len(entering) > room:
                entering = entering[np.argsort(-excess[entering], kind="stable")[:room]]
            if len(entering):
                self._admit(search, entering, alpha)
            signs = np.sign(np.concatenate([held, search.gradient[entering]]))
            self._move_within_signs(search, alpha, signs, target[search.active] - l1[search.active] * signs)
            search.gradient = target - self._times(search.point)
            if attempt and np.array_equal(search.active, before):  # only rounding had asked for more
                return
        raise FitlineError("The penalised fit did not settle. Use a larger alpha or fewer similar columns.")

    def _admit(self, search: _Search, entering: Array, alpha: float) -> None:
        """Borders the factor with the new columns, where that is quicker than making it anew."""
        old, count = search.r, len(search.active)
        search.active, search.r = np.concatenate([search.active, entering]), None
        if old is None or not _LEAST_TO_UPDATE <= count <= len(self.root):
            return
        products = self._products(entering, search.active)
        side = solve(old, products[:, :count].T, transposed=True)
        corner = _cholesky(products[:, count:] - side.T @ side, alpha * self._l2[entering])
        if corner is not None and np.abs(old.diagonal()).min() >= _LEAST_PIVOT:
            search.r = np.zeros((len(search.active),) * 2, order="F")
            search.r[:count, :count], search.r[:count, count:], search.r[count:, count:] = old, side, corner

    def _move_within_signs(self, search: _Search, alpha: float, signs: Array, pull: Array) -> None:
        """To the best point whose coefficients have these signs or are zero."""
        while len(search.active):
            goal = self._solve(search, alpha, pull)
            crossing = (goal * signs <= 0).nonzero()[0]
            if not len(crossing):
                search.point[search.active] = goal
                return
            here = search.point[search.active]
            sizes = np.abs(here[crossing])
            shares = sizes / (sizes + np.abs(goal[crossing]) + 1e-300)
            share = shares[shares.argmin()]
            leaving, stays = crossing[shares == share], np.ones(len(here), bool)
            stays[leaving] = False
            search.point[search.active] = (here + share * (goal - here)) * stays
            search.active, signs, pull = search.active[stays], signs[stays], pull[stays]
            worthwhile = len(search.active) >= _LEAST_TO_UPDATE
            search.r = without_columns(search.r, leaving) if worthwhile and search.r is not None else None

    def _solve(self, search: _Search, alpha: float, pull: Array) -> Array:
        if search.r is None:
            ridge = alpha * self._l2[search.active]
            if self._prefers_dual(ridge):
                return self._solve_dual(search.active, alpha, pull)
            search.r = self._factor(search.active, ridge)
        return solve_products(search.r, pull)

    def _solve_dual(self, active: Array, alpha: float, pull: Array) -> Array:
        """Woodbury's identity solves in the space of rows. A second round restores the digits it cancels."""
        columns, ridge, r = self._columns[active], alpha * self._l2[active], self._dual_factor(active, alpha)
        solved = np.zeros(len(active))
        for _ in range(2):
            left = pull - columns @ (solved @ columns) - ridge * solved
            solved += (left - columns @ solve_products(r, left / ridge @ columns)) / ridge
        return solved

    def _factor(self, active: Array, ridge: Array) -> Array:
        """The triangular factor of the active columns' cross-products plus the ridge."""
        r = _cholesky(self._products(active, active), ridge)
        if r is None:
            rows = np.vstack([self._columns[active].T, np.diag(np.sqrt(ridge + _LEAST_CURVATURE))])
            return np.asfortranarray(triangulate(rows))
        return r

    def _products(self, some: Array, others: Array) -> Array:
        if self._gram is not None:
            return np.asarray(self._gram.take(some, axis=0).take(others, axis=1))
        columns = self._columns.take(some, axis=0)
        return np.asarray(columns @ (columns if some is others else self._columns.take(others, axis=0)).T)

    def _prefers_dual(self, ridge: Array) -> bool:
        return len(ridge) > len(self.root) and bool(ridge.min() > _LEAST_DUAL_RIDGE)

    def _dual_factor(self, active: Array, alpha: float) -> Array:
        key, kernel = self._last_kernel
        if key != active.tobytes():
            columns = self._columns[active] / np.sqrt(self._l2[active])[:, None]
            key, kernel = self._last_kernel = active.tobytes(), columns.T @ columns
        return np.asarray(lapack.dpotrf(kernel / alpha + np.eye(len(kernel)))[0])

    def _times(self, point: Array) -> Array:
        if self._gram is not None:
            return np.asarray(self._gram @ point)
        used = point.nonzero()[0]  # few, under a wide lasso
        return np.asarray(self._columns @ (point[used] @ self._columns.take(used, axis=0)))

    def _reduced(self, linear: Array) -> Array:
        """The linear term for centred columns of unit length."""
        centring = self._means * linear[0] if self.intercept else 0
        return np.asarray((linear[self._used] - centring) / self._norms)


def _cholesky(products: Array, ridge: Array) -> Array | None:
    """Overwrites `products`. None where the factor would be inaccurate."""
    products.flat[:: len(ridge) + 1] += ridge
    r, failed = lapack.dpotrf(products.T, overwrite_a=True)
    return None if failed or r.diagonal().min() < _LEAST_PIVOT else np.asarray(r)
