"""Descriptive tables: each column's summary, overall and by a group, and where values are missing."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..formatting import MISSING, day, digits_to_tell_apart, number
from ..messages import FitlineError, quoted
from ..progress import step, stoppable, tracked
from .columns import level_counts
from .formulas.operations import as_number
from .formulas.values import Dates, Words, missing_in, numbers, value_of, words
from .preparing.codebook import codebook_of

MOST_GROUPS, MOST_LEVELS = 12, 20
_FIGURES = ("mean", "sd", "min", "q1", "median", "q3", "max")
_LINES = {
    "Mean (SD)": "{mean} ({sd})",
    "Median [Q1 to Q3]": "{median} [{q1} to {q3}]",
    "Range": "{min} to {max}",
}
_MOST_DECIMALS = 6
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


def _groups(frame: pd.DataFrame, by: str | None) -> dict[str | None, Array | slice]:
    if by is None:
        return {None: slice(None)}
    levels = words(value_of(frame[by]))
    used = np.flatnonzero(np.bincount(levels.codes[levels.codes >= 0]))
    if len(used) > MOST_GROUPS:
        raise FitlineError(
            f"{quoted(by)} has {len(used):,} values. A table holds {MOST_GROUPS} groups at most."
        )
    return {None: slice(None)} | {levels.levels[code]: np.flatnonzero(levels.codes == code) for code in used}


def _described(column: "pd.Series[Any]", groups: dict[str | None, Array | slice]) -> Iterator[dict[str, Any]]:
    """For each group, a row for the column and one for each level. The group None is all rows.

    `share` is of the rows that have a value. Quartiles are R's default. Dates count days from 1 January 1970.
    """
    value = words(value_of(column)) if _has_two_values(column) else value_of(column)
    missing = missing_in(value)
    for group, rows in groups.items():
        present = int(np.count_nonzero(~missing[rows]))
        own = {"group": group, "level": None}
        whole = own | {"n": present, "missing": len(missing[rows]) - present}
        if isinstance(value, Words):
            yield whole
            counts = np.bincount(value.codes[rows].astype(np.intp) + 1, minlength=len(value.levels) + 1)[1:]
            for level, count in zip(value.levels, counts.tolist(), strict=True):
                yield own | {"level": level, "n": count, "share": count / present if present else np.nan}
        else:
            cells = (value.days if isinstance(value, Dates) else numbers(value))[rows]
            yield whole | _figures(cells[np.isfinite(cells)])


def _has_two_values(column: "pd.Series[Any]") -> bool:
    """0 and 1, or two codes such as 1 and 2."""
    if column.dtype.kind not in "iuf" or column.iloc[:200].nunique() > 2:
        return False
    return is_yes_no(column) or len(possible_codes(column)) == 2


def _figures(cells: Array) -> dict[str, float]:
    if not len(cells):
        return {}
    with np.errstate(all="ignore"):
        spread = cells.std(ddof=1) if len(cells) > 1 else np.nan
        # numpy sorts faster than it selects five quantiles.
        ordered, places = np.sort(cells), np.linspace(0, len(cells) - 1, 5)
        below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
        quantiles = below * (1 - places % 1) + above * (places % 1)
        figures = [cells.mean(), spread, *quantiles]
    return dict(zip(_FIGURES, figures, strict=True))


def table_one(frame: pd.DataFrame, columns: Sequence[str], by: str | None = None) -> pd.DataFrame:
    """Summaries as papers print them: text cells, with a column for all rows and one for each group."""
    book, lines = codebook_of(frame), []
    with step("Making the descriptive table"):
        groups = stoppable(partial(_groups, frame, by))
        for name in tracked([name for name in columns if name != by]):
            block = stoppable(partial(_block, frame[name], groups))
            lines += [[book.title(name) if at == 0 else "", *line] for at, line in enumerate(block)]
    names = ["All" if group is None or by is None else f"{book.label(by)}: {group}" for group in groups]
    heads = [
        f"{name} (n = {len(frame.index[rows]):,})" for name, rows in zip(names, groups.values(), strict=True)
    ]
    return pd.DataFrame(lines, columns=["Column", "Statistic", *heads])


def _block(column: "pd.Series[Any]", groups: dict[str | None, Array | slice]) -> list[list[str]]:
    """One column's lines: the name of a statistic, and its value in each group."""
    described = list(_described(_pooled(column), groups))
    totals = [row for row in described if row["level"] is None]
    lines = []
    if totals[0]["missing"] or not totals[0]["n"]:
        lines.append(["n (missing)", *(f"{row['n']:,} ({row['missing']:,})" for row in totals)])
    if levels := [row for row in described if row["level"] is not None]:
        shares = defaultdict(list)
        for row in levels:
            text = MISSING if np.isnan(row["share"]) else f"{row['n']:,} ({100 * row['share']:.1f}%)"
            shares[f"{row['level']}, n (%)"].append(text)
        return [*lines, *([label, *cells] for label, cells in shares.items())]
    figures = [{figure: row.get(figure, np.nan) for figure in _FIGURES} for row in totals]
    texts = [
        _as_days(each) if column.dtype.kind == "M" else _as_numbers(each, figures[0]) for each in figures
    ]
    return [*lines, *([label, *(form.format(**each) for each in texts)] for label, form in _LINES.items())]


def _pooled(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """With the rarest of too many levels as one."""
    if column.dtype.kind in "iufMm" or len(counts := level_counts(column)) <= MOST_LEVELS:
        return column
    kept = column.where(column.isin(counts.index[: MOST_LEVELS - 1])).astype("category")
    rest = f"({len(counts) - MOST_LEVELS + 1:,} other levels)"
    return (
        kept.cat.remove_unused_categories().cat.add_categories(rest).mask(kept.isna() & column.notna(), rest)
    )


def _as_days(figures: dict[str, float]) -> dict[str, str]:
    texts = {name: day(np.floor(value)) for name, value in figures.items()}
    return texts | {"sd": f"{number(figures['sd'], 3)} days"}


def _as_numbers(figures: dict[str, float], overall: dict[str, float]) -> dict[str, str]:
    """All of a column's figures have the same decimals: as many as show three digits of its spread."""
    spreads = [each for each in (overall["sd"], overall["q3"] - overall["q1"]) if 0 < each < math.inf]
    decimals = max(2 - math.floor(math.log10(min(spreads))), 0) if spreads else None
    thousands = "" if overall["min"] >= 1000 and overall["max"] < 2200 else ","  # none in years

    def text(value: float, may_be_zero: bool) -> str:
        if decimals is None or decimals > _MOST_DECIMALS or not abs(value) < 1e12:
            plain = number(value, digits_to_tell_apart([overall["min"], overall["max"]]))
            return plain.replace(",", thousands)
        if value and not round(value, decimals) and not may_be_zero:
            return number(value, 2)
        return f"{value:z{thousands}.{decimals}f}"

    # Zero is a value like any other in a column with both signs. Elsewhere it would say "none at all".
    has_both_signs = overall["min"] < 0 < overall["max"]
    return {name: text(value, has_both_signs and name != "sd") for name, value in figures.items()}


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
