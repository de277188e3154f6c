"""How fast a prediction in the response's own units moves with the linear predictor."""

import numpy as np

from ..arrays import Array
from ..model.model import Model

# Central differences at this step are right to about eight digits for every link.
_STEP = 2.0**-12


def response_slope(model: Model, linear: Array) -> Array:
    above, below = linear + _STEP, linear - _STEP
    return np.asarray((model.family.in_own_units(above) - model.family.in_own_units(below)) / (above - below))


def response_curvature(model: Model, linear: Array) -> Array:
    rise = response_slope(model, linear + _STEP) - response_slope(model, linear - _STEP)
    return np.asarray(rise / (2 * _STEP))
