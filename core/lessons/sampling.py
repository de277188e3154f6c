"""Many samples from one truth, at the same x: how estimates scatter, and around what."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array
from ..data.simulation import Simulation
from ..messages import FitlineError
from ..solvers.triangular import column_norms, invert, solve, triangulate
from .surfaces import Table

MOST_DRAWS = 1000


def normal_curve(mean: float, spread: float) -> Table:
    z = np.linspace(-4, 4, 81)
    return {"x": mean + spread * z, "y": np.exp(-(z**2) / 2) / (spread * np.sqrt(2 * np.pi))}


def error_parts(estimates: Array, truth: float) -> dict[str, float]:
    """Mean squared error = bias² + variance, exactly, over the samples."""
    bias = float(estimates.mean() - truth)
    return {"bias": bias, "variance": float(estimates.var()), "mse": float(np.mean((estimates - truth) ** 2))}


@dataclass(frozen=True, eq=False)
class Resampling:
    simulation: Simulation
    x: Array
    responses: Array  # one column a sample

    @cached_property
    def _reduced(self) -> tuple[Array, Array]:
        """R of the design, and Qᵀy for every sample."""
        design = self.simulation.design(self.x)
        r = triangulate(design)
        return r, solve(r, design.T @ self.responses, transposed=True)

    def estimates(self, alpha: float = 0) -> Array:
        """One row a coefficient: least squares, or standardised ridge with this alpha."""
        r, targets = self._reduced
        # Ridge is least squares with one more row per slope.
        penalty = np.sqrt(alpha) * np.diag([0, *column_norms(r[1:, 1:])])
        shrunk = triangulate(np.vstack([r, penalty]))
        return solve(shrunk, solve(shrunk, r.T @ targets, transposed=True))

    def theory_spread(self, coefficient: int) -> float:
        """The standard deviation that the textbook formula gives least squares."""
        return self.simulation.noise * float(np.linalg.norm(invert(self._reduced[0])[coefficient]))

    @cached_property
    def _sigmas(self) -> Array:
        residuals = self.responses - self.simulation.design(self.x) @ self.estimates()
        return np.asarray(column_norms(residuals) / np.sqrt(len(self.x) - len(self._reduced[0])))

    def intervals(self, coefficient: int, count: int) -> pd.DataFrame:
        """The usual 95% interval of each least-squares fit, and whether it holds the truth."""
        critical = special.stdtrit(len(self.x) - len(self._reduced[0]), 0.975)
        margin = critical * self._sigmas[:count] * self.theory_spread(coefficient) / self.simulation.noise
        estimate = self.estimates()[coefficient, :count]
        covers = np.abs(estimate - self.simulation.coefficients[coefficient]) <= margin
        return pd.DataFrame({"low": estimate - margin, "high": estimate + margin, "covers": covers})

    def curves(self, estimates: Array, first: Array) -> Array:
        """Each sample's fit along the first predictor, one column a sample."""
        x = np.full((len(first), self.x.shape[1]), (self.simulation.low + self.simulation.high) / 2)
        x[:, 0] = first
        return np.asarray(self.simulation.design(x) @ estimates)

    def ridge_tradeoff(self, coefficient: int, count: int) -> pd.DataFrame:
        alphas, truth = np.geomspace(1e-4, 10, 41), self.simulation.coefficients[coefficient]
        parts = [error_parts(self.estimates(alpha)[coefficient, :count], truth) for alpha in alphas]
        return pd.DataFrame(parts).assign(alpha=alphas)

    def by_degree(self, count: int) -> pd.DataFrame:
        """The expected squared error for a fresh y at the same x, of polynomials in the first x."""
        simulation, most = self.simulation, min(10, len(self.x) - 2)
        scaled = 2 * (self.x[:, 0] - simulation.low) / (simulation.high - simulation.low) - 1
        basis = np.linalg.qr(np.polynomial.chebyshev.chebvander(scaled, most))[0]
        coordinates, truth = basis.T @ self.responses[:, :count], simulation.truth(self.x)
        mean_fits = np.cumsum(basis * coordinates.mean(axis=1), axis=1)
        return pd.DataFrame(
            {
                "degree": np.arange(most + 1),
                "bias²": np.mean((mean_fits - truth[:, None]) ** 2, axis=0),
                "variance": np.cumsum(coordinates.var(axis=1)) / len(self.x),
                "noise": simulation.noise**2,
            }
        )


def resample(simulation: Simulation) -> Resampling:
    x, first = simulation.draw()
    if len(x) < len(simulation.coefficients) + 2:
        raise FitlineError(
            f"Resampling needs at least {len(simulation.coefficients) + 2} rows. Raise the size."
        )
    normal = np.random.default_rng(simulation.seed).standard_normal((len(x), MOST_DRAWS))
    normal[:, 0] = first  # the sample that the other pages show
    return Resampling(simulation, x, simulation.truth(x)[:, None] + simulation.errors(x, normal))
