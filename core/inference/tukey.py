"""The studentised range's tail for many statistics at once; scipy.stats integrates each one separately."""

from collections.abc import Callable

import numpy as np
from scipy import special

from ..arrays import Array

_WIDEST = 50.0  # a range beyond this has a chance below 1e-260


def adjusted_p(levels: int, df: float) -> Callable[[Array], Array]:
    """From a pair's |t| to the chance that any pair among `levels` equal means gives a larger one."""
    from scipy.interpolate import CubicSpline

    # Both integrands are smooth and vanish at the ends, where plain sums converge exponentially.
    ranges = np.linspace(0, _WIDEST, 2001)[1:, None]
    largest = ranges / 2 + np.linspace(-9, 9, 181)
    below = special.ndtr(largest)
    with np.errstate(divide="ignore"):
        some_far = -np.expm1((levels - 1) * np.log1p(-np.minimum(special.ndtr(largest - ranges) / below, 1)))
    density = levels * np.exp(-(largest**2) / 2) / np.sqrt(2 * np.pi) * below ** (levels - 1)
    log_tail = CubicSpline(np.append(0, ranges), np.append(0, np.log(0.1 * (density * some_far).sum(axis=1))))

    scales, weights = np.ones(1), np.ones(1)
    if df < 1e9:
        ends = np.array([special.gammaincinv(df / 2, 1e-30), special.gammainccinv(df / 2, 1e-16)], float)
        logs = np.linspace(np.log(ends[0]), np.log(ends[1]), 1500) - np.log(df / 2)
        scales, weights = np.exp(logs / 2), special.softmax(df / 2 * (logs - np.expm1(logs)))

    def tail(t: Array) -> Array:
        chance = np.exp(log_tail(np.minimum(np.sqrt(2) * t[:, None] * scales, _WIDEST))) @ weights
        alone = 2 * special.stdtr(df, -t)
        return np.asarray(np.clip(chance, alone, np.minimum(alone * levels * (levels - 1) / 2, 1)))

    return tail
