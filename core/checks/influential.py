"""Does the answer hang on a few rows?"""

import numpy as np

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
_PULLS = (
    "Row {labels} pulls hard on the fit: without row {first} alone, an estimate or prediction moves by up to "
    "{shift} standard errors."
)
_PULL = (
    "Rows {labels} pull hard on the fit: without row {first} alone, an estimate or prediction moves by up to "
    "{shift} standard errors."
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

    finding, remedies = "No row is both out of line and able to move the estimates much.", []
    if len(flagged):
        labels, one = index[flagged].tolist(), len(flagged) == 1
        shift = number(shifts[flagged[0]], 2)
        finding = (_PULLS if one else _PULL).format(labels=listed(labels), first=labels[0], shift=shift)
        label = "Refit without this row" if one else f"Refit without these {len(flagged)} rows"
        remedies = [Remedy(label, model.spec, tuple(labels)), *huber(model.spec)]
    verdict = graded(shifts[flagged].max(initial=0), _CAUTION, _PROBLEM)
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


def _surprise(model: Model, positions: Array) -> Array:
    """The chance of a response this far off, judged by the other rows."""
    rows = model.rows.iloc[positions]
    observed, left_out, studentized = (
        rows[name].to_numpy() for name in ("observed", "loo_residual", "studentized")
    )
    return model.family.surprise(observed, left_out, studentized, model.df_residual)
