"""Each level's mean with the other predictors made equal, as R's emmeans gives it."""

from typing import Literal

import numpy as np
import pandas as pd

from ..messages import FitlineError, quoted
from ..model.model import Model
from ..solvers.blocks import one_blas_thread
from .contrasts import contrast_tests
from .grid import Grid
from .marginal import tied_sentence
from .requirements import require_tests
from .response_scale import response_slope

Scale = Literal["link", "response"]


@one_blas_thread()
def adjusted_means(model: Model, factor: str, level: float = 0.95, scale: Scale = "link") -> pd.DataFrame:
    """On the model's scale, or with `scale="response"` as probabilities, counts or unlogged values."""
    require_tests(model, "the intervals of adjusted means")
    if scale not in ("link", "response"):
        raise FitlineError(f'The scale is "link" or "response", not {quoted(scale)}.')
    if factor not in model.design.levels:
        raise FitlineError(f"{quoted(factor)} is not in the model as a category.")
    names = np.array(model.design.levels[factor], object)
    grid = Grid(model)
    if factor in grid.followers:
        raise FitlineError(tied_sentence(model))
    table = contrast_tests(model, names, grid.rows({factor: names}), level, grid.constant)
    table = table.rename(columns={"term": "level"}).drop(columns=["statistic", "p_value"])
    if scale == "response":
        table["std_error"] *= response_slope(model, table["estimate"].to_numpy())
        for name in ("estimate", "conf_low", "conf_high"):
            table[name] = model.family.in_own_units(table[name].to_numpy())
    return table
