"""How well a model predicts, against simply using the mean."""

import math

import numpy as np
from scipy import special

from ..formatting import number, percent
from ..inference import leave_one_out
from ..messages import quoted
from ..model.model import Model
from ..specs.terms import Log, column_of
from .phrases import Phrases, factor

# With this many rows for each coefficient, leaving one out changes nothing that is worth a pass.
_AMPLE_ROWS = 10_000


def explain_fit(model: Model) -> str:
    if model.solution.separated:
        return "Some rows are predicted without error, so the fit looks better than it will be on new rows."
    if model.has_inference and model.df_residual <= 0:
        return "With no more rows than coefficients the fit is exact, which says nothing about new rows."
    if model.summary.centred and model.summary.df_model < 1e-9:
        return "No predictor plays a part, so the model gives every row the same prediction."
    logistic = model.design.event is not None
    text, baseline = (
        (_of_chances(model), "the overall rate") if logistic else (_of_numbers(model), "the mean")
    )
    if not model.has_inference:
        return f"{text} That is on the rows it was fitted to; cross-validation shows how it does on others."
    if model.matrix.n > _AMPLE_ROWS * model.solution.df:
        return text
    error = leave_one_out(model).iloc[0]
    if not error["left_out"] < error["baseline"]:
        return f"{text} On rows left out of the fit, it does no better than {baseline}."
    gap = _against(error["left_out"] / error["baseline"])
    return f"{text} On rows left out of the fit, its error is {gap} that of {baseline}."


def _of_chances(model: Model) -> str:
    rate = float(np.average(model.matrix.observed(), weights=model.matrix.weights()))
    ratio = model.summary.log_loss / float(special.entr(rate) + special.entr(1 - rate))
    rows = "rows" if model.spec.weights is None else "rows, by weight"
    return (
        f"{Phrases(model).response} in {percent(rate)} of {rows}. "
        f"The model's error (log loss) is {_against(ratio)} that of giving every row that chance."
    )


def _of_numbers(model: Model) -> str:
    summary, response = model.summary, model.spec.response
    observed, weights = model.matrix.observed(), model.matrix.weights()
    spread = math.sqrt(np.average((observed - np.average(observed, weights=weights)) ** 2, weights=weights))
    typical, plain = (
        f"a factor of {factor(miss)}" if isinstance(response, Log) else number(miss, 3) + Phrases(model).unit
        for miss in (summary.rmse, spread)
    )
    name = quoted(column_of(response))
    text = f"Predictions of {name} typically miss by {typical}, against {plain} for simply using the mean."
    if not summary.centred:
        return text
    share = "over 99.9%" if 0.999 < summary.r_squared < 1 else percent(summary.r_squared)
    return f"{text} The model accounts for {share} of the variation in {quoted(response)}."


def _against(ratio: float) -> str:
    size = "over 99%" if 0 < ratio < 0.01 else percent(abs(1 - ratio), 2)
    return f"{size} {'below' if ratio <= 1 else 'above'}"
