"""Is the response counts, and do counts vary as their model says?"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array
from ..design.rows import Rows
from ..formatting import number
from ..messages import FitlineError, counted
from ..model.fitting import fit_rows
from ..model.labels import quoted_label
from ..model.model import Model
from ..specs.editing import with_exposure, with_weights
from ..specs.terms import Log
from .remedies import WIDEST_TRIED, offer
from .residuals import Residuals
from .results import Check, CheckPlot, Remedy, graded

_ALPHA = 0.01
_NEAR_ZERO = 3  # counts that never come this low behave much as any positive number does
_TRIAL_ROWS, _MOST_EXPOSURES, _MOST_BARS = 5_000, 12, 12
_WIDEST_SEARCHED = 60  # coefficients, since each column that could be an exposure takes a fit
# The gain in log-likelihood of a model of counts: in all, and for each row.
_CLEAR_GAIN, _GAIN_LIMITS = 4.0, (0.02, 0.15)
_DISPERSION_LIMITS, _TOO_STEADY = (1.2, 2.0), 0.7
_NEAR_ONE, _PRECISE = 0.25, 0.15  # the coefficient of an exposure's logarithm, and its standard error
_UNEVEN = 0.25  # the SD of that logarithm, from which leaving it out sets off the other checks
_ZERO_LIMITS = 0.03, 0.1  # shares of all rows

_COUNTS = (
    "{response} holds small whole numbers, as counts do, and a model of counts fits them clearly better."
)
_PROPORTIONAL = "{response} is in proportion to {column}, as a count is to the time or size behind it."
_BELOW_ZERO = "Least squares predicts a negative count for {rows}."
_OVERDISPERSED = "The counts vary {times} times as much as a Poisson model allows (overdispersion)."
_UNDERDISPERSED = (
    "The counts vary only {times} times as much as a Poisson model expects, so its intervals are wider "
    "than they need be. Robust errors narrow them."
)


def count_response(residuals: Residuals) -> Check | None:
    """Only where the response could be counts. Whole numbers need not be: the better likelihood decides."""
    model = residuals.model
    values = model.matrix.observed()
    if model.family.multiplies or model.is_date(model.response) or not _could_be_counts(values):
        return None
    if model.design.width > WIDEST_TRIED:
        return None
    rows = _trial_rows(residuals)
    plain = with_weights(model.spec, None)
    try:
        rival = fit_rows(replace(plain, family="negative_binomial"), rows)
        gain = rival.summary.log_likelihood - fit_rows(plain, rows).summary.log_likelihood
    except FitlineError:
        return None
    verdict = graded(gain / rows.n, *_GAIN_LIMITS, clear=gain > _CLEAR_GAIN)
    name = quoted_label(model, model.response)
    finding, remedies = f"{name} could be counts, but a model of counts fits no clearly better.", []
    if verdict != "ok":
        finding = _COUNTS.format(response=name)
        if negative := int((model.linear < 0).sum()):
            finding += " " + _BELOW_ZERO.format(rows=counted(negative, "row"))
        remedies = offer("Fit a Poisson model", model.spec, family="poisson")
        if remedies and (exposure := likely_exposure(rival)) is not None:
            label = f"Fit a Poisson model of the rate per {quoted_label(model, exposure)}"
            remedies.append(Remedy(label, with_exposure(remedies[0].spec, exposure)))
    return Check(
        "counts",
        "The response is counts",
        "No need for a model of counts",
        verdict,
        finding,
        "Counts cannot go below zero, and they scatter more where they are larger. Least squares ignores "
        "both, so its predictions and intervals mislead.",
        _frequencies(values, model.codebook.title(model.response)),
        tuple(remedies),
        "counts",
    )


def _could_be_counts(values: Array) -> bool:
    lowest = values.min()
    return bool(0 <= lowest <= _NEAR_ZERO and values.max() > lowest + 1 and (values % 1 == 0).all())


def _frequencies(values: Array, name: str) -> CheckPlot:
    counts = np.bincount(np.minimum(values, _MOST_BARS).astype(np.intp))
    labels = [*map(str, range(_MOST_BARS)), f"{_MOST_BARS} or more"][: len(counts)]
    return CheckPlot("bars", pd.DataFrame({"label": labels, "value": counts}), name, "Rows", 0.0)


def likely_exposure(model: Model) -> str | None:
    """A column to which the counts are about proportional."""
    found = [
        (error, name)
        for name, slope, error in _elasticities(model)
        if abs(slope - 1) < _NEAR_ONE and error < _PRECISE
    ]
    return min(found)[1] if found else None


def _elasticities(model: Model) -> Iterator[tuple[str, float, float]]:
    rows, spec = model.matrix.rows, model.spec
    most = _MOST_EXPOSURES if model.design.width <= _WIDEST_SEARCHED else 0
    numbers = rows.columns.frame.select_dtypes("number", exclude="timedelta").columns
    positive = (name for name in numbers if name != model.response and _could_be_exposure(model, name))
    for name in islice(positive, most):
        with suppress(FitlineError):
            others = with_exposure(spec, name)
            exposed = rows.subset(np.flatnonzero(rows.numbers(name)))
            trial = fit_rows(replace(others, terms=(*others.terms, Log(name)), exposure=None), exposed)
            own = trial.coefficients.iloc[trial.coefficient_names.index(str(Log(name)))]
            yield name, own["estimate"], own["std_error"]


def _could_be_exposure(model: Model, name: str) -> bool:
    with suppress(FitlineError):
        values = model.matrix.rows.numbers(name)
        # Nothing can be counted without exposure.
        possible = (values > 0) | ((values == 0) & (model.matrix.observed() == 0))
        return bool(values.any() and (possible & (values < np.inf)).all())
    return False


def missing_exposure(residuals: Residuals) -> Check | None:
    """Only where there is one to offer. The numbers cannot tell an exposure from a like predictor."""
    model = residuals.model
    if model.spec.exposure is not None or model.design.width > _WIDEST_SEARCHED:
        return None
    try:
        rows = _trial_rows(residuals)
        name = likely_exposure(fit_rows(replace(model.spec, family="negative_binomial"), rows))
    except FitlineError:
        return None
    if name is None or Log(name) in model.design.numbers:
        return None
    sizes = model.numbers(name)
    plot = residuals.plot(
        sizes,
        model.matrix.observed(),
        model.codebook.title(name),
        model.codebook.title(model.response),
    )
    return Check(
        "exposure",
        "An exposure may be missing",
        "No sign of a missing exposure",
        "problem" if np.log(sizes[sizes > 0]).std() >= _UNEVEN else "caution",
        _PROPORTIONAL.format(response=quoted_label(model, model.response), column=quoted_label(model, name)),
        "Rows that were watched for longer, or are larger, have higher counts for that reason alone. Without "
        "the exposure, other predictors take the credit.",
        plot,
        (Remedy(f"Use {quoted_label(model, name)} as the exposure", with_exposure(model.spec, name)),),
        "counts",
    )


def _trial_rows(residuals: Residuals) -> Rows:
    return residuals.model.matrix.rows.subset(residuals.sample[:: len(residuals.sample) // _TRIAL_ROWS + 1])


def overdispersion(residuals: Residuals) -> Check:
    """Pearson's ratio gives the size. Dean and Lawless's score test, corrected for leverage, the chance."""
    model = residuals.model
    means, observed = model.rows["fitted"].to_numpy(), model.matrix.observed()
    weights = 1.0 if (given := model.matrix.weights()) is None else given
    excess = weights * (residuals.raw**2 - observed) + model.leverage * means
    score = excess.sum() / np.sqrt(2 * np.sum(np.square(weights * means)))
    # Weights say how much a row counts. They do not narrow the scatter of a count.
    squares = residuals.raw**2 / means
    ratio = float(np.sum(weights * squares) / np.sum(weights * (1 - model.leverage)))
    verdict = graded(ratio, *_DISPERSION_LIMITS, clear=special.ndtr(-score) < _ALPHA)
    finding, remedies, caveat = "The counts vary about as much as a Poisson model expects.", [], ""
    if verdict != "ok":
        finding = _OVERDISPERSED.format(times=number(ratio, 2))
        remedies = offer("Fit a negative binomial model", model.spec, family="negative_binomial")
        if model.spec.has_robust_errors:
            verdict, caveat = "ok", "Overdispersion, allowed for by the robust errors"
            finding += " The robust errors allow for that."
        else:
            remedies += offer("Use robust errors (HC1)", model.spec, errors="HC1")
    elif ratio < _TOO_STEADY and special.ndtr(score) < _ALPHA and not model.spec.has_robust_errors:
        finding, caveat = _UNDERDISPERSED.format(times=number(ratio, 2)), "Underdispersion"
    return Check(
        "dispersion",
        "Overdispersion",
        "No sign of overdispersion",
        verdict,
        finding,
        "Extra scatter leaves the rates sound, but makes a Poisson model's intervals too narrow and its "
        "p-values too small.",
        residuals.plot(means, squares, "Expected count", "Squared residual ÷ expected count"),
        tuple(remedies),
        "counts",
        caveat=caveat,
    )


def extra_zeros(residuals: Residuals) -> Check | None:
    model = residuals.model
    zeros = int((model.matrix.observed() == 0).sum())
    if not zeros:
        return None
    chances = model.family.at_most(np.zeros(1), model.rows["fitted"].to_numpy())
    expected = float(chances.sum())
    # Fitting brings the two closer than this variance assumes, so the test errs towards silence.
    score = (zeros - expected) / np.sqrt(max(chances @ (1 - chances), 0.25))
    verdict = graded((zeros - expected) / model.n, *_ZERO_LIMITS, clear=special.ndtr(-score) < _ALPHA)
    finding = f"The count is zero in {counted(zeros, 'row')}, and the model expects about {expected:,.0f}."
    bars = pd.DataFrame({"label": ["Observed", "Expected"], "value": [zeros, expected]})
    return Check(
        "zeros",
        "Too many zeros",
        "No sign of too many zeros",
        verdict,
        finding,
        "Some rows may be unable to have any count at all. The model then understates the chance of a zero; "
        "filter out those rows if you can name them.",
        CheckPlot("bars", bars, "", "Rows with a count of zero", expected),
        (),
        "counts",
    )
