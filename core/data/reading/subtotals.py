"""Rows that are called totals, and sum up the rows of their group."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ...progress import checkpoint
from .cells import Floats, Mask, Positions

# Rounded parts add up roughly. Where many groups are tried, a rough match would come by chance.
_ROUGH, _CLOSE = 1e-2, 1e-3
_MOST_NESTED = 60
_MOST_COLUMNS = 12


def subtotal_rows(
    numbers: Sequence[Floats], called: Mask, is_mean: Mask, aside: Mask, labels: Sequence[Positions]
) -> Positions:
    """Those of the rows that one column calls totals which are.

    `aside` are the rows that any column calls totals, and `labels` the codes of the other columns of words.
    One column of numbers must bear out most of the rows, since a rate does not add up and a firm can be
    named Total.
    """
    rows = np.flatnonzero(called)
    groups = _same_labels(numbers, called, labels)
    found = np.zeros(len(rows), dtype=bool)
    for values in numbers[:_MOST_COLUMNS]:
        own = values[rows]
        testable = np.isfinite(own) & (own != 0)
        several, single = np.zeros((2, len(rows)), dtype=bool)
        for total, parts, tolerance in _sums(values, called, aside, groups):
            checkpoint()
            expected = np.where(is_mean[rows], total / parts, total)
            agrees = testable & (np.abs(own - expected) <= tolerance * np.abs(own))
            several |= agrees & (parts > 1)
            single |= agrees & (parts == 1)
        if (
            several.sum() >= single.sum() / 4
            and several.any()
            and 2 * (several | single).sum() > testable.sum()
        ):
            found |= several | single | ~testable
    return rows[found]


def _sums(
    values: Floats, called: Mask, aside: Mask, groups: Positions
) -> Iterator[tuple[Floats, Floats, float]]:
    """For each way to form the groups: each called row's sum, its number of parts, and a tolerance."""
    rows, present = np.flatnonzero(called), np.isfinite(values)
    part = present & ~called
    totals, counts = (
        np.bincount(groups, each).astype(np.float64) for each in (np.where(part, values, 0), part)
    )
    yield totals[groups[rows]], counts[groups[rows]], _ROUGH

    part = present & ~aside
    running, count = np.r_[0, np.cumsum(np.where(part, values, 0))], np.r_[0.0, np.cumsum(part)]
    borders = np.r_[0, np.flatnonzero(aside), len(values)]
    place = np.searchsorted(borders[1:], rows) + 1
    # Above or below the row, as far as the next total, as one further off (totals of totals), or the end.
    for reach in [*range(1, min(len(borders), _MOST_NESTED)), len(borders)]:
        for step in (-reach, reach):
            end = borders[np.clip(place + step, 0, len(borders) - 1)]
            total, parts = np.sign(step) * (running[end] - running[rows]), np.abs(count[end] - count[rows])
            yield total, parts, _ROUGH if reach == 1 else _CLOSE


def _same_labels(numbers: Sequence[Floats], called: Mask, labels: Sequence[Positions]) -> Positions:
    """A code for each combination of the other labels. A number that recurs, such as a year, is one too."""
    groups = np.zeros(len(called), dtype=np.intp)
    recurring = [
        pd.factorize(values, use_na_sentinel=False)[0]
        for values in numbers[:4]
        if np.isin(values[called][:200], values[~called]).all()
    ]
    for codes in [*labels, *recurring]:
        groups = pd.factorize(groups * (codes.max() + 1) + codes)[0]
    return groups
