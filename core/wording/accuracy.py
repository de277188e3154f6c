"""How well a model predicts, against simply using the mean."""

import math

import numpy as np

from ..formatting import number, percent
from ..inference import leave_one_out
from ..messages import counted, quoted
from ..model.model import Model
from .phrases import Phrases, factor

# With this many rows for each coefficient, leaving one out changes nothing that is worth a pass.
_AMPLE_ROWS = 10_000
_GROUPS = (
    "Groups of {group} typically differ from the common fit by {between}, and rows from their own group's by "
    "{within}. So the groups hold {share} of what the predictors leave unexplained (the ICC)."
)
_THETA = "At the average count, counts vary {times} times as much as a Poisson model allows (theta {theta})."
_DISCOUNTED = "The fit gives less than half the usual weight to {rows}."


def explain_fit(model: Model) -> str:
    if model.solution.separated:
        return "Some rows are predicted without error, so the fit looks better than it will be on new rows."
    if model.has_tests and model.df_residual <= 0:
        return "With no more rows than coefficients the fit is exact, which says nothing about new rows."
    if model.summary.centred and model.summary.df_model < 1e-9:
        return "No predictor plays a part, so the model gives every row the same prediction."
    tellers = (_on_fitted_rows, _share_explained, _on_other_rows, _scatter)
    return " ".join(filter(None, (tell(model) for tell in tellers)))


def _scatter(model: Model) -> str | None:
    """What the model says of the rows' scatter, where that is more than one width."""
    summary = model.summary
    if summary.group_sd > 0:
        return _GROUPS.format(
            group=quoted(model.spec.group),
            between=number(summary.group_sd, 3),
            within=number(summary.sigma, 3),
            share=percent(summary.icc, 2),
        )
    if math.isfinite(summary.theta):
        times = 1 + np.average(model.matrix.observed(), weights=model.matrix.weights()) / summary.theta
        return _THETA.format(times=number(times, 3), theta=number(summary.theta, 3))
    if model.discounts_outliers:
        return _DISCOUNTED.format(rows=counted(int((model.rows["weight"] < 0.5).sum()), "row"))
    return None


def _on_fitted_rows(model: Model) -> str:
    family, say, summary = model.family, Phrases(model), model.summary
    observed, weights = model.matrix.observed(), model.matrix.weights()
    mean = np.average(observed, weights=weights)
    without = family.pointwise(observed - model.design.response_centre, model.linear_without_predictors())[2]
    plain = np.average(without, weights=weights)
    own = summary.deviance / (model.n if weights is None else weights.sum())
    miss, plain_miss = (
        f"a factor of {factor(each)}" if say.multiplies else number(each, 3) + say.unit
        for each in (math.sqrt(own), math.sqrt(plain))
    )
    template = (
        family.words.accuracy if weights is None else family.words.weighted_accuracy or family.words.accuracy
    )
    shown = percent(float(mean)) if model.has_classes else number(float(mean), 3)
    return say.fill(template, mean=shown, comparison=_against(own / plain), miss=miss, plain_miss=plain_miss)


def _share_explained(model: Model) -> str | None:
    summary = model.summary
    if not (model.has_sums_of_squares and summary.centred):
        return None
    if summary.r_squared < 0:  # as when Huber's fit ignores the outliers that the mean follows
        return None
    share = "over 99.9%" if 0.999 < summary.r_squared < 1 else percent(summary.r_squared)
    response = model.words.modelled.format(response=model.codebook.label(model.response), event=model.event)
    return f"The model accounts for {share} of the variation in {quoted(response)}."


def _on_other_rows(model: Model) -> str | None:
    if not model.method.maximises_likelihood:
        return "That is on the rows it was fitted to; cross-validation shows how it does on others."
    if model.n > _AMPLE_ROWS * model.solution.df:
        return None
    error, words = leave_one_out(model).iloc[0], model.family.words
    if not error["left_out"] < error["baseline"]:
        return words.left_out_no_better
    return words.left_out.format(comparison=_against(error["left_out"] / error["baseline"]))


def _against(ratio: float) -> str:
    size = "over 99%" if 0 < ratio < 0.01 else percent(abs(1 - ratio), 2)
    return f"{size} below" if ratio <= 1 else f"{size} above"
