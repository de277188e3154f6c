"""Data drawn from a known truth, with assumptions that can be broken by degrees."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg, special

from ..arrays import Array
from ..specs.terms import Poly, Term
from .dataset import Dataset

# Rows are drawn in batches of this many, so that a larger sample extends a smaller one.
_BATCH = 100


@dataclass(frozen=True)
class Flaws:
    """How badly each assumption is broken, from 0 to 1."""

    curvature: float = 0
    skew: float = 0
    unequal_variance: float = 0
    correlated_errors: float = 0
    omitted_variable: float = 0


@dataclass(frozen=True)
class Simulation:
    """y = coefficients · (1, predictors or powers of x) + noise, or with `binary` the log-odds of "yes"."""

    title: str
    coefficients: tuple[float, ...]
    size: int = 100
    noise: float = 1.0
    seed: int = 1
    low: float = 0.0
    high: float = 10.0
    polynomial: bool = False
    correlation: float = 0.0  # of the first predictor with the second
    binary: bool = False
    flaws: Flaws = Flaws()

    @property
    def predictors(self) -> tuple[str, ...]:
        count = 1 if self.polynomial else len(self.coefficients) - 1
        return ("x",) if count == 1 else tuple(f"x{number + 1}" for number in range(count))

    @property
    def terms(self) -> tuple[Term, ...]:
        return (Poly("x", len(self.coefficients) - 1),) if self.polynomial else self.predictors

    def design(self, x: Array) -> Array:
        """The columns that the coefficients multiply; `x` has one column per predictor."""
        if self.polynomial:
            return np.vander(x[:, 0], len(self.coefficients), increasing=True)
        return np.column_stack([np.ones(len(x)), x])

    def truth(self, x: Array) -> Array:
        linear = self.design(x) @ np.array(self.coefficients)
        bend = 8 * self.flaws.curvature * self.noise * (self._position(x) ** 2 - 1 / 3)
        return np.asarray(special.expit(linear) if self.binary else linear + bend)

    def truth_along_first(self, first: Array) -> Array:
        """The truth as the first predictor varies, with any others at the middle of their range."""
        x = np.full((len(first), len(self.predictors)), (self.low + self.high) / 2)
        x[:, 0] = first
        return self.truth(x)

    def draw(self) -> tuple[Array, Array]:
        """The predictors, and one standard normal number a row."""
        random = np.random.RandomState(self.seed)
        batches = [
            (random.rand(len(self.predictors), _BATCH).T, random.randn(_BATCH))
            for _ in range(-(-self.size // _BATCH))
        ]
        uniform, normal = (np.concatenate(parts)[: self.size] for parts in zip(*batches, strict=True))
        if uniform.shape[1] > 1:
            mix = [self.correlation, np.sqrt(1 - self.correlation**2)]
            uniform[:, 1] = 0.5 + (uniform[:, :2] - 0.5) @ mix
        x = self.low + (self.high - self.low) * uniform
        # Errors that follow one another matter where rows are in order, as in a time series.
        order = np.argsort(x[:, 0]) if self.flaws.correlated_errors else slice(None)
        return x[order], normal[order]

    def errors(self, x: Array, normal: Array) -> Array:
        """Standard normal numbers, one column a sample, turned into errors with this simulation's flaws."""
        flaws, position = self.flaws, self._position(x)[:, None]
        if flaws.skew:
            spread = 1.2 * flaws.skew  # of a log-normal, then scaled to mean 0 and variance 1
            normal = np.expm1(spread * normal - spread**2 / 2) / np.sqrt(np.expm1(spread**2))
        if flaws.correlated_errors:
            memory = 0.95 * flaws.correlated_errors
            fresh = np.where(np.arange(len(x)) == 0, 1, np.sqrt(1 - memory**2))[:, None] * normal
            normal = linalg.solve_banded((1, 0), np.tile([[1], [-memory]], len(x)), fresh)
        fan = np.exp(2.5 * flaws.unequal_variance * position)
        # An omitted cause that rises with the first predictor leaves its trend in the errors.
        omitted = 2 * flaws.omitted_variable * position
        return np.asarray(self.noise * (normal * fan / np.sqrt(np.mean(fan**2)) + omitted))

    def _position(self, x: Array) -> Array:
        return np.asarray(2 * (x[:, 0] - self.low) / (self.high - self.low) - 1)


SIMULATIONS = {
    "line": Simulation("A straight line", (2, 3), size=50, noise=4, seed=3),
    "line42": Simulation("y = 4 + 3x, seed 42", (4, 3), seed=42, high=2),
    "curve": Simulation(
        "A curve", (1, -2, 0.5, 1), size=30, noise=1, seed=7, low=-2, high=2, polynomial=True
    ),
    "plane": Simulation("Two correlated predictors", (2, 3, -2), size=80, noise=4, correlation=0.3),
    "sparse": Simulation("Eight predictors, three real", (5, 3, -2, 1, 0, 0, 0, 0, 0), size=60, noise=6),
    "classes": Simulation("Yes or no", (0.5, 2, -1), size=200, low=-3, high=3, binary=True),
}


def simulate(simulation: Simulation) -> Dataset:
    x, normal = simulation.draw()
    index = pd.RangeIndex(1, simulation.size + 1, name="row")
    frame = pd.DataFrame(x, index, list(simulation.predictors))
    if simulation.binary:
        frame["y"] = pd.Categorical.from_codes(
            (special.ndtr(normal) < simulation.truth(x)).astype(int), pd.Index(["no", "yes"])
        )
    else:
        frame["y"] = simulation.truth(x) + simulation.errors(x, normal[:, None])[:, 0]
    return Dataset(simulation.title, frame)
