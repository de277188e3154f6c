"""Row filters and exclusions. Rows keep their numbers."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..formatting import exact
from ..memory import require_memory
from ..messages import FitlineError, Note, counted, listed, quoted
from ..progress import step, stoppable, tracked
from .columns import row_bytes
from .dataset import Dataset
from .reading.cells import named_rows
from .typed import typed_dates, typed_number


@dataclass(frozen=True)
class _Levels:
    column: str
    levels: tuple[str, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "levels", tuple(map(str, self.levels)))

    def _has_level(self, values: pd.Series) -> pd.Series:
        if values.dtype.kind in "iuf":
            return values.isin(pd.to_numeric(pd.Series(self.levels), errors="coerce").dropna())
        if isinstance(values.dtype, pd.StringDtype):
            return values.isin(self.levels)
        return values.isin([level for level in values.dropna().unique() if str(level) in self.levels])


@dataclass(frozen=True)
class KeepLevels(_Levels):
    def keeps(self, values: pd.Series) -> pd.Series:
        return self._has_level(values)

    def __str__(self) -> str:
        column, levels = quoted(self.column), listed(map(quoted, self.levels))
        return f"{column} is one of {levels}" if len(self.levels) > 1 else f"{column} is {levels}"


@dataclass(frozen=True)
class DropLevels(_Levels):
    def keeps(self, values: pd.Series) -> pd.Series:
        return ~self._has_level(values)

    def __str__(self) -> str:
        column, levels = quoted(self.column), listed(map(quoted, self.levels))
        return f"{column} is none of {levels}" if len(self.levels) > 1 else f"{column} is not {levels}"


@dataclass(frozen=True)
class Between:
    """Both bounds are included. Dates are ISO text, and a day without a time means the whole day."""

    column: str
    low: float | str | None = None
    high: float | str | None = None

    def keeps(self, values: pd.Series) -> pd.Series:
        if values.dtype.kind not in "iufM":
            raise FitlineError(f"{quoted(self.column)} holds neither numbers nor dates, so it has no range.")
        keep = values.notna()
        try:
            if self.low is not None:
                keep &= values >= (
                    pd.Timestamp(str(self.low)) if values.dtype.kind == "M" else float(self.low)
                )
            if self.high is not None:
                keep &= values <= (
                    pd.Period(str(self.high)).end_time if values.dtype.kind == "M" else float(self.high)
                )
        except (ValueError, TypeError):
            raise FitlineError(f"The bounds in the filter {self} do not suit the column.") from None
        return keep

    def __str__(self) -> str:
        column = quoted(self.column)
        low, high = (each if isinstance(each, str | None) else exact(each) for each in (self.low, self.high))
        if low is None:
            return f"{column} is not missing" if high is None else f"{column} is at most {high}"
        return f"{column} is at least {low}" if high is None else f"{column} is between {low} and {high}"


def typed_between(
    column: str, low: str, high: str, *, dates: bool, day_first: bool | None = None
) -> tuple[Between | None, list[str]]:
    """The filter for two boxes, either of which may be blank, and what to say about how they were read."""
    texts = {end: text for end, text in (("low", low), ("high", high)) if text.strip()}
    if not texts:
        return None, []
    bounds: dict[str, float | str]
    if dates:
        spans = dict(zip(texts, typed_dates(list(texts.values()), day_first), strict=True))
        bounds = {end: span.first if end == "low" else span.last for end, span in spans.items()}
        messages = [span.message for span in spans.values()]
        backward = (
            len(spans) > 1 and pd.Timestamp(spans["low"].first) > pd.Period(spans["high"].last).end_time
        )
    else:
        numbers = {end: typed_number(text) for end, text in texts.items()}
        bounds = {end: typed.value for end, typed in numbers.items()}
        messages = [typed.message for typed in numbers.values()]
        backward = len(numbers) > 1 and numbers["low"].value > numbers["high"].value
    if backward:
        raise FitlineError(f"The range ends at {quoted(high)}, before it starts at {quoted(low)}. Swap them.")
    return Between(column, **bounds), list(filter(None, messages))


@dataclass(frozen=True)
class Contains:
    """Plain text, in any letter case. With `wanted=False`, the rows that do not contain it."""

    column: str
    text: str
    wanted: bool = True

    def keeps(self, values: pd.Series) -> pd.Series:
        if isinstance(values.dtype, pd.StringDtype):
            found = self._in(values)
        else:
            distinct = pd.Series(values.dropna().unique())
            found = values.isin(distinct[self._in(distinct.astype(str))])
        return found if self.wanted else ~found

    def _in(self, texts: pd.Series) -> pd.Series:
        return texts.str.contains(self.text, case=False, regex=False, na=False)

    def __str__(self) -> str:
        column, text = quoted(self.column), quoted(self.text)
        return f"{column} contains {text}" if self.wanted else f"{column} does not contain {text}"


@dataclass(frozen=True)
class NotMissing:
    column: str

    def keeps(self, values: pd.Series) -> pd.Series:
        return values.notna()

    def __str__(self) -> str:
        return f"{quoted(self.column)} is not missing"


Filter: TypeAlias = KeepLevels | DropLevels | Between | Contains | NotMissing


def select(dataset: Dataset, filters: tuple[Filter, ...] = (), excluded: tuple[int, ...] = ()) -> Dataset:
    """The rows that pass every filter, less those whose row numbers are `excluded`."""
    if not filters and not excluded:
        return dataset
    with step("Filtering the rows"):
        return _selected(dataset, filters, excluded)


def _selected(dataset: Dataset, filters: tuple[Filter, ...], excluded: tuple[int, ...]) -> Dataset:
    frame = dataset.frame
    keep = np.ones(len(frame), dtype=bool)
    notes = []
    for condition in filters:
        if condition.column not in frame.columns:
            raise FitlineError(f"The data has no column {quoted(condition.column)}. Remove its filter.")
        before = int(keep.sum())
        keep &= stoppable(partial(condition.keeps, frame[condition.column])).to_numpy(bool, na_value=False)
        text = f"Kept the rows where {condition}, leaving out {counted(before - int(keep.sum()), 'row')}."
        notes.append(Note("filter", text, (condition.column,)))
    if (dropped := keep & frame.index.isin(excluded)).any():
        notes.append(Note("excluded", f"Excluded {named_rows(frame.index[dropped].to_numpy())}."))
        keep &= ~dropped
    if not notes:
        return dataset
    if not keep.any():
        raise FitlineError("No rows are left. Loosen a filter, or restore some excluded rows.")
    require_memory(np.count_nonzero(keep) * (row_bytes(frame) + 16), "Filtering the rows")
    chosen = stoppable(lambda: frame[keep])
    for name in tracked(chosen.select_dtypes("category").columns):
        chosen[name] = stoppable(chosen[name].cat.remove_unused_categories)
    return replace(dataset, frame=chosen, notes=(*dataset.notes, *notes))
