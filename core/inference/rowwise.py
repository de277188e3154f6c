"""What single rows say: added-variable residuals and leave-one-out error."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array
from ..messages import FitlineError, quoted
from ..model.model import Model
from ..solvers.blocks import Block, map_blocks
from ..solvers.triangular import row_norms
from .requirements import require_regular


@dataclass(frozen=True, eq=False)
class AddedVariable:
    """`points` has x, y and row. Over all rows, the weighted line through the origin has this slope."""

    points: pd.DataFrame
    slope: float


def added_variable(model: Model, coefficient_position: int, positions: Array) -> AddedVariable:
    """What the other columns leave of one column and of the response (a likelihood's working one)."""
    require_regular(model, "an added-variable plot")
    if not 0 <= coefficient_position < model.design.width:
        raise FitlineError(f"The model has no coefficient at position {coefficient_position}.")
    slope = float(model.estimates[coefficient_position])
    if np.isnan(slope):
        name = model.design.columns[coefficient_position].name
        raise FitlineError(f"{quoted(name)} follows exactly from the other columns, so it adds nothing.")
    # A coefficient is the response's projection on its column's residual, so that residual is its weights.
    weights = model.user_coordinates[np.array([coefficient_position])].toarray()[0]
    length = row_norms(weights[None])[0]
    direction = model.whitening @ (weights / length) / length

    def work(block: Block) -> Array:
        residual, variance, _ = model.pointwise(block)
        x = block.times(direction)
        return np.array([x, residual / variance + slope * x])

    chosen = model.matrix.subset(np.asarray(positions, np.intp))
    x, y = np.hstack(map_blocks(chosen, work, narrow=True))
    return AddedVariable(pd.DataFrame({"x": x, "y": y, "row": chosen.rows.index}), slope)


def leave_one_out(model: Model) -> pd.DataFrame:
    """Per `measure`: the error `fitted`, with each row `left_out`, and of the other rows' mean (`baseline`).

    Exact for least squares, on the model's scale; one Newton step for a likelihood. A row that no
    other row can predict, such as a level's only one, is in none of the figures; `rows` counts the rest.
    """
    require_regular(model, "leave-one-out error")
    observed, weights = model.matrix.observed(), model.matrix.weights()
    weights = np.ones(len(observed)) if weights is None else weights
    exposures = np.ones(len(observed)) if (given := model.matrix.exposures()) is None else given
    exposed = weights * exposures
    own_share = exposed / model.matrix.copies() / exposed.sum()
    off_mean = (observed - exposures * (weights @ observed) / exposed.sum()) / (1 - own_share)
    errors = np.array([model.rows["residual"], model.rows["loo_residual"], off_mean])
    known = ~np.isnan(errors[1])
    shares = weights[known] / weights[known].sum()
    measures = model.family.left_out_errors(observed[known], errors[:, known], shares)
    columns = dict(zip(("fitted", "left_out", "baseline"), np.array([*measures.values()]).T, strict=True))
    return pd.DataFrame({"measure": list(measures), **columns, "rows": int(known.sum())})
