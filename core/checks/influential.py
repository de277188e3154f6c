"""Does the answer hang on a few rows?"""

import numpy as np
from scipy import special

from ..arrays import Array
from ..formatting import number
from ..messages import listed
from ..model.model import Model
from .remedies import huber
from .residuals import Residuals
from .results import Check, Remedy, graded

_ALPHA = 0.02
# The most that leaving a row out moves any estimate or prediction, in its standard errors.
_CAUTION, _PROBLEM, _DOMINANT = 0.5, 2.0, 5.0
_MOST_NAMED = 20
_FAR_OUT, _MOST_FAR_SHARE, _ALPHA_TOGETHER = 3, 0.1, 1e-6  # times the mean leverage; of the rows
_PULLS = (
    "Row {labels} pulls hard on the fit: without row {first} alone, an estimate or prediction moves by up to "
    "{shift} standard errors."
)
_PULL = (
    "Rows {labels} pull hard on the fit: without row {first} alone, an estimate or prediction moves by up to "
    "{shift} standard errors."
)
_PULL_TOGETHER = (
    "Rows {labels} lie far from the others and pull together: without them, an estimate or prediction moves "
    "by up to {shift} standard errors."
)
_DECIDES = "Row {labels} alone decides a coefficient, so the fit passes through it whatever the response."
_DECIDE = "Rows {labels} alone decide a coefficient, so the fit passes through them whatever the response."


def influential_rows(residuals: Residuals) -> Check:
    model, index = residuals.model, residuals.model.matrix.rows.index
    distances = np.nan_to_num(model.rows["cooks_distance"].to_numpy())
    shifts = np.sqrt(distances * model.solution.df)
    suspects = np.flatnonzero(shifts >= _CAUTION)
    # In a small table some row always has a pull. It counts if it is also out of line, or dominant.
    surprise = _surprise(model, suspects)
    dominant = (distances[suspects] > 1) & (
        shifts[suspects] >= np.where(surprise < _ALPHA, _PROBLEM, _DOMINANT)
    )
    flagged = suspects[(surprise * model.matrix.cases < _ALPHA) | dominant]
    flagged = flagged[np.argsort(-shifts[flagged])][:_MOST_NAMED]
    shift = shifts[flagged].max(initial=0)
    if are_together := not len(flagged):
        flagged, shift = _far_rows_together(model)

    finding, remedies = "No row is both out of line and able to move the estimates much.", []
    if len(flagged):
        labels, one = index[flagged].tolist(), len(flagged) == 1
        template = _PULL_TOGETHER if are_together else _PULLS if one else _PULL
        finding = template.format(labels=listed(labels), first=labels[0], shift=number(shift, 2))
        label = "Refit without this row" if one else f"Refit without these {len(flagged)} rows"
        remedies = [Remedy(label, model.spec, tuple(labels))]
        # Huber's method resists a wild response, but not rows that lie far out along the predictors.
        remedies += [] if are_together or model.discounts_outliers else huber(model.spec)
    verdict = graded(shift, _CAUTION, _PROBLEM)
    if len(lone := np.flatnonzero(model.leverage == 1)):
        alone = (_DECIDES if len(lone) == 1 else _DECIDE).format(labels=listed(index[lone]))
        if model.design.levels:  # a level with one row does that too, and harms no other coefficient
            finding += f" {alone}"
        else:
            verdict, finding = "problem", f"{alone} {finding}" if len(flagged) else alone
    return Check(
        "influence",
        "Influential rows",
        "No sign of influential rows",
        verdict,
        finding,
        "A result that hangs on a few rows may not hold for others; leave a row out only if it is an error "
        "or does not belong.",
        residuals.plot(model.leverage, residuals.standardized, "Leverage", "Standardised residual", 0.0),
        tuple(remedies),
        "simple",
        caveat="Some rows decide their own level's estimate" if len(lone) else "",
    )


def _far_rows_together(model: Model) -> tuple[Array, float]:
    """A few like rows far from the rest hide one another. Gives them, and the shift without them all."""
    none, leverage = (np.empty(0, np.intp), 0.0), model.leverage
    far = np.flatnonzero((leverage > _FAR_OUT * leverage.mean()) & (leverage < 1))
    is_plain = model.has_refits and model.family.is_quadratic and model.frequencies is None
    if not (is_plain and 1 < len(far) <= min(_MOST_NAMED, _MOST_FAR_SHARE * model.n, model.df_residual / 2)):
        return none
    block = model.matrix.subset(far).block(slice(0, len(far)))
    scales = np.sqrt(block.weighted(np.ones(len(far))))
    rows, residuals = (
        block.coordinates(model.whitening).scaled(scales).toarray(),
        scales * model.pointwise(block)[0],
    )
    free = np.eye(len(far)) - rows @ rows.T
    if np.linalg.eigvalsh(free)[0] < 1e-8:  # they alone decide a coefficient, as a small level's rows do
        return none
    left_out = np.linalg.solve(free, residuals)
    gain, df = float(residuals @ left_out), model.df_residual - len(far)
    ratio = gain / len(far) / max((model.solution.deviance - gain) / df, 1e-30 * gain)
    shift = float(np.linalg.norm(left_out @ rows) / np.sqrt(model.dispersion))
    return (
        (far, shift) if shift >= _DOMINANT and special.fdtrc(len(far), df, ratio) < _ALPHA_TOGETHER else none
    )


def _surprise(model: Model, positions: Array) -> Array:
    """The chance of a response this far off, judged by the other rows."""
    rows = model.rows.iloc[positions]
    observed, left_out, studentized = (
        rows[name].to_numpy() for name in ("observed", "loo_residual", "studentized")
    )
    return model.family.surprise(observed, left_out, studentized, model.df_residual)
