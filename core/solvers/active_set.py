"""The exact minimum of a quadratic plus an elastic-net penalty, by guessing which coefficients are zero.

Given the signs, the minimum solves one linear system. Walk towards it, drop a coefficient that reaches
zero on the way, and admit those whose gradient beats the penalty (Osborne, Presnell and Turlach, 2000).
"""

import numpy as np
from scipy.linalg import lapack

from ..messages import FitlineError
from .blocks import Array
from .triangular import column_norms, invert, triangulate

# Columns have unit length in here, so these are relative.
_LEAST_PIVOT = 1e-5  # below it, Cholesky has lost too many digits
_LEAST_CURVATURE = 1e-26  # turns a flat direction into a long step, which ends where a coefficient is zero
_LEAST_DUAL_RIDGE = 1e-9
_ROUNDING = 1e-14
# Twin columns tie under the lasso. This much extra penalty per position lets the earlier one win.
_TIE_BREAK = 1e-12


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
            columns -= np.outer(self._means, root[:, 0])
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
        """A row of coefficients for each alpha. Each search starts from the answer before it."""
        target, point = self._reduced(linear), start[self._used] * self._norms
        gradient = target - self._times(point)
        found = np.empty((len(alphas), len(point)))
        for row, alpha in enumerate(alphas):
            if self.l1_ratio:
                gradient = self._search(target, alpha, point, gradient)
            elif len(point):
                point = self._solve(np.arange(len(point)), alpha, target)
            found[row] = point
        found /= self._norms
        coefficients = np.zeros((len(alphas), len(start)))
        coefficients[:, self._used] = found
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
            depth = 1e-2 if self._gram is None else 1e-4  # with columns to spare, the fit soon turns exact
            tops.append((pulls / self._factors).max() / self.l1_ratio * (1 + 1e-12))
            bottoms.append(depth * pulls.max() / self._factors.max() / self.l1_ratio)
        return float(tops[-1]), float(min(bottoms))

    def _search(self, target: Array, alpha: float, point: Array, gradient: Array) -> Array:
        """Moves `point` to the minimum, and returns the quadratic's downhill gradient there."""
        l1, largest_pull = alpha * self._l1, np.abs(target).max(initial=0)
        active = point.nonzero()[0]
        for attempt in range(100 + 10 * len(point)):
            excess = np.abs(gradient) - l1
            excess[active] = 0
            held = point[active]
            entering = (excess > _ROUNDING * (largest_pull + np.abs(held).sum())).nonzero()[0]
            if attempt and not len(entering):
                return gradient
            room = max(len(active) // 2, 8)
            if self.l1_ratio == 1:  # the lasso never needs more columns than there are rows
                room = max(min(room, len(self.root) - self.intercept - len(active)), 1)
            if len(entering) > room:
                entering = entering[np.argsort(-excess[entering], kind="stable")[:room]]
            signs = np.sign(np.concatenate([held, gradient[entering]]))
            before, active = active, np.concatenate([active, entering])
            active = self._descend(target, alpha, point, active, signs)
            gradient = target - self._times(point, active)
            if attempt and np.array_equal(active, before):  # only rounding had asked for more
                return gradient
        raise FitlineError("The penalised fit did not settle. Use a larger alpha or fewer similar columns.")

    def _descend(self, target: Array, alpha: float, point: Array, active: Array, signs: Array) -> Array:
        """Moves `point` to the best one with these signs or zeros, and returns what is still not zero."""
        pull = target[active] - alpha * self._l1[active] * signs
        while len(active):
            goal = self._solve(active, alpha, pull)
            crossing = (goal * signs <= 0).nonzero()[0]
            if not len(crossing):
                point[active] = goal
                break
            here = point[active]
            sizes = np.abs(here[crossing])
            shares = sizes / np.maximum(sizes + np.abs(goal[crossing]), 1e-300)
            share = shares.min()
            stays = np.ones(len(active), bool)
            stays[crossing[shares == share]] = False
            point[active] = (here + share * (goal - here)) * stays
            active, signs, pull = active[stays], signs[stays], pull[stays]
        return active

    def _solve(self, active: Array, alpha: float, pull: Array) -> Array:
        ridge = alpha * self._l2[active]
        if not self._prefers_dual(ridge):
            return np.asarray(lapack.dpotrs(self._factor(active, ridge), pull)[0])
        # Woodbury's identity solves in the space of rows. It cancels digits, which a second round restores.
        columns, r = self._columns[active], self._dual_factor(active, alpha)
        solved = np.zeros(len(active))
        for _ in range(2):
            left = pull - columns @ (solved @ columns) - ridge * solved
            solved += (left - columns @ lapack.dpotrs(r, left / ridge @ columns)[0]) / ridge
        return solved

    def _factor(self, active: Array, ridge: Array) -> Array:
        """The triangular factor of the active columns' cross-products plus the ridge."""
        if self._gram is None:
            columns = self._columns[active]
            products = columns @ columns.T
        else:
            products = self._gram.take(active, axis=0).take(active, axis=1)
        products.ravel()[:: len(active) + 1] += ridge
        r, failed = lapack.dpotrf(products.T, overwrite_a=True)
        if failed or r.diagonal().min() < _LEAST_PIVOT:
            return triangulate(
                np.vstack([self._columns[active].T, np.diag(np.sqrt(ridge + _LEAST_CURVATURE))])
            )
        return np.asarray(r)

    def _prefers_dual(self, ridge: Array) -> bool:
        return len(ridge) > len(self.root) and bool(ridge.min() > _LEAST_DUAL_RIDGE)

    def _dual_factor(self, active: Array, alpha: float) -> Array:
        key, kernel = self._last_kernel
        if key != active.tobytes():
            columns = self._columns[active] / np.sqrt(self._l2[active])[:, None]
            key, kernel = self._last_kernel = active.tobytes(), columns.T @ columns
        return np.asarray(lapack.dpotrf(kernel / alpha + np.eye(len(kernel)))[0])

    def _times(self, point: Array, active: Array | slice = slice(None)) -> Array:
        if self._gram is not None:
            return np.asarray(self._gram @ point)
        return np.asarray(self._columns @ (point[active] @ self._columns[active]))

    def _reduced(self, linear: Array) -> Array:
        """The linear term for centred columns of unit length."""
        centring = self._means * linear[0] if self.intercept else 0
        return np.asarray((linear[self._used] - centring) / self._norms)
