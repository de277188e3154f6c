"""A few simulated points and one more that can be put anywhere, under least squares and Huber's method."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Array
from ..model.fitting import fit
from ..model.model import Model

_ROWS = 15


class Pulled(NamedTuple):
    """The moved point is the last row."""

    frame: pd.DataFrame
    least_squares: Model
    huber: Model


def true_line(x: Array) -> Array:
    return np.asarray(2 + x)


def pulled(x: float, off_the_line: float) -> Pulled:
    xs = np.append(np.linspace(0.5, 9.5, _ROWS), x)
    misses = np.append(np.random.default_rng(5).normal(size=_ROWS), off_the_line)
    frame = pd.DataFrame({"x": xs, "y": true_line(xs) + misses})
    return Pulled(frame, fit(frame, "y", "x"), fit(frame, "y", "x", method="huber"))
