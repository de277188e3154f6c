"""A number or date typed into a box. It is read as a file's cell is, and as the app prints it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ..formatting import day, exact
from ..messages import FitlineError, quoted
from .reading.cells import Cells, plain
from .reading.dates import read_dates
from .reading.numerals import read_numbers

_LONGEST = 80
_EPOCH, _DAY = np.datetime64(0, "us"), np.timedelta64(1, "D")
# A file's reader drops a column's unit. In a box that would turn 40k into 40.
_UNIT = re.compile(r"[^\W\deE]|[eE](?![+-]?\d)|[‰°]")
_CLOCK = re.compile(r"\d:\d")
_QUARTER = re.compile(r"q[1-4]", re.IGNORECASE)
_MONTH_NAME = re.compile(r"[^\W\d]{3}")


class Typed(NamedTuple):
    value: float
    message: str = ""  # wherever the value may not be what was meant


class Span(NamedTuple):
    """All the time that a typed date names, as ISO text. "June 2020" runs from its first day to its last."""

    first: str
    last: str
    message: str = ""


@lru_cache(maxsize=256)  # a page reads its boxes again at every step of a drag
def typed_number(text: str) -> Typed:
    """Where both readings are possible a comma marks thousands, as it does on screen."""
    cells = _cells([text])
    written = cells[0].as_py()
    reading = read_numbers(cells, np.ones(1, np.intp))
    value = float(reading.values["."][0])
    if math.isnan(value) or _UNIT.search(written):
        raise FitlineError(f"{quoted(written)} is not a number. Type it in digits, such as 2500 or 0.25.")
    if math.isinf(value):
        raise FitlineError(f"{quoted(written)} is too large to calculate with.")
    doubtful = reading.doubtful is not None and reading.doubtful != exact(value)
    if doubtful or re.search(r"[%(]|-$", written):
        return Typed(value, f"{quoted(written)} was read as {exact(value)}.")
    return Typed(value)


def typed_dates(texts: Sequence[str], day_first: bool | None = None) -> list[Span]:
    """Dates typed together share an order of day and month. If none shows it, `day_first` is the file's."""
    cells = _cells(texts)
    written = cells.to_pylist()
    full = [re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text) for text in written]
    reading = read_dates(pa.array([re.sub(r"^(\d{4})$", r"\1-01-01", text) for text in full], pa.string()))
    order = next(iter(reading.proven)) if len(reading.proven) == 1 else day_first
    spans = []
    for at, text in enumerate(written):
        readings = {first: pd.Timestamp(reading.values[first][at]) for first in (True, False)}
        if pd.isna(readings[True]):
            raise FitlineError(f"{quoted(text)} is not a date. Type year, month and day, such as 2025-12-31.")
        doubtful = readings[True] != readings[False]
        if doubtful and order is None:
            one, other = map(_iso, readings.values())
            raise FitlineError(f"{quoted(text)} can be read two ways. Type {one} or {other}.")
        moment = readings[bool(order)]
        first = _iso(moment)
        if _CLOCK.search(text):
            last = moment.isoformat(" ")
        else:
            last = _iso(moment.to_period(_precision(full[at])).end_time.normalize())
        spans.append(Span(first, last, f"{quoted(text)} was read as {first}." if doubtful else ""))
    return spans


@dataclass(frozen=True)
class Box:
    """What the box beside a slider accepts. A date counts days from 1 January 1970."""

    low: float
    high: float
    whole: bool = False
    date: bool = False
    day_first: bool | None = None

    def nearest(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        return round(value) if self.whole else value

    def read(self, text: str) -> Typed:
        typed = self._days(text) if self.date else typed_number(text)
        value = self.nearest(typed.value)
        if value == typed.value:
            return typed
        asked, used = (day(each) if self.date else exact(each, 12) for each in (typed.value, value))
        if typed.value > self.high:
            return Typed(value, f"{asked} is too high. The highest value, {used}, is used.")
        if typed.value < self.low:
            return Typed(value, f"{asked} is too low. The lowest value, {used}, is used.")
        return Typed(value, f"{asked} is not a whole number, so {used} is used.")

    def _days(self, text: str) -> Typed:
        (span,) = typed_dates([text], self.day_first)
        return Typed(float((np.datetime64(span.first, "us") - _EPOCH) / _DAY), span.message)


def _cells(texts: Sequence[str]) -> Cells:
    if not all(text.strip() for text in texts):
        raise FitlineError("The box is empty. Type a value.")
    if any(len(text) > _LONGEST for text in texts):
        raise FitlineError(f"A value can have at most {_LONGEST} characters.")
    return plain(pa.array([text.encode(errors="replace") for text in texts], pa.string()))


def _precision(text: str) -> str:
    """Whether a date names a year, quarter, month or day, as pandas spells these."""
    if _QUARTER.search(text):
        return "Q"
    parts = len(re.findall(r"\d+", text)) + bool(_MONTH_NAME.search(text))
    return {1: "Y", 2: "M"}.get(parts, "D")


def _iso(moment: pd.Timestamp) -> str:
    return moment.isoformat(" ").removesuffix(" 00:00:00")
