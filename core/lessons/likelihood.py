"""The normal likelihood of a line and a σ."""

import math

import numpy as np

from ..arrays import Array
from ..messages import FitlineError
from .line import Line, LineSums
from .surfaces import Table, paths


def best_sigma(sums: LineSums) -> float:
    if sums.rss < 1e-24 * sums.tss:
        raise FitlineError(
            "The points lie exactly on a line, so the likelihood grows without end as σ shrinks."
        )
    return math.sqrt(sums.rss / sums.n)


def log_density(residuals: Array, sigma: float) -> Array:
    return np.asarray(-math.log(sigma * math.sqrt(2 * math.pi)) - (residuals / sigma) ** 2 / 2)


def log_likelihood(n: float, sse: Array | float, sigma: Array | float) -> Array:
    return np.asarray(-n * np.log(sigma * np.sqrt(2 * np.pi)) - sse / (2 * np.square(sigma)))


@np.errstate(over="ignore", invalid="ignore")
def derivatives(sums: LineSums, line: Line, sigma: float) -> tuple[Array, Array]:
    """The gradient and Hessian of the log-likelihood in (slope, height, σ)."""
    curvature = sums.root.T @ sums.root
    pull = curvature @ [sums.best.slope - line.slope, sums.best.height - line.height] / sigma**2
    misfit = float(sums.sse(line.slope, line.height)) / sigma**2
    hessian = np.empty((3, 3))
    hessian[:2, :2] = -curvature / sigma**2
    hessian[2, :2] = hessian[:2, 2] = -2 * pull / sigma
    hessian[2, 2] = (sums.n - 3 * misfit) / sigma**2
    if not np.isfinite(hessian).all():
        raise FitlineError("In these units the second derivatives are too large for float64.")
    return np.append(pull, (misfit - sums.n) / sigma), hessian


def eigenvalues(hessian: Array) -> Array:
    """Ascending. Units can set them 1e20 apart, so the small ones come from the inverse."""
    direct = np.linalg.eigvalsh(hessian)
    from_inverse = np.sort(1 / np.linalg.eigvalsh(np.linalg.inv(hessian)))
    return np.where(np.abs(direct) > 1e-8 * np.abs(direct).max(), direct, from_inverse)


def standing_densities(line: Line, sigma: float, usual_sigma: float, low: float, high: float) -> Table:
    """Normal curves on their side along the line. A smaller σ gives a narrower, taller one."""
    z = np.linspace(-3.5, 3.5, 41)
    bulge = (high - low) / 14 * min(usual_sigma / sigma, 2.5) * np.exp(-(z**2) / 2)
    places = low + (high - low) * np.array([0.05, 0.25, 0.45, 0.65, 0.85])
    return paths(np.array([x + bulge, y + sigma * z]) for x, y in zip(places, line.at(places), strict=True))


def running_product(log_densities: Array, count: int) -> Table:
    """log₁₀ of the likelihood of the first k rows, by multiplying floats and by adding logs.

    The rows are repeated to reach `count`. The product is NaN once it has left the range of float64.
    """
    repeated = np.resize(log_densities, count)
    with np.errstate(all="ignore"):
        multiplied = np.log10(np.cumprod(np.exp(repeated)))
    return {
        "rows": np.arange(1, count + 1),
        "product": np.where(np.isfinite(multiplied), multiplied, np.nan),
        "logs": np.cumsum(repeated) / math.log(10),
    }
