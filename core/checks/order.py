"""Does a row's residual resemble that of the row before?"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array
from ..formatting import number
from ..messages import FitlineError, quoted
from ..model.covariance import cluster_codes
from ..model.model import Model
from ..solvers.blocks import Block, sum_blocks
from .residuals import SAMPLE, Residuals
from .results import Check, Remedy, graded
from .size import FEWEST_CLUSTERS

_ALPHA = 0.01
_CAUTION, _PROBLEM = 0.1, 0.4
_NEARLY_ALL = 0.85
_SMOOTHER = 0.5


def row_order(residuals: Residuals) -> Check:
    model = residuals.model
    # Capped, so that a pair of wild rows, or one surprise in a logistic model, does not decide.
    values = np.clip(residuals.pearson, -4, 4)
    correlation, error = _lag_correlation(values)
    if abs(correlation) >= _CAUTION:
        correlation -= _correlation_from_fitting(model)
    clear = abs(correlation) > -float(special.ndtri(_ALPHA / 2)) * error
    verdict = graded(abs(correlation), _CAUTION, _PROBLEM, clear=clear)

    finding, remedies = "Neighbouring rows' residuals show no clear, sizeable likeness.", []
    caveat = ""
    if _sorted_by_response(model):
        verdict, caveat = "ok", "Row order cannot be judged"
        finding = "The rows are sorted by the response, or nearly so. Their order can show nothing else."
    elif verdict != "ok":
        shown = number(np.clip(correlation, -1, 1), 2)
        if correlation > 0:
            finding = f"Neighbouring rows' residuals are alike (correlation {shown})."
        else:
            finding = f"Neighbouring rows' residuals alternate (correlation {shown})."
        if (clusters := cluster_codes(model)) is not None and _keeps_neighbours(clusters):
            verdict, caveat = "ok", "Correlation in row order, allowed for by the clustered errors"
            finding += " They mostly share a cluster, so the clustered errors allow for that."
        elif name := max(_runs(model, values[:SAMPLE]), default=(0, None), key=lambda run: run[0])[1]:
            spec = replace(model.spec, cluster=name, errors="classical")
            remedies = [Remedy(f"Cluster the errors by {quoted(name)}", spec)]
        else:
            finding += " A trend, a season or a grouping may be missing from the model."
    return Check(
        "order",
        "Correlation in row order",
        "No sign of correlation in row order",
        verdict,
        finding,
        "Rows that resemble their neighbours hold less information than they seem to, so intervals mislead.",
        residuals.plot(
            np.arange(model.matrix.n) + 1, residuals.raw, "Position among the rows used", "Residual"
        ),
        tuple(remedies),
        "mle",
        caveat=caveat,
    )


def _lag_correlation(values: Array) -> tuple[float, float]:
    """With a standard error that holds under unequal variance."""
    products, total = values[1:] * values[:-1], values @ values
    return float(products.sum() / total), float(np.linalg.norm(products) / total)


def _correlation_from_fitting(model: Model) -> float:
    """What independent errors would show: residuals in a short run of one level must sum to zero."""

    def work(block: Block) -> tuple[float]:
        variance = model.pointwise(block)[1]
        coordinates = block.times(model.whitening) * np.sqrt(block.weighted(variance))[:, None]
        return (float(np.einsum("ij,ij->", coordinates[1:], coordinates[:-1])),)

    return float(-sum_blocks(model.matrix, work)[0] / model.df_residual)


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
    for name in rows.columns.frame.columns.difference([model.response], sort=False):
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
