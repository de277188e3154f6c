"""Descriptive tables: each column's summary, overall and by a group, and where values are missing."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..formatting import MISSING, cell_value, day, digits_to_tell_apart, number
from ..messages import FitlineError, quoted
from .formulas.operations import as_number
from .formulas.values import Dates, Words, missing_in, numbers, value_of, words
from .preparing.codebook import codebook_of

MOST_GROUPS, MOST_LEVELS = 12, 20
_FIGURES = ("mean", "sd", "min", "q1", "median", "q3", "max")
_MOST_CODES, _HIGHEST_CODE = 9, 99


def is_yes_no(values: "pd.Series[Any] | Array") -> bool:
    """Numbers that are all 0 or 1, with both present."""
    if values.dtype.kind not in "iuf":
        return False
    cells = np.asarray(values, np.float64)
    if not np.isin(cells[:100][~np.isnan(cells[:100])], (0, 1)).all():
        return False
    zeros, ones = np.count_nonzero(cells == 0), np.count_nonzero(cells == 1)
    return bool(zeros and ones and zeros + ones + np.count_nonzero(np.isnan(cells)) == len(cells))


def possible_codes(values: "pd.Series[Any]") -> list[int]:
    """The few small whole numbers that a column repeats, if they may stand for groups. Not 0 and 1."""
    if values.dtype.kind not in "iuf" or values.iloc[:200].nunique() > _MOST_CODES:
        return []
    found = np.sort(values.dropna().unique())
    few = 2 <= len(found) <= _MOST_CODES and values.count() >= 4 * len(found)
    if not few or (found % 1).any() or not 0 <= found[0] <= 2 or found[-1] > _HIGHEST_CODE:
        return []
    return [] if list(found) == [0, 1] else list(map(int, found))


def describe(frame: pd.DataFrame, columns: Sequence[str], by: str | None = None) -> pd.DataFrame:
    """A row for each column, group and level. `group` is None overall, and `level` for the column itself.

    `share` is of the rows that have a value. Quartiles are R's default. Dates count days from 1 January 1970.
    """
    groups = _groups(frame, by)
    rows = [row for name in columns if name != by for row in _described(name, frame[name], groups)]
    table = pd.DataFrame(
        rows, columns=["column", "group", "level", "n", "missing", "share", *_FIGURES], dtype=object
    )
    return table.astype(dict.fromkeys(["n", "missing", "share", *_FIGURES], float))


def _groups(frame: pd.DataFrame, by: str | None) -> dict[str | None, Array | slice]:
    if by is None:
        return {None: slice(None)}
    levels = words(value_of(frame[by]))
    used = np.unique(levels.codes[levels.codes >= 0])
    if len(used) > MOST_GROUPS:
        raise FitlineError(
            f"{quoted(by)} has {len(used):,} values. A table holds {MOST_GROUPS} groups at most."
        )
    return {None: slice(None)} | {levels.levels[code]: np.flatnonzero(levels.codes == code) for code in used}


def _described(
    name: str, column: "pd.Series[Any]", groups: dict[str | None, Array | slice]
) -> Iterator[dict[str, Any]]:
    value = words(value_of(column)) if is_yes_no(column) else value_of(column)
    missing = missing_in(value)
    for group, rows in groups.items():
        present = int(np.count_nonzero(~missing[rows]))
        own = {"column": name, "group": group, "level": None}
        whole = own | {"n": present, "missing": len(missing[rows]) - present}
        if isinstance(value, Words):
            yield whole
            counts = np.bincount(value.codes[rows].astype(np.intp) + 1, minlength=len(value.levels) + 1)[1:]
            for level, count in zip(value.levels, counts.tolist(), strict=True):
                yield own | {"level": level, "n": count, "share": count / present if present else np.nan}
        else:
            cells = (value.days if isinstance(value, Dates) else numbers(value))[rows]
            yield whole | _figures(cells[np.isfinite(cells)])


def _figures(cells: Array) -> dict[str, float]:
    if not len(cells):
        return {}
    with np.errstate(all="ignore"):
        spread = cells.std(ddof=1) if len(cells) > 1 else np.nan
        figures = [cells.mean(), spread, *np.quantile(cells, [0, 0.25, 0.5, 0.75, 1])]
    return dict(zip(_FIGURES, figures, strict=True))


def table_one(frame: pd.DataFrame, columns: Sequence[str], by: str | None = None) -> pd.DataFrame:
    """`describe` as papers print it: text cells, with a column for all rows and one for each group."""
    book, groups = codebook_of(frame), _groups(frame, by)
    lines = []
    for name in (name for name in columns if name != by):
        column = frame[name]
        rarest = pd.Index([])
        if column.dtype.kind not in "iufMm" and len(counts := column.value_counts()) > MOST_LEVELS:
            rarest = counts.index[MOST_LEVELS - 1 :]
            pooled = f"({len(rarest):,} other levels)"
            column = column.astype("category").cat.add_categories(pooled).mask(column.isin(rarest), pooled)
            column = column.cat.remove_unused_categories()
        described = list(_described(name, column, groups))
        cells = [_cells([row for row in described if row["group"] == group], column) for group in groups]
        for at, (statistic, _) in enumerate(cells[0]):
            lines.append([book.title(name) if at == 0 else "", statistic, *(each[at][1] for each in cells)])
    names = ["All" if group is None or by is None else f"{book.label(by)}: {group}" for group in groups]
    heads = [
        f"{name} (n = {len(frame.index[rows]):,})" for name, rows in zip(names, groups.values(), strict=True)
    ]
    return pd.DataFrame(lines, columns=["Column", "Statistic", *heads])


def _cells(rows: list[dict[str, Any]], column: "pd.Series[Any]") -> list[tuple[str, str]]:
    whole, *levels = rows
    counted = ("n (missing)", f"{whole['n']:,} ({whole['missing']:,})")
    if levels:
        shares = (f"{row['n']:,} ({100 * row['share']:.1f}%)" if whole["n"] else MISSING for row in levels)
        return [counted, *zip((f"{row['level']}, n (%)" for row in levels), shares, strict=True)]
    figures = {name: whole.get(name, np.nan) for name in _FIGURES}
    if column.dtype.kind == "M":
        text = {name: day(np.floor(value)) for name, value in figures.items()}
        text["sd"] = f"{number(figures['sd'], 3)} days"
    else:
        digits = digits_to_tell_apart([figures["min"], figures["max"]])
        years = figures["min"] >= 1000 and figures["max"] < 2200
        text = {name: (cell_value if years else number)(value, digits) for name, value in figures.items()}
        text["sd"] = number(figures["sd"])
    return [
        counted,
        ("Mean (SD)", "{mean} ({sd})".format(**text)),
        ("Median [Q1 to Q3]", "{median} [{q1} to {q3}]".format(**text)),
        ("Range", "{min} to {max}".format(**text)),
    ]


def missing_costs(frame: pd.DataFrame, columns: Sequence[str]) -> tuple[pd.DataFrame, int]:
    """`column, missing, cost`, and the count of complete rows. The cost is the rows with no other gap."""
    gaps = frame[list(columns)].isna().to_numpy()
    per_row = gaps.sum(axis=1)
    table = {"column": list(columns), "missing": gaps.sum(axis=0), "cost": gaps[per_row == 1].sum(axis=0)}
    return pd.DataFrame(table), int(np.count_nonzero(per_row == 0))


def missing_map(frame: pd.DataFrame, columns: Sequence[str], stretches: int = 120) -> pd.DataFrame:
    """`column, first, last, share`: each stretch of rows with gaps, by the file's row numbers."""
    starts = np.unique(np.linspace(0, len(frame), stretches, endpoint=False).astype(np.intp))
    ends = np.append(starts[1:], len(frame))
    gaps = frame[list(columns)].isna().to_numpy()
    shares = np.add.reduceat(gaps, starts, axis=0, dtype=np.int64) / (ends - starts)[:, None]
    stretch, column = np.nonzero(shares)
    rows = frame.index.to_numpy()
    return pd.DataFrame(
        {
            "column": np.array(columns, object)[column],
            "first": rows[starts[stretch]],
            "last": rows[ends[stretch] - 1],
            "share": shares[stretch, column],
        }
    )


def scatter_sample(frame: pd.DataFrame, columns: Sequence[str], most: int = 1000) -> Array:
    """A row of values for each column, from at most so many rows, drawn at random but always the same."""
    if len(frame) > most:
        frame = frame.iloc[np.sort(np.random.default_rng(0).choice(len(frame), most, replace=False))]
    cells = np.array([as_number(value_of(frame[name])) for name in columns])
    return np.where(np.isfinite(cells), cells, np.nan)
