"""What the operators and functions do. Missing in gives missing out, unless a function is about gaps."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ...progress import tracked
from ..reading.cells import Cells
from .tree import MistakeError
from .values import (
    Answers,
    Dates,
    Value,
    Words,
    answers,
    constant,
    dates,
    days_of,
    is_blank,
    missing_in,
    number_text,
    numbers,
    stamps_of,
    texts_of,
    words,
)

_TESTS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_BATCH = 50_000
_MIXED = "This mixes {} with another kind of value. Convert one with number(…), category(…) or date(…)."


def in_place(function: np.ufunc, *operands: Array) -> Array:
    """Into an operand's own memory where that is free, as numpy does with its temporary arrays."""
    free = (each for each in operands if np.ndim(each) and each.flags.writeable)
    return np.asarray(function(*operands, out=next(free, None)))


def add(left: Value, right: Value) -> Value:
    if isinstance(right, Dates):
        left, right = right, left
    if isinstance(left, Dates):
        return Dates(left.days + numbers(right))
    return in_place(np.add, numbers(left), numbers(right))


def subtract(left: Value, right: Value) -> Value:
    if isinstance(left, Dates):
        return left.days - right.days if isinstance(right, Dates) else Dates(left.days - numbers(right))
    return in_place(np.subtract, numbers(left), numbers(right))


def power(base: Array, exponent: Array) -> Array:
    if not np.ndim(exponent) and abs(exponent) > 0:
        return np.asarray(base ** float(exponent))
    # In floating point, both NaN^0 and 1^NaN are 1.
    return np.where(np.isnan(base) | np.isnan(exponent), np.nan, base**exponent)


def logarithm(values: Array, base: Array | None = None) -> Array:
    return np.asarray(
        np.log(values) if base is None else np.log(values) / np.log(np.where(base > 0, base, -1))
    )


def rounded(values: Array, digits: Array | float = 0.0) -> Array:
    """Halves go away from zero, as in a spreadsheet. The nudge lets 1.005, stored a hair lower, be a half."""
    scale = 10.0 ** np.trunc(digits)
    return np.asarray(np.sign(values) * np.floor(np.abs(values) * scale * (1 + 2**-52) + 0.5) / scale)


def alike(values: Sequence[Value]) -> tuple[list[Array], Callable[[Array], Value]]:
    """Values of one kind as plain arrays on a common scale, and the way back."""
    if any(isinstance(each, Words) and not is_blank(each) for each in values):
        if not all(isinstance(each, Words) or is_blank(each) for each in values):
            raise MistakeError(_MIXED.format("text"))
        texts = list(map(words, values))
        # One pass over all the texts, since there may be thousands of values or a million levels.
        coded = pa.concat_arrays([each.texts for each in texts]).dictionary_encode()
        shares = np.split(np.asarray(coded.indices), np.cumsum([len(each.texts) for each in texts])[:-1])
        codes = [each.spread(share, -1) for each, share in zip(texts, shares, strict=True)]
        return codes, lambda result: Words(result, coded.dictionary)
    if any(isinstance(each, Dates) for each in values):
        if not all(isinstance(each, Dates) or is_blank(each) for each in values):
            raise MistakeError(_MIXED.format("dates"))
        return [dates(each).days for each in values], Dates
    return list(map(numbers, values)), np.asarray


def _any_missing(values: Sequence[Value]) -> Array:
    # Leaving out the constants spares numpy's slow loop for an array with a scalar.
    gaps = [gap for gap in map(missing_in, values) if np.ndim(gap) or gap]
    return np.asarray(reduce(np.logical_or, gaps) if gaps else False)


def _blanked(result: Array, missing: Array) -> Array:
    if not missing.any():
        return result
    return np.where(missing, np.nan if result.dtype.kind == "f" else -1, result)


def compare(sign: str, left: Value, right: Value) -> Answers:
    (first, second), _ = alike([left, right])
    if sign not in ("=", "<>") and first.dtype.kind != "f":
        raise MistakeError("Text has no order here. Compare it with = or <>, or use oneof(…).")
    return Answers(np.asarray(_TESTS[sign](first, second)), _any_missing([left, right]))


def connect(function: np.ufunc, *tests: Answers) -> Answers:
    return Answers(np.asarray(reduce(function, (each.yes for each in tests))), _any_missing(tests))


def one_of(value: Value, *options: Value) -> Answers:
    (own, *others), _ = alike([value, *options])
    if any(map(np.ndim, others)):
        return connect(np.logical_or, *(compare("=", value, option) for option in options))
    return Answers(np.isin(own, others), _any_missing([value, *options]))


def choose(test: Value, yes: Value, no: Value) -> Value:
    (first, second), restore = alike([yes, no])
    asked = answers(test)
    return restore(_blanked(np.where(asked.yes, first, second), asked.missing))


def if_missing(value: Value, other: Value) -> Value:
    (first, second), restore = alike([value, other])
    return restore(np.where(missing_in(value), second, first))


def across(function: np.ufunc, *values: Value) -> Value:
    """The least or greatest in each row."""
    cells, restore = alike([each if isinstance(each, Dates) else numbers(each) for each in values])
    return restore(reduce(function, cells))


def recode(value: Value, *rest: Value) -> Value:
    """`rest` is old, new, old, new and so on, and perhaps a last value for all others."""
    (own, *olds), _ = alike([value, *rest[:-1:2]])
    news, others = list(rest[1::2]), rest[-1] if len(rest) % 2 else value
    if any(np.ndim(missing_in(each)) for each in rest[: 2 * len(news)]):
        raise MistakeError("The old and new values are fixed numbers or texts, not columns. Try if(…).")
    if len(rest) % 2 == 0 and any(isinstance(each, Words) for each in news):
        others = words(value)
    elif len(rest) % 2 == 0 and isinstance(value, Words) and not all(map(is_blank, news)):
        others = np.asarray(np.nan)
    (*cells, unlisted), restore = alike([*news, others])
    keys = pd.Index(np.array(olds))
    first = ~keys.duplicated()
    found = keys[first].get_indexer(pd.Index(np.ravel(own))).reshape(np.shape(own))
    return restore(_blanked(np.where(found >= 0, np.array(cells)[first][found], unlisted), missing_in(value)))


def bin_names(cuts: Sequence[float]) -> list[str]:
    texts = list(map(number_text, cuts))
    return [f"< {texts[0]}", *(f"{low} to < {high}" for low, high in pairwise(texts)), f"≥ {texts[-1]}"]


def bins(values: Array, *points: Array) -> Words:
    cuts = list(map(constant, points))
    if any(float(number_text(low)) >= float(number_text(high)) for low, high in pairwise(cuts)):
        raise MistakeError("Each cut point must be higher than the one before it.")
    codes = np.asarray(np.searchsorted(cuts, values, "right"))
    return Words(_blanked(codes, missing_in(values)), texts_of(bin_names(cuts)))


def lag(value: Value, steps: Value | None = None, order: Value | None = None, *groups: Value) -> Value:
    """The value so many rows earlier. A row with no place in the order, or no group, has none."""
    count = 1.0 if steps is None else constant(steps)
    (cells,), restore = alike([value])
    keys = [] if order is None else [order, *groups]
    if not count.is_integer():
        raise MistakeError("A lag is a whole number of rows.")
    if not all(np.ndim(missing_in(each)) for each in (value, *keys)):
        raise MistakeError("A lag takes columns: the values, their order and their groups.")
    if isinstance(order, Words) and not is_blank(order):
        raise MistakeError("The order is given by numbers or dates, or by row() for the rows as they stand.")
    columns = [alike([key])[0][0] for key in keys]
    rows = np.lexsort(list(map(_quick_to_sort, columns))) if keys else np.arange(len(cells))
    rows = rows[~_any_missing(keys)[rows]] if keys else rows
    shift = min(int(abs(count)), len(rows))
    earlier, later = rows[: len(rows) - shift], rows[shift:]
    source, target = (earlier, later) if count >= 0 else (later, earlier)
    together = reduce(np.logical_and, (each[source] == each[target] for each in columns[1:]), source >= 0)
    result = np.full(len(cells), np.nan if cells.dtype.kind == "f" else -1)
    result[target[together]] = cells[source[together]]
    return restore(result)


def _quick_to_sort(key: Array) -> Array:
    """numpy sorts 16-bit integers by counting, and years, days and most groups fit in them."""
    known = np.nan_to_num(key)  # a row with a missing key is left out, wherever it is sorted to
    with np.errstate(invalid="ignore"):
        narrow = known.astype(np.uint16)
    return narrow if (narrow == known).all() else key


def difference(value: Value, *rest: Value) -> Value:
    return subtract(value, lag(value, *rest))


def date_part(part: str, value: Dates) -> Array:
    """`part` is an attribute of pandas' dates."""
    stamps = pd.DatetimeIndex(np.ravel(stamps_of(value.days)))
    return np.array(getattr(stamps, part), np.float64).reshape(np.shape(value.days))


def as_date(value: Value, month: Value | None = None, day: Value | None = None) -> Dates:
    if isinstance(value, Dates) and month is None:
        return value
    if month is not None:
        value = numbers(value) * 10_000 + numbers(month) * 100 + (1 if day is None else numbers(day))
    texts = words(value)
    return Dates(texts.spread(_converted(texts.texts, _iso_days), np.nan))


def _iso_days(written: "pd.Series[Any]") -> Array:
    # pandas would also read "now" and "today".
    written = written.where(written.str.match(r"\d{4}(\d{4})?($|-)"))
    return days_of(pd.to_datetime(written, errors="coerce", format="ISO8601", utc=True))


def as_number(value: Value) -> Array:
    if isinstance(value, Words):
        read = _converted(
            value.texts, lambda written: np.asarray(pd.to_numeric(written, errors="coerce"), float)
        )
        return value.spread(np.where(np.isfinite(read), read, np.nan), np.nan)
    return value.days if isinstance(value, Dates) else numbers(value)


def _converted(texts: Cells, convert: Callable[["pd.Series[Any]"], Array]) -> Array:
    """A batch at a time, since pandas holds up other threads while it parses."""
    batches = (texts.slice(start, _BATCH) for start in tracked(range(0, len(texts), _BATCH)))
    return np.concatenate([np.empty(0), *(convert(pd.Series(batch, dtype="str")) for batch in batches)])


def join(first: Words, second: Words) -> Words:
    width = max(len(second.texts), 1)
    pairs = _blanked(
        np.asarray(first.codes * np.float64(width) + second.codes), _any_missing([first, second])
    )
    codes, found = pd.factorize(np.ravel(pairs), sort=True)
    left, right = np.divmod(found.astype(np.int64), width)
    names = pc.binary_join_element_wise(first.texts.take(left), second.texts.take(right), texts_of([""])[0])
    return Words(codes.reshape(np.shape(pairs)), names).relabelled(names)


def contains(value: Words, part: Words) -> Answers:
    if np.ndim(part.codes) or is_blank(part):
        raise MistakeError('Look for one fixed text, as in contains(name, "Ltd").')
    found = pc.match_substring(value.texts, part.levels[int(part.codes)], ignore_case=True)
    return Answers(value.spread(found, False), missing_in(value))
