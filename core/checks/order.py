"""Does a row's residual resemble that of the row before?"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array
from ..formatting import number
from ..messages import FitlineError
from ..model.clusters import cluster_codes
from ..model.labels import quoted_label
from ..model.model import Model
from ..model.sandwich import time_order
from ..progress import tracked
from ..solvers.blocks import Block, sum_blocks
from ..specs.editing import with_errors
from .remedies import offer
from .residuals import SAMPLE, Residuals
from .results import Check, Verdict, graded
from .size import FEWEST_CLUSTERS

_ALPHA = 0.01
_CAUTION, _PROBLEM = 0.1, 0.4
_NEARLY_ALL = 0.85
_SMOOTHER = 0.5
# In 200 rows a 95% interval holds about 90% of the time at 0.5, and 83% at 0.7.
_BEYOND_NEWEY_WEST = 0.6
# By whether the rows had to be put in order of time, and whether the correlation is positive.
_FINDINGS = {
    (False, True): "Neighbouring rows' residuals are alike (correlation {correlation}).",
    (False, False): "Neighbouring rows' residuals alternate (correlation {correlation}).",
    (True, True): "In order of {time}, neighbouring rows' residuals are alike (correlation {correlation}).",
    (True, False): "In order of {time}, neighbouring rows' residuals alternate (correlation {correlation}).",
}


class _Likeness(NamedTuple):
    """Of neighbouring residuals, in the table's order or in that of a time."""

    verdict: Verdict
    correlation: float
    time: str | None = None
    order: Array | None = None  # None if the table is in it already


def row_order(residuals: Residuals) -> Check:
    model, spec = residuals.model, residuals.model.spec
    # Capped, so that a pair of wild rows, or one surprise in a logistic model, does not decide.
    values = np.clip(residuals.pearson, -4, 4)
    time = spec.time or _date_column(model)
    order = time_order(model, time)
    in_table = _likeness(model, values, time if order is None else None, None)
    unjudged = in_table.time is None and _sorted_by_response(model)
    found = in_table._replace(verdict="ok") if unjudged else in_table
    if order is not None:
        in_time = _likeness(model, values, time, order)
        is_as_strong = found.verdict == "ok" or abs(in_time.correlation) > _NEARLY_ALL * abs(
            found.correlation
        )
        if spec.time is not None or unjudged or (in_time.verdict != "ok" and is_as_strong):
            found, unjudged = in_time, False

    verdict, remedies, caveat = found.verdict, [], ""
    finding = "Neighbouring rows' residuals show no clear, sizeable likeness."
    if unjudged:
        caveat = "Row order cannot be judged"
        finding = "The rows are sorted by the response, or nearly so. Their order can show nothing else."
    elif verdict != "ok":
        finding = _FINDINGS[found.order is not None, found.correlation > 0].format(
            correlation=number(np.clip(found.correlation, -1, 1), 2),
            time=found.time and quoted_label(model, found.time),
        )
        if (clusters := cluster_codes(model.matrix)) is not None and _keeps_neighbours(
            _in(found.order, clusters)
        ):
            verdict, caveat = "ok", "Correlation in row order, allowed for by the clustered errors"
            finding += " They mostly share a cluster, so the clustered errors allow for that."
        elif spec.errors == "HAC" and (spec.time is not None or in_table.verdict != "ok"):
            if found.correlation < _BEYOND_NEWEY_WEST:
                verdict, caveat = "ok", "Correlation in time, allowed for by the Newey-West errors"
                finding += " The Newey-West errors allow for that, but prediction intervals do not."
            else:
                verdict = "caution"
                finding += " At this strength even the Newey-West errors are too small."
        elif found.order is None and (
            name := max(_runs(model, values[:SAMPLE]), default=(0, None), key=lambda run: run[0])[1]
        ):
            remedies = offer(
                f"Cluster the errors by {quoted_label(model, name)}", with_errors(spec), cluster=name
            )
        else:
            finding += " A trend, a season or a grouping may be missing from the model."
            remedies = offer("Use Newey-West errors", with_errors(spec), errors="HAC", time=found.time)
    x, title = np.arange(model.n) + 1, "Position among the rows used"
    if found.time is not None:
        x, title = residuals.axis(found.time)
    return Check(
        "order",
        "Correlation in row order" if found.time is None else "Correlation in time",
        "No sign of correlation in row order",
        verdict,
        finding,
        "Rows that resemble their neighbours hold less information than they seem to, so intervals mislead.",
        residuals.plot(x, residuals.raw, title, "Residual", along=found.time),
        tuple(remedies),
        "mle",
        caveat=caveat,
    )


def _in(order: Array | None, values: Array) -> Array:
    return values if order is None else values[order]


def _likeness(model: Model, values: Array, time: str | None, order: Array | None) -> _Likeness:
    correlation, error = _lag_correlation(_in(order, values))
    if abs(correlation) >= _CAUTION:
        correlation -= _correlation_from_fitting(model, order)
    clear = abs(correlation) > -float(special.ndtri(_ALPHA / 2)) * error
    return _Likeness(graded(abs(correlation), _CAUTION, _PROBLEM, clear=clear), correlation, time, order)


def _date_column(model: Model) -> str | None:
    """One that places every used row in time, with few ties. A predictor comes first."""
    rows = model.matrix.rows
    dates = [name for name, dtype in rows.columns.frame.dtypes.items() if dtype.kind == "M"]
    for name in sorted(map(str, dates), key=lambda name: name not in model.spec.predictors):
        with suppress(FitlineError):
            times = rows.numbers(name)
            distinct = len(pd.unique(times[:SAMPLE])) >= _NEARLY_ALL * len(times[:SAMPLE])
            if name != model.response and distinct and np.isfinite(times).all():
                return name
    return None


def _lag_correlation(values: Array) -> tuple[float, float]:
    """With a standard error that holds under unequal variance."""
    products, total = values[1:] * values[:-1], values @ values
    return float(products.sum() / total), float(np.linalg.norm(products) / total)


def _correlation_from_fitting(model: Model, order: Array | None) -> float:
    """What independent errors would show: residuals in a short run of one level must sum to zero."""

    def work(block: Block) -> tuple[float]:
        variance = model.pointwise(block)[1]
        coordinates = block.coordinates(model.whitening).scaled(np.sqrt(block.weighted(variance)))
        return (float(coordinates[1:].dots(coordinates[:-1]).sum()),)

    matrix = model.matrix if order is None else model.matrix.subset(order)
    return float(-sum_blocks(matrix, work)[0] / model.df_residual)


def _sorted_by_response(model: Model) -> bool:
    observed = model.matrix.observed()
    steps = np.diff(observed)
    if (
        (steps < 0).any()
        and (steps > 0).any()
        and not _nearly_sorted(observed, model.rows["fitted"].to_numpy())
    ):
        return False
    # A total that grows over time is in order too, and there the order does matter.
    rows = model.matrix.rows
    return not any((np.diff(rows.numbers(name)) > 0).all() for name in model.ranges)


def _nearly_sorted(observed: Array, fitted: Array) -> bool:
    """Sorted but for some rows, within groups, or by something close to the response."""
    steps = np.diff(observed[:SAMPLE])
    # Errors, however correlated, add to the fit's own steps. Only sorting makes the response step less.
    if np.median(np.abs(steps)) >= _SMOOTHER * np.abs(np.diff(fitted[:SAMPLE])).mean():
        return False
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if max(rises, falls) > _NEARLY_ALL * (rises + falls) and min(rises, falls) + 1 < max(rises, falls):
        return True
    ranks = pd.Series(observed[:: -(-len(observed) // SAMPLE)]).rank().to_numpy()
    ranks = ranks - ranks.mean()
    ordered = np.sort(ranks)
    return bool(max(ranks @ ordered, ranks @ ordered[::-1]) > _NEARLY_ALL * (ranks @ ranks))


def _keeps_neighbours(codes: Array) -> bool:
    return bool((codes[1:] == codes[:-1]).mean() >= 0.5)


def _runs(model: Model, values: Array) -> Iterator[tuple[float, str]]:
    """Complete columns whose values run in blocks of rows, and how much of the residuals they explain."""
    rows = model.matrix.rows
    head = rows.subset(np.arange(len(values)))
    for name in tracked(rows.columns.frame.columns.difference([model.response], sort=False)):
        with suppress(FitlineError):
            series = rows.columns.series(name)
            if not _keeps_neighbours(codes := pd.factorize(head.frame((name,))[name])[0]):
                continue
            if rows.take(series.isna().to_numpy()).any() or series.nunique() < FEWEST_CLUSTERS:
                continue
            counts = np.bincount(codes)
            explained = (np.bincount(codes, values) ** 2 / counts).sum() / (values @ values)
            share = explained - len(counts) / len(values)
            if share > abs(_lag_correlation(values)[0]) / 3:
                yield share, name
