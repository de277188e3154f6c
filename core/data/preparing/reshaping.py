"""A wide table made long, and a long one made into one row for each group."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...memory import require_memory
from ...messages import FitlineError, Note, listed, quoted
from ...progress import step, stoppable, tracked
from ..columns import row_bytes
from ..dataset import UNSETTLED, Dataset
from ..formulas.operations import alike
from ..formulas.tree import MistakeError
from ..formulas.values import series_of, value_of
from .steps import ToGroups, ToLong

MOST_CELLS = 100_000_000
_DIGITS = re.compile(r"[0-9]+")


def reshaped(table: Dataset, shape: ToLong | ToGroups) -> Dataset:
    """The rows are numbered anew, from 1."""
    old = table.frame
    used = shape.columns if isinstance(shape, ToLong) else (*shape.by, *shape.columns)
    if absent := [name for name in used if name not in old.columns]:
        raise FitlineError(f"The table lacks {listed(map(quoted, absent))}, so it cannot be reshaped.")
    unsettled = old.attrs.get(UNSETTLED, {})
    if doubtful := [name for name in used if name in unsettled]:
        raise FitlineError(unsettled[doubtful[0]])
    with step("Reshaping the table"):
        frame = _long(old, shape) if isinstance(shape, ToLong) else _grouped(old, shape)
    frame.index = pd.RangeIndex(1, len(frame) + 1, name=old.index.name)
    frame.attrs = {UNSETTLED: unsettled} if any(name in frame.columns for name in unsettled) else {}
    same = set(frame.columns) & set(old.columns)
    if isinstance(shape, ToGroups) and shape.summary == "count":
        same = set(shape.by)
    note = Note("reshaped", f"{told(shape)} The rows are numbered anew.")
    return replace(
        table,
        frame=frame,
        notes=(*table.notes, note),
        labels={name: label for name, label in table.labels.items() if name in same},
        units={name: unit for name, unit in table.units.items() if name in same},
        case_weight=table.case_weight if isinstance(shape, ToLong) and table.case_weight in same else None,
    )


def told(shape: ToLong | ToGroups) -> str:
    columns = listed(map(quoted, shape.columns), 4)
    if isinstance(shape, ToLong):
        names, values = quoted(shape.names_to), quoted(shape.values_to)
        return f"Stacked {columns} into {values}, with their names in {names}."
    groups = listed(map(quoted, shape.by))
    if not shape.columns:
        return f"Made one row for each {groups}, with its count of rows."
    return {
        "mean": f"Made one row for each {groups}, with the mean of {columns}.",
        "sum": f"Made one row for each {groups}, with the sum of {columns}.",
        "count": f"Made one row for each {groups}, with the count of values in {columns}.",
    }[shape.summary]


def pattern_of(name: str) -> str:
    """The same for "1960 [YR1960]" and "1961 [YR1961]"."""
    return _DIGITS.sub("0", name)


def numbered_run(names: Iterable[str]) -> list[str]:
    """The most columns whose names differ only in a number: the likely ones to stack."""
    runs = defaultdict(list)
    for name in names:
        runs[pattern_of(name)].append(name)
    longest = max(runs.values(), key=len, default=[])
    return longest if len(longest) > 1 else []


def stacked_names(names: Sequence[str]) -> list[float] | list[str]:
    """The numbers in the names, such as years, where nothing else tells them apart."""
    found = [set(_DIGITS.findall(name)) for name in names]
    if len(set(map(pattern_of, names))) == 1 and all(len(each) == 1 for each in found):
        values = [float(each.pop()) for each in found]
        if len(set(values)) == len(values):
            return values
    return list(names)


def _check_names(names: Sequence[str]) -> None:
    if not all(name.strip() for name in names):
        raise FitlineError("Each new column needs a name.")
    if (index := pd.Index(names)).has_duplicates:
        raise FitlineError(f"Two columns would be named {quoted(index[index.duplicated()][0])}. Rename one.")


def _long(frame: pd.DataFrame, shape: ToLong) -> pd.DataFrame:
    if len(shape.columns) < 2:
        raise FitlineError("Choose two or more columns to stack.")
    repeated, count = frame.drop(columns=list(shape.columns)), len(shape.columns)
    _check_names([*repeated.columns, shape.names_to, shape.values_to])
    if (cells := len(frame) * count * (repeated.shape[1] + 2)) > MOST_CELLS:
        raise FitlineError(
            f"The long table would have {cells:,} cells, and the limit is {MOST_CELLS:,}. "
            "Filter the rows first, or stack fewer columns."
        )
    require_memory(len(frame) * count * (row_bytes(repeated) + 24), "Stacking these columns")
    try:
        stacked, restore = stoppable(lambda: alike([value_of(frame[name]) for name in shape.columns]))
    except MistakeError:
        kinds = [frame[name].dtype.kind in "iuf" for name in shape.columns]
        odd = [name for name, kind in zip(shape.columns, kinds, strict=True) if not kind]
        raise FitlineError(
            f"Stacked columns must be of one type, and there are no numbers in {listed(map(quoted, odd))}. "
            "Leave those out, or change their type."
        ) from None
    columns = {
        name: stoppable(partial(repeated[name].array.repeat, count)) for name in tracked(repeated.columns)
    }
    long = pd.DataFrame(columns, pd.RangeIndex(len(frame) * count), copy=False)
    names: Any = stacked_names(shape.columns)
    if isinstance(names[0], str):
        labels: Any = pd.Categorical.from_codes(np.tile(np.arange(count, dtype=np.int16), len(frame)), names)
    else:
        labels = np.tile(names, len(frame))
    long[shape.names_to] = pd.Series(labels, copy=False)
    long[shape.values_to] = stoppable(
        lambda: series_of(restore(np.column_stack(stacked).ravel()), long.index)
    )
    return long


def _grouped(frame: pd.DataFrame, shape: ToGroups) -> pd.DataFrame:
    """Groups come as they first appear. Rows with no group form one of their own, so that none is lost."""
    if not shape.by:
        raise FitlineError("Choose the column that names the groups.")
    _check_names([*shape.by, *shape.columns, shape.count_to])
    texts = [name for name in shape.columns if frame[name].dtype.kind not in "iuf"]
    if texts and shape.summary != "count":
        raise FitlineError(f"There are no numbers in {listed(map(quoted, texts))} to add up or average.")
    # At worst each row is a group of its own.
    require_memory(len(frame) * (row_bytes(frame[[*shape.by, *shape.columns]]) + 40), "Grouping these rows")
    groups = frame.groupby(list(shape.by), sort=False, observed=True, dropna=False)
    sizes = stoppable(groups.size)
    # The sum of no values is missing, not zero.
    settings = {"min_count": 1} if shape.summary == "sum" else {}
    summaries = {
        name: stoppable(partial(getattr(groups[name], shape.summary), **settings)).array
        for name in tracked(shape.columns)
    }
    return pd.DataFrame(summaries | {shape.count_to: sizes.array}, sizes.index, copy=False).reset_index()
