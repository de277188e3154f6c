"""What a part of a formula stands for: numbers, answers to a test, dates or words. One, or one a row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ...arrays import Array
from ...formatting import day
from ...messages import quoted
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
    levels: tuple[str, ...]

    def spread(self, by_level: Sequence[Any] | Array, missing: Any) -> Array:
        """For each row, its level's entry."""
        return np.asarray(np.array([*by_level, missing])[self.codes])

    def relabelled(self, names: Sequence[str | None], first: Iterable[str] = ()) -> "Words":
        """Levels that get the same name are merged, and those that get none become missing."""
        levels = tuple(dict.fromkeys(name for name in (*first, *names) if name is not None))
        position = {name: at for at, name in enumerate(levels)}
        return Words(self.spread([-1 if name is None else position[name] for name in names], -1), levels)


# Numbers are floats, with NaN where missing. An array that can be written to is its reader's to reuse.
Value: TypeAlias = Array | Answers | Dates | Words


def value_of(column: "pd.Series[Any]") -> Value:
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
    categories = column.astype("category").cat
    levels = [number_text(each) if isinstance(each, float) else str(each) for each in categories.categories]
    words = Words(categories.codes.to_numpy(), tuple(levels))
    return words if len(set(levels)) == len(levels) else words.relabelled(levels)


def series_of(value: Value, index: "pd.Index[Any]") -> "pd.Series[Any]":
    def whole(values: Array) -> Array:
        return values if np.ndim(values) else np.full(len(index), values)

    if isinstance(value, Words):
        codes = whole(value.codes)
        used = np.bincount(codes.astype(np.intp) + 1, minlength=len(value.levels) + 1)[1:] > 0
        if not used.all():
            kept = [level if is_used else None for level, is_used in zip(value.levels, used, strict=True)]
            value = value.relabelled(kept)
        levels = pd.Index(value.levels, dtype="str")
        return pd.Series(pd.Categorical.from_codes(whole(value.codes), levels, validate=False), index)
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
    example = quoted(value.levels[int(np.max(value.codes))])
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
    levels = list(map(day if isinstance(value, Dates) else number_text, distinct.tolist()))
    return Words(codes.reshape(np.shape(cells)), tuple(levels)).relabelled(levels)


def number_text(value: float) -> str:
    return str(int(value)) if float(value).is_integer() and abs(value) < 1e16 else f"{value:.15g}"


def constant(value: Value) -> float:
    cells = numbers(value)
    if np.ndim(cells) or np.isnan(cells):
        raise MistakeError("One fixed number is needed here, not a column.")
    return float(cells)
