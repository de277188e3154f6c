"""Is the scatter wider in some rows than in others?"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from ..arrays import Array
from ..formatting import number
from ..model.labels import quoted_label
from ..progress import tracked
from ..specs.terms import Variable, column_of
from .remedies import log_response
from .residuals import Residuals, quantile_bins
from .results import Check, Remedy, graded

_ALPHA = 0.01
# How much the spread varies between groups of rows, as a coefficient of variation.
_CAUTION, _PROBLEM = 0.12, 0.3
_SMALLEST_GROUP = 10


class _Spread(NamedTuple):
    clear: bool
    variation: float
    ratio: float
    along: Variable | None


def unequal_variance(residuals: Residuals) -> Check | None:
    if not (spreads := _spreads(residuals)):
        return None
    model, spec = residuals.model, residuals.model.spec
    worst = max(spreads, key=lambda spread: (spread.clear, spread.variation))
    verdict = graded(worst.variation, _CAUTION, _PROBLEM, clear=worst.clear)
    finding, remedies = "The scatter shows no change that is both clear and large enough to matter.", []
    caveat = ""
    if verdict != "ok":
        along = "the fitted value" if worst.along is None else quoted_label(model, worst.along)
        times = number(worst.ratio, 2) if worst.ratio < 100 else "over 100"
        finding = f"The scatter changes with {along}: it is {times} times as wide in some rows as in others."
        if spec.has_robust_errors:
            verdict, caveat = "ok", "Unequal variance, allowed for by the robust errors"
            finding += " The robust errors allow for that, but prediction intervals still assume one width."
        else:
            remedies = [Remedy("Use robust errors (HC3)", replace(spec, errors="HC3"))]
            remedies += log_response(residuals, _largest_variation, worst.variation)
    drawn_along = None if worst.along in model.design.levels else worst.along
    x, title = residuals.axis(drawn_along)
    return Check(
        "variance",
        "Unequal variance",
        "No sign of unequal variance",
        verdict,
        finding,
        "Unequal scatter leaves the estimates sound, but makes ordinary p-values and intervals wrong.",
        residuals.plot(
            x, np.abs(residuals.standardized), title, "Size of standardised residual", along=drawn_along
        ),
        tuple(remedies),
        "mle",
        (column_of(worst.along),) if worst.along is not None else (),
        caveat,
    )


def _largest_variation(residuals: Residuals) -> float:
    return max((spread.variation for spread in _spreads(residuals)), default=0)


def _spreads(residuals: Residuals) -> list[_Spread]:
    """Levene's test for each way of grouping the rows."""
    sizes, found = np.abs(residuals.standardized[residuals.sample]), []
    model, middle, total = residuals.model, sizes.mean(), len(sizes) * sizes.var()
    tried = len(model.design.numbers) + len(model.design.levels) + (len(model.spec.predictors) > 1)
    for along, codes in _groupings(residuals):
        # A few rows share one fitted mean, which ties their residuals' sizes; so small groups are pooled.
        counts, sums = np.bincount(codes), np.bincount(codes, sizes)
        small = counts < min(_SMALLEST_GROUP, len(codes) // 5)
        counts, sums = (np.append(each[small].sum(), each[~small]) for each in (counts, sums))
        counts, means = counts[counts > 0], sums[counts > 0] / counts[counts > 0]
        if not 1 < len(counts) < len(sizes) / 2:
            continue
        between = counts @ (means - middle) ** 2
        noise = max((total - between) / (len(sizes) - len(counts)), 1e-12)
        p_value = special.fdtrc(
            len(counts) - 1, len(sizes) - len(counts), between / (len(counts) - 1) / noise
        )
        variation = np.sqrt(max(between - (len(counts) - 1) * noise, 0) / len(sizes)) / middle
        solid = means[counts >= min(_SMALLEST_GROUP, np.sort(counts)[-2])]
        ratio = solid.max() / max(solid.min(), 1e-12)
        found.append(_Spread(bool(p_value * tried < _ALPHA), float(variation), float(ratio), along))
    return found


def _groupings(residuals: Residuals) -> Iterator[tuple[Variable | None, Array]]:
    model = residuals.model
    rows = model.matrix.rows.subset(residuals.sample)
    count = 3 if rows.n < 200 else 5
    for variable in tracked(model.design.numbers):
        yield variable, quantile_bins(rows.numbers(variable), count)
    for name in model.design.levels:
        yield name, rows.take(rows.columns.categories(name)[0]).astype(np.intp)
    if len(model.spec.predictors) > 1:
        yield None, quantile_bins(model.linear[residuals.sample], count)
