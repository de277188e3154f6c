"""The exact minimum of a quadratic plus an elastic-net penalty."""

import numpy as np

from ..arrays import Array
from ..progress import advance, checkpoint
from .active_search import UnitColumns, ridge_minima, sparse_minima
from .active_systems import factor, kernel_of, prefers_dual
from .triangular import column_norms, invert, less_outer, stoppably

# Twin columns tie under the lasso. This much extra penalty per position lets the earlier one win.
_TIE_BREAK = 1e-12


class Quadratic:
    """Minimises ‖root·w‖²/(2 × weight) - linearᵀw + alpha × (l1_ratio × Σ|f·w| + (1 - l1_ratio)/2 × Σ(f·w)²).

    f is `factors`. An intercept is the first column and is free. Any other column whose factor is 0
    stays at zero.
    """

    def __init__(self, root: Array, weight: float, factors: Array, l1_ratio: float, intercept: bool) -> None:
        checkpoint()
        self.root, self.weight, self.l1_ratio, self.intercept = root, weight, l1_ratio, intercept
        self._used = np.flatnonzero(factors)
        columns = root.T[self._used]
        if intercept:
            self._mass = root[:, 0] @ root[:, 0] / weight
            self._means = columns @ root[:, 0] / (self._mass * weight)
            columns = less_outer(columns, self._means, root[:, 0])
        lengths = column_norms(columns.T)
        lengths[lengths == 0] = 1
        columns *= (1 / lengths)[:, None]
        self._norms = lengths / np.sqrt(weight)
        self._factors = factors[self._used] / self._norms
        l1 = l1_ratio * self._factors * (1 + _TIE_BREAK * np.arange(len(columns)))
        self._columns = UnitColumns(columns, l1, (1 - l1_ratio) * self._factors**2, len(root) - intercept)

    def minimise(self, linear: Array, alphas: Array, start: Array) -> Array:
        """A row of coefficients for each of some distinct alphas."""
        coefficients, target = np.zeros((len(alphas), len(start))), self._reduced(linear)
        if self.intercept:
            coefficients[:, 0] = linear[0] / self._mass
        if not len(target):
            return coefficients
        if self.l1_ratio:
            minima = sparse_minima(self._columns, target, alphas, start[self._used] * self._norms)
        else:
            minima = ridge_minima(self._columns, target, alphas)
        for done, (row, (active, point)) in enumerate(zip(coefficients, minima, strict=True), 1):
            row[self._used[active]] = slopes = point / self._norms[active]
            if self.intercept:
                row[0] -= slopes @ self._means[active]
            if len(alphas) > 1:  # a single alpha is a step of some longer work
                advance(done / len(alphas))
        return coefficients

    def newton_step(self, point: Array, gradient: Array, alpha: float) -> tuple[Array, float]:
        """The minimum of a loss that has this downhill gradient at `point`, and its squared distance."""
        goal = self.minimise(gradient + self.times(point), np.array([alpha]), point)[0]
        move = self.root @ (goal - point)
        return goal, float(move @ move) / self.weight

    def times(self, point: Array) -> Array:
        """The loss's curvature times a point."""
        return np.asarray(self.root @ point @ self.root / self.weight)

    def effective_df(self, coefficients: Array, alpha: float) -> float:
        """The trace of the hat matrix (Zou, Hastie and Tibshirani, 2007)."""
        active = np.flatnonzero((coefficients[self._used] != 0) | (self.l1_ratio == 0))
        ridge = alpha * self._columns.l2[active]
        if not ridge.any():
            return float(self.intercept + len(active))
        columns = self._columns.values[active]
        if prefers_dual(columns, ridge):
            r = np.linalg.cholesky(kernel_of(columns, ridge) + np.eye(len(self.root)), upper=True)
            shrunk = len(self.root) - np.square(invert(r)).sum()
        else:
            r = factor(self._columns.products(active), columns, ridge)
            shrunk = len(active) - ridge @ np.square(invert(r)).sum(axis=1)
        return float(self.intercept + max(shrunk, 0))

    def alpha_range(self, linear: Array) -> tuple[float, float]:
        """From an alpha that leaves (nearly) nothing to one that takes nearly nothing away."""
        pulls = np.abs(self._reduced(linear))
        if not pulls.any():
            return 1.0, 1e-4
        tops, bottoms = [], []
        if self.l1_ratio < 1:  # ridge halves a direction when alpha equals its curvature
            least, greatest = self._curvature_range()
            tops.append(100 * greatest)
            bottoms.append(max(least / 100, 1e-6 / self._factors.max() ** 2) / (1 - self.l1_ratio))
        if self.l1_ratio >= 1e-3:
            # With columns to spare, the fit soon turns exact.
            least_share = 1e-2 if len(pulls) > len(self.root) else 1e-4
            tops.append((pulls / self._factors).max() / self.l1_ratio * (1 + 1e-12))
            bottoms.append(least_share * pulls.max() / self._factors.max() / self.l1_ratio)
        return float(tops[-1]), float(min(bottoms))

    def _curvature_range(self) -> tuple[float, float]:
        """Among the directions that are not flat."""
        scaled = self._columns.values / self._factors[:, None]
        flat = scaled if len(scaled) <= len(self.root) else scaled.T
        curvatures = stoppably(lambda rows: np.linalg.eigvalsh(rows @ rows.T), flat)[::-1]
        curvatures = curvatures[: self._columns.most_rank]
        if curvatures[-1] < 1e-8 * curvatures[0]:  # the products have lost the least of them
            curvatures = stoppably(np.linalg.svdvals, scaled) ** 2
        return curvatures[curvatures > 1e-24 * curvatures[0]][-1], curvatures[0]

    def _reduced(self, linear: Array) -> Array:
        """The linear term for centred columns of unit length."""
        centring = self._means * linear[0] if self.intercept else 0
        return np.asarray((linear[self._used] - centring) / self._norms)
