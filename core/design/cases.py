"""Statistics of a column whose rows each stand for some number of cases, as if the rows were repeated.

`frequencies` is None where every row is one case.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array


def quantiles(values: Array, frequencies: Array | None, shares: ArrayLike) -> Array:
    """R's default kind, which interpolates between neighbouring cases."""
    if frequencies is None:
        return np.asarray(np.quantile(values, np.asarray(shares)))
    order = np.argsort(values)
    ends = np.cumsum(frequencies[order] / min(frequencies.min(), 1))
    places = np.asarray(shares) * (ends[-1] - 1)
    below, above = (
        values[order[np.searchsorted(ends[:-1], place, side="right")]]
        for place in (np.floor(places), np.ceil(places))
    )
    return np.asarray(below + (above - below) * (places % 1))


def median(values: Array, frequencies: Array | None) -> float:
    if frequencies is not None:
        return float(quantiles(values, frequencies, 0.5))
    ordered = np.sort(values)  # several times as fast as numpy's own median
    return float(ordered[(len(values) - 1) // 2] / 2 + ordered[len(values) // 2] / 2)


def standard_deviation(values: Array, frequencies: Array | None) -> float:
    if frequencies is None:
        return float(values.std(ddof=1))
    squares = frequencies @ np.square(values - np.average(values, weights=frequencies))
    return float(np.sqrt(squares / max(frequencies.sum() - 1, 1)))


def case_positions(frequencies: Array, most: int) -> Array:
    """Each row's position once for each of its cases, or for an even sample of `most` cases."""
    ends = np.cumsum(frequencies)
    count = min(max(round(ends[-1]), 1), most)
    return np.asarray(np.searchsorted(ends[:-1], (np.arange(count) + 0.5) * (ends[-1] / count), side="right"))
