"""A frame's columns as arrays, and the rows of it that a model can use."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ..arrays import Array
from ..data.dataset import UNSETTLED
from ..data.reading.cells import is_missing_word
from ..messages import FitlineError, Note, UnsettledError, counted, listed, quoted
from ..solvers.blocks import map_slices
from ..specs.spec import Spec, family_of
from ..specs.terms import Factor, Log, Part, Poly, Season, Spline, Variable, column_of, variable_of

# Squares of numbers beyond these, summed, leave the range of float64.
LARGEST, _SMALLEST = 1e120, 1e-120
_NEGATIVE_WEIGHTS = "The weights {name} are negative in {rows}. Precision weights are zero or more."
_NEGATIVE_FREQUENCIES = "The weights {name} are negative in {rows}. A number of cases is zero or more."
_NEGATIVE_EXPOSURE = "The exposure {name} is negative in {rows}. A time or a number at risk is zero or more."
_NUMBER_OBJECTS = {"floating", "integer", "mixed-integer-float", "decimal"}


def level_label(value: object) -> str:
    """A level's name, the same whether it was stored as 4, 4.0 or "4"."""
    if isinstance(value, float | np.floating) and float(value).is_integer() and abs(float(value)) < 1e16:
        return str(int(value))
    return str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else str(value)


class Columns:
    """Reads each column of a frame once, without copying plain numbers."""

    def __init__(self, frame: pd.DataFrame) -> None:
        if not isinstance(frame, pd.DataFrame):
            raise FitlineError("The data must be a pandas DataFrame, such as read_table(...).frame.")
        # A shallow copy makes pandas copy on the caller's next write, which keeps lazy results right.
        self.frame = frame.copy(deep=False)
        self._unsettled = self.frame.attrs.pop(UNSETTLED, {})
        self._series: dict[str, pd.Series[Any]] = {}
        self._numeric: dict[str, bool] = {}
        self._numbers: dict[Variable, Array] = {}
        self._categories: dict[str, tuple[Array, tuple[str, ...]]] = {}

    def series(self, name: str) -> "pd.Series[Any]":
        if name not in self._series:
            if name not in self.frame.columns:
                close = difflib.get_close_matches(str(name), list(map(str, self.frame.columns)), 1)
                hint = f" Did you mean {quoted(close[0])}?" if close else ""
                raise FitlineError(f"The table has no column {quoted(name)}.{hint}")
            if name in self._unsettled:
                raise UnsettledError(self._unsettled[name])
            self._series[name] = self.frame[name]
        if self._series[name].ndim > 1:
            raise FitlineError(f"Several columns are named {quoted(name)}. Rename all but one.")
        return self._series[name]

    def is_numeric(self, name: str) -> bool:
        if name not in self._numeric:
            dtype = self.series(name).dtype
            self._numeric[name] = dtype.kind in "iufMm" or (
                dtype == np.dtype(object) and types.infer_dtype(self.series(name)) in _NUMBER_OBJECTS
            )
        return self._numeric[name]

    def is_date(self, name: str) -> bool:
        return self.series(name).dtype.kind == "M"

    def is_factor(self, part: Part) -> bool:
        return isinstance(part, Factor) or not (
            isinstance(part, Log | Poly | Spline | Season) or self.is_numeric(part)
        )

    def numbers(self, variable: Variable) -> Array:
        """Values in their stored type, NaN where missing. A date counts days from 1 January 1970."""
        if variable not in self._numbers:
            if isinstance(variable, Log):
                with np.errstate(divide="ignore", invalid="ignore"):
                    self._numbers[variable] = np.log(self.numbers(variable.column), dtype=np.float64)
            else:
                self._numbers[variable] = self._read_numbers(variable)
        return self._numbers[variable]

    def read_together(self, names: tuple[str, ...]) -> None:
        """On a wide, short table, pandas takes longer to hand over each column than to copy them all."""
        frame = self.frame
        if len(names) < 100 or len(frame) > 5_000 or not frame.columns.is_unique:
            return
        floats, wanted = frame.select_dtypes(np.float64), set(names) - set(self._unsettled)
        labels = floats.columns.tolist()
        chosen = [at for at, name in enumerate(labels) if name in wanted]
        read = [labels[at] for at in chosen]
        self._numbers.update(zip(read, floats.to_numpy(np.float64, na_value=np.nan).T[chosen], strict=True))
        self._numeric.update(dict.fromkeys(read, True))

    def _read_numbers(self, name: str) -> Array:
        series = self.series(name)
        if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf":
            return series.to_numpy()
        if series.dtype.kind == "M":
            series = pd.to_datetime(series, utc=True).dt.tz_localize(None) - np.datetime64(0, "s")
        if series.dtype.kind == "m":
            series = series.dt.total_seconds() / 86_400
        elif not (self.is_numeric(name) or series.dtype.kind == "b" or series.isna().all()):
            raise FitlineError(
                f"{quoted(name)} holds categories, such as {quoted(series.dropna().iloc[0])}, where numbers "
                "are needed. Choose a number column, or change this one's type."
            )
        return series.to_numpy(np.float64, na_value=np.nan)

    def categories(self, name: str) -> tuple[Array, tuple[str, ...]]:
        """Each row's code (-1 where missing) and the levels, in declared or else sorted order."""
        if name not in self._categories:
            series = self.series(name)
            if isinstance(series.dtype, pd.CategoricalDtype):
                codes, levels = series.cat.codes.to_numpy(), series.cat.categories
            else:
                if series.dtype == object and not self.is_numeric(name):
                    series = series.map(level_label, na_action="ignore")
                codes, found = series.factorize(sort=True)
                levels = pd.Index(found)
            self._categories[name] = codes, tuple(map(level_label, levels.tolist()))
        return self._categories[name]


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows of a frame, by position; None means all of them."""

    columns: Columns
    positions: Array | None = None

    @cached_property
    def n(self) -> int:
        return len(self.columns.frame if self.positions is None else self.positions)

    @cached_property
    def index(self) -> "pd.Index[Any]":
        index = self.columns.frame.index
        return index if self.positions is None else index[self.positions]

    def take(self, values: Array, where: slice = slice(None)) -> Array:
        if self.positions is None:
            return values[where]
        # `take` is the faster, but would first copy the whole of a column in a table stored by rows.
        positions = self.positions[where]
        return values.take(positions) if values.flags.c_contiguous else values[positions]

    def numbers(self, variable: Variable, where: slice = slice(None)) -> Array:
        return self.take(self.columns.numbers(variable), where).astype(np.float64, copy=False)

    def level_counts(self, name: str) -> dict[str, int]:
        """The levels that occur in these rows."""
        codes, levels = self.columns.categories(name)
        counts = np.bincount(self.take(codes), minlength=len(levels)).tolist()
        return {level: count for level, count in zip(levels, counts, strict=True) if count}

    def positions_among(self, name: str, levels: Sequence[str]) -> Array:
        """Of each row's level; -1 for any other."""
        codes, labels = self.columns.categories(name)
        places = {level: at for at, level in enumerate(levels)}
        return np.asarray(np.array([places.get(label, -1) for label in labels])[self.take(codes)])

    def subset(self, positions: Array) -> "Rows":
        return Rows(self.columns, positions if self.positions is None else self.positions[positions])

    def frame(self, names: tuple[str, ...]) -> pd.DataFrame:
        chosen = self.columns.frame[list(names)]
        return chosen if self.positions is None else chosen.iloc[self.positions]


def usable_rows(frame: pd.DataFrame, spec: Spec) -> tuple[Rows, tuple[Note, ...]]:
    """One mask over every column that the model reads, and a note on what it left out."""
    columns = Columns(frame)
    columns.read_together(spec.columns)
    parts = list(spec.parts)
    parts.append(Factor(column_of(spec.response)) if family_of(spec).has_classes else Poly(spec.response, 1))
    parts += [Poly(name, 1) for name in (spec.weights, spec.frequencies, spec.time) if name is not None]
    parts += [] if spec.offset is None else [spec.offset]
    parts += [Factor(name) for name in (spec.cluster, spec.group) if name is not None]

    gaps: dict[tuple[str, str], Array] = {}
    kinds = [(column_of(part), columns.is_factor(part)) for part in parts]
    doubtful = _doubtful(columns, [name for name, is_factor in kinds if not is_factor])
    for name, is_factor in kinds:
        if is_factor:
            gaps["missing", name] = columns.categories(name)[0] < 0
        elif name in doubtful:
            values = columns.numbers(name)
            for cause, mask in (("missing", np.isnan(values)), ("infinite", np.isinf(values))):
                gaps |= {(cause, name): mask} if mask.any() else {}
            _refuse_extremes(name, values)
    if family_of(spec).has_classes:
        gaps["missing", spec.response_column] = _without_class(columns, spec)
    for weights, refusal in (
        (spec.weights, _NEGATIVE_WEIGHTS),
        (spec.frequencies, _NEGATIVE_FREQUENCIES),
        (spec.exposure, _NEGATIVE_EXPOSURE),
    ):
        if weights is not None:
            if negative := int((columns.numbers(weights) < 0).sum()):
                raise FitlineError(refusal.format(name=quoted(weights), rows=counted(negative, "row")))
            gaps["zero", weights] = columns.numbers(weights) == 0
    gaps = {cause: mask for cause, mask in gaps.items() if mask.any()}

    rows = Rows(columns, np.flatnonzero(~reduce(np.logical_or, gaps.values())) if gaps else None)
    causes = listed(
        f"{quoted(name)} is {cause} in {counted(int(np.count_nonzero(mask)), 'row')}"
        for (cause, name), mask in sorted(gaps.items(), key=lambda gap: gap[0][0] != "infinite")
    )
    if not rows.n:
        raise FitlineError(f"No row is complete: {causes}." if gaps else "The table has no rows.")
    for part in parts:
        if isinstance(variable_of(part), Log):
            _refuse_nonpositive(column_of(part), rows)
    text = f"{rows.n:,} of {len(frame):,} rows used: {causes}."
    return rows, (Note("rows", text, tuple(dict.fromkeys(name for _, name in gaps))),) if gaps else ()


def _without_class(columns: Columns, spec: Spec) -> Array:
    """A mark such as NA may be a level of a predictor, but is no outcome unless it is chosen as the event."""
    codes, levels = columns.categories(spec.response_column)
    event = None if spec.event is None else level_label(spec.event)
    is_mark = [is_missing_word(level) and level != event for level in levels]
    if not any(is_mark) or sum(not each for each in is_mark) < 2:
        return np.asarray(codes < 0)
    return np.asarray(np.array([*is_mark, True])[codes])


def _doubtful(columns: Columns, names: list[str]) -> set[str]:
    """A sum of squares, at memory speed, clears most columns of NaN, infinity and extreme sizes."""
    floats = {name: values for name in names if (values := columns.numbers(name)).dtype.kind == "f"}

    def squares(where: slice) -> list[float]:
        pieces = (values[where] for values in floats.values())
        return [float(np.vdot(piece, piece)) for piece in pieces]

    sums = map(sum, zip(*map_slices(len(columns.frame), squares), strict=True))
    return {name for name, total in zip(floats, sums, strict=True) if not _SMALLEST**2 < total < LARGEST**2}


def _refuse_extremes(name: str, values: Array) -> None:
    largest = max(float(np.fmax.reduce(values, initial=0)), -float(np.fmin.reduce(values, initial=0)))
    if largest == np.inf:
        largest = float(np.abs(values[np.isfinite(values)]).max(initial=0))
    if largest > LARGEST or 0 < largest < _SMALLEST:
        raise FitlineError(
            f"{quoted(name)} reaches {largest:.3g}. Sizes from {_SMALLEST:g} to {LARGEST:g} can be fitted: "
            "change the column's units, or leave out the extreme rows."
        )


def _refuse_nonpositive(name: str, rows: Rows) -> None:
    # Dropping such rows would choose them by their value, which biases the fit.
    if count := int((rows.numbers(name) <= 0).sum()):
        raise FitlineError(
            f"{quoted(name)} is zero or less in {counted(count, 'row')}, so it has no logarithm. "
            "Use the column as it is, or filter out those rows."
        )
