"""Does the answer hang on a few rows?"""

import numpy as np
from scipy import special

from ..arrays import Array
from ..formatting import number
from ..messages import listed
from ..model.model import Model
from .residuals import Residuals
from .results import Check, Remedy, graded

_ALPHA = 0.02
# The most that leaving a row out moves any estimate or prediction, in its standard errors.
_CAUTION, _PROBLEM, _DOMINANT = 0.5, 2.0, 5.0
_MOST_NAMED = 20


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
    flagged = suspects[(surprise * model.matrix.n < _ALPHA) | dominant]
    flagged = flagged[np.argsort(-shifts[flagged])][:_MOST_NAMED]

    finding, remedies = "No row is both out of line and able to move the estimates much.", []
    if len(flagged):
        labels, one = index[flagged].tolist(), len(flagged) == 1
        finding = (
            f"{'Row' if one else 'Rows'} {listed(labels)} {'pulls' if one else 'pull'} hard on the fit: "
            f"without row {labels[0]} alone, an estimate or prediction moves by up to "
            f"{number(shifts[flagged[0]], 2)} standard errors."
        )
        label = "Refit without this row" if one else f"Refit without these {len(flagged)} rows"
        remedies = [Remedy(label, model.spec, tuple(labels))]
    verdict = graded(shifts[flagged].max(initial=0), _CAUTION, _PROBLEM)
    if len(lone := np.flatnonzero(model.leverage == 1)):
        one = len(lone) == 1
        alone = (
            f"{'Row' if one else 'Rows'} {listed(index[lone])} alone {'decides' if one else 'decide'} "
            f"a coefficient"
        )
        alone += f", so the fit passes through {'it' if one else 'them'} whatever the response."
        if model.design.levels:  # a level with one row does that too, and harms no other coefficient
            finding += f" {alone}"
        else:
            verdict, finding = "problem", f"{alone} {finding * bool(len(flagged))}".strip()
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
    if model.family.estimates_dispersion:
        return np.asarray(2 * special.stdtr(model.df_residual - 1, -rows["studentized"].abs().to_numpy()))
    return np.asarray(1 - rows["loo_residual"].abs().to_numpy())
