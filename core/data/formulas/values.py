"""What a part of a formula stands for: numbers, answers to a test, dates or words. One, or one a row."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ...formatting import day
from ...messages import quoted
from ..reading.cells import Cells, each_text, paced
from .tree import MistakeError

_MILLISECONDS = 86_400_000
_MOST_DAYS = 2_900_000  # about the year 9999


@dataclass(frozen=True, eq=False)
class Answers:
    yes: Array
    missing: Array


@dataclass(frozen=True, eq=False)
class Dates:
    days: Array  # from 1 January 1970


@dataclass(frozen=True, eq=False)
class Words:
    codes: Array  # -1 where missing
    texts: Cells  # the levels. They are Arrow's, since a column of names may have a million.

    @cached_property
    def levels(self) -> tuple[str, ...]:
        return tuple(each_text(self.texts))

    def spread(self, by_level: Array | Cells, missing: Any) -> Array:
        """For each row, its level's entry."""
        return np.asarray(np.append(by_level, missing)[self.codes])

    def among(self, texts: Cells) -> "Words":
        """With these levels. Rows of any other become missing."""
        return Words(self.spread(pc.index_in(self.texts, texts).fill_null(-1), -1), texts)

    def relabelled(self, names: Iterable[str | None] | Cells, first: Iterable[str] = ()) -> "Words":
        """Levels that get the same name are merged, and those that get none become missing."""
        names = texts_of(names)
        return Words(self.codes, names).among(pa.concat_arrays([texts_of(first), names]).unique().drop_null())


def texts_of(names: Iterable[str | None] | Cells) -> Cells:
    texts = pa.array(names, pa.large_string())
    return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts


# Numbers are floats, with NaN where missing. An array that can be written to is its reader's to reuse.
Value: TypeAlias = Array | Answers | Dates | Words


def value_of(column: "pd.Series[Any]", *, to_test: bool = False) -> Value:
    """Text that is only `to_test` is not sorted into levels: each row is a level of its own."""
    kind = column.dtype.kind
    if kind == "M":
        return Dates(days_of(column))
    if kind == "m":
        return np.asarray(column.dt.total_seconds() / 86_400)
    if kind == "O" and column.dtype == object and pd.api.types.infer_dtype(column) != "string":
        column = column.convert_dtypes()
        kind = column.dtype.kind
    if kind in "iufb":
        if column.dtype != np.float64:
            return column.to_numpy(np.float64, copy=True, na_value=np.nan)
        cells = column.to_numpy().view()
        cells.flags.writeable = False
        return cells
    if isinstance(column.dtype, pd.StringDtype):
        texts = texts_of(column.array)
        own = Words(np.where(column.isna(), -1, np.arange(len(column))), texts.fill_null(""))
        return own if to_test else own.among(texts.unique().drop_null().sort())
    categories = column.astype("category").cat
    codes, levels = categories.codes.to_numpy(), categories.categories
    if isinstance(levels.dtype, pd.StringDtype):
        return Words(codes, texts_of(levels.array))
    names = texts_of([number_text(each) if isinstance(each, float) else str(each) for each in levels])
    return Words(codes, names).relabelled(names)


def series_of(value: Value, index: "pd.Index[Any]") -> "pd.Series[Any]":
    def whole(values: Array) -> Array:
        return values if np.ndim(values) else np.full(len(index), values)

    if isinstance(value, Words):
        codes = whole(value.codes)
        used = np.bincount(codes.astype(np.intp) + 1, minlength=len(value.texts) + 1)[1:] > 0
        if not used.all():
            codes = whole(value.spread(np.cumsum(used) - 1, -1))
        levels = pd.Index(pd.array(value.texts.filter(used), dtype="str"))
        return pd.Series(pd.Categorical.from_codes(codes, levels, validate=False), index)
    if isinstance(value, Dates):
        return pd.Series(stamps_of(whole(value.days)).astype("datetime64[us]"), index)
    cells = whole(numbers(value))
    return pd.Series(cells, index, copy=not cells.flags.writeable)


def days_of(column: "pd.Series[Any]") -> Array:
    local = column.dt.tz_localize(None)
    return np.asarray((local.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D"))


def stamps_of(days: Array) -> Array:
    usable = np.where(np.abs(days) < _MOST_DAYS, days, np.nan)
    return np.asarray(np.round(usable * _MILLISECONDS)).astype("datetime64[ms]")


def missing_in(value: Value) -> Array:
    if isinstance(value, Words):
        return value.codes < 0
    if isinstance(value, Answers):
        return value.missing
    return np.asarray(np.isnan(value.days if isinstance(value, Dates) else value))


def is_blank(value: Value) -> bool:
    """Nothing but missing values, which pass for any kind."""
    return bool(np.all(missing_in(value)))


def numbers(value: Value) -> Array:
    """A test counts 1 for yes and 0 for no."""
    if isinstance(value, Answers):
        counted = np.array(value.yes, np.float64)
        if value.missing.any():
            counted[np.broadcast_to(value.missing, counted.shape)] = np.nan
        return counted
    if not isinstance(value, Words | Dates):
        return value
    if is_blank(value):
        return np.full(np.shape(missing_in(value)), np.nan)
    if isinstance(value, Dates):
        raise MistakeError("This is a date, where a number is needed. Try year(…), or subtract another date.")
    example = quoted(value.texts[int(np.max(value.codes))].as_py())
    raise MistakeError(f"This holds text, such as {example}, where a number is needed.")


def answers(value: Value) -> Answers:
    if isinstance(value, Answers):
        return value
    if isinstance(value, Words | Dates) and not is_blank(value):
        raise MistakeError('A test is needed here, such as age >= 65 or region = "North".')
    return Answers(np.asarray(numbers(value) != 0), missing_in(value))


def dates(value: Value) -> Dates:
    if isinstance(value, Dates):
        return value
    if is_blank(value):
        return Dates(numbers(value))
    raise MistakeError('A date is needed here: a column of dates, or date("2025-12-31").')


def words(value: Value) -> Words:
    """Numbers and dates become levels, in rising order."""
    if isinstance(value, Words):
        return value
    cells = value.days if isinstance(value, Dates) else numbers(value)
    codes, distinct = pd.factorize(np.ravel(cells), sort=True)
    names = texts_of(list(map(day if isinstance(value, Dates) else number_text, paced(distinct.tolist()))))
    return Words(codes.reshape(np.shape(cells)), names).relabelled(names)


def number_text(value: float) -> str:
    return str(int(value)) if float(value).is_integer() and abs(value) < 1e16 else f"{value:.15g}"


def constant(value: Value) -> float:
    cells = numbers(value)
    if np.ndim(cells) or np.isnan(cells):
        raise MistakeError("One fixed number is needed here, not a column.")
    return float(cells)
