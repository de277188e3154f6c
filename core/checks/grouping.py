"""Do rows that share a value of some other column resemble each other?"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array
from ..formatting import percent
from ..messages import FitlineError
from ..model.labels import quoted_label
from ..progress import tracked
from ..specs.editing import with_errors
from ..specs.terms import Factor
from .bars import largest_bars
from .remedies import offer
from .residuals import Residuals
from .results import Check, graded
from .size import FEWEST_CLUSTERS, FEWEST_GROUPS

_ALPHA = 0.01
# The design effect: how many times too small the variance of a mean is, if the groups are ignored.
_CAUTION, _PROBLEM = 1.25, 2.5
_LEAST_SHARE = 0.03
_FEWEST_NUMBERED = 8  # fewer whole numbers are likelier a score than the names of groups
_TREND_F = 12
_MOST_COLUMNS = 60
_ALIKE = (
    "Rows with the same {column} resemble each other: its {count:,} groups hold about {share} of what the "
    "model leaves unexplained (the intraclass correlation)."
)


class _Grouping(NamedTuple):
    name: str
    labels: "pd.Index[Any]"
    means: Array
    p_value: float
    share: float
    design_effect: float


def grouped_rows(residuals: Residuals) -> Check | None:
    """Only where the table has a column that could name groups."""
    if not (found := list(_groupings(residuals))):
        return None
    spec = residuals.model.spec

    def is_clear(each: _Grouping) -> bool:
        return each.p_value * len(found) < _ALPHA and each.share >= _LEAST_SHARE

    # Of groupings that lie within one another, the one that holds the most is the one to model.
    worst = max(found, key=lambda each: (is_clear(each) and each.design_effect >= _CAUTION, each.share))
    verdict = graded(worst.design_effect, _CAUTION, _PROBLEM, clear=is_clear(worst))
    name, count = quoted_label(residuals.model, worst.name), len(worst.labels)
    finding, remedies, caveat = "Rows that share a value of another column are no more alike for it.", [], ""
    if verdict != "ok":
        finding = _ALIKE.format(column=name, count=count, share=percent(worst.share, 2))
        label = f"Add a random intercept for {name}"
        remedies = offer(label, with_errors(spec), group=worst.name)
        if spec.cluster == worst.name:
            verdict, caveat, remedies = "ok", "Groups, allowed for by the clustered errors", []
        elif count >= FEWEST_CLUSTERS:
            remedies += offer(f"Cluster the errors by {name}", with_errors(spec), cluster=worst.name)
        else:
            remedies += offer(f"Add {name} as a predictor", spec, terms=(*spec.terms, Factor(worst.name)))
    return Check(
        "groups",
        "Rows come in groups",
        "No sign of groups among the rows",
        verdict,
        finding,
        "Rows of one group repeat some of the same information, so intervals are too narrow, most of all "
        "for a predictor that is the same within each group.",
        largest_bars(
            worst.labels.astype(str),
            np.abs(worst.means),
            residuals.model.codebook.label(worst.name),
            "Size of the mean residual, in SDs",
            0.0,
        ),
        tuple(remedies),
        "multiple",
        caveat=caveat,
    )


def _groupings(residuals: Residuals) -> Iterator[_Grouping]:
    model = residuals.model
    # All rows, since any few of them can leave most groups with one row.
    rows, values = model.matrix.rows, np.clip(residuals.pearson, -4, 4)
    others = rows.columns.frame.columns.difference([model.response, *model.spec.predictors], sort=False)
    for name in tracked(others[:_MOST_COLUMNS]):
        with suppress(FitlineError):
            is_number = rows.columns.is_numeric(name)
            if is_number and any(
                _has_fractions(rows.numbers(name, some)) for some in (slice(100), slice(None))
            ):
                continue
            codes, labels = pd.factorize(rows.frame((name,))[name], sort=is_number)
            enough = len(labels) >= (_FEWEST_NUMBERED if is_number else FEWEST_GROUPS)
            if enough and len(labels) <= rows.n / 2 and codes.min() >= 0:
                grouping = _one_way(name, pd.Index(labels), codes, values)
                if not (
                    is_number and (_is_smooth(grouping.means) or _has_trend(labels, codes, grouping.means))
                ):
                    yield grouping


def _has_fractions(values: Array) -> bool:
    return bool((np.floor(values) < values).any())


def _one_way(name: str, labels: "pd.Index[Any]", codes: Array, values: Array) -> _Grouping:
    n, count, sizes = len(values), len(labels), np.bincount(codes)
    values = values - values.mean()
    means = np.bincount(codes, values) / sizes
    between = float(sizes @ means**2)
    within = max(float(values @ values) - between, 1e-12) / (n - count)
    ratio = between / (count - 1) / within
    weighted_size = sizes @ sizes / n
    share = max((ratio - 1) / (ratio - 1 + (n - weighted_size) / (count - 1)), 0)
    p_value = float(special.fdtrc(count - 1, n - count, ratio))
    return _Grouping(name, labels, means, p_value, share, 1 + share * (weighted_size - 1))


def _is_smooth(means: Array) -> bool:
    """Neighbouring numbers with like means are a quantity left out of the model, not names of groups."""
    centred = means - means.mean()
    return bool(centred[1:] @ centred[:-1] > min(2 / np.sqrt(len(means)), 0.4) * (centred @ centred))


def _has_trend(numbers: "pd.Index[float]", codes: Array, means: Array) -> bool:
    """So are means that rise or fall with the number, which small groups can hide from `_is_smooth`."""
    if not np.ptp(means):
        return False
    share = np.corrcoef(np.argsort(np.argsort(numbers))[codes], means[codes])[0, 1] ** 2
    return bool(share * (len(means) - 2) > _TREND_F * (1 - share))
