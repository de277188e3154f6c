"""Dates as the calendar divides them. A date is a number of days from 1 January 1970, as in a model."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Array

Unit = Literal["second", "minute", "hour", "day", "week", "month", "quarter", "year"]
# The usual length of each, in days.
DAYS_IN: dict[Unit, float] = {
    "second": 1 / 86_400,
    "minute": 1 / 1_440,
    "hour": 1 / 24,
    "day": 1.0,
    "week": 7.0,
    "month": 365.25 / 12,
    "quarter": 365.25 / 4,
    "year": 365.25,
}
_MONTHS_IN: dict[Unit, int] = {"month": 1, "quarter": 3, "year": 12}
_DAY = 86_400
_FIRST_MONDAY = 4
# Beyond this many days from 1970, a number is no date that anyone means.
FARTHEST = 1e6


def as_dates(days: Array) -> Array:
    return seconds_of(days).astype("datetime64[s]").astype("datetime64[us]")


def seconds_of(days: Array) -> Array:
    """Whole, so that a rounded 13:00 does not fall in the hour before."""
    return np.asarray(np.rint(np.clip(np.nan_to_num(days), -FARTHEST, FARTHEST) * _DAY), np.int64)


def weekdays_of(days: Array) -> Array:
    """Monday is 0."""
    return np.asarray((seconds_of(days) // _DAY - _FIRST_MONDAY) % 7)


@dataclass(frozen=True)
class Period:
    """A length of time by the calendar. Such periods are numbered from 1970, and a week begins on Monday."""

    unit: Unit
    count: int = 1

    @property
    def days(self) -> float:
        return DAYS_IN[self.unit] * self.count

    @property
    def months(self) -> int:
        """Zero for a period of fixed length."""
        return _MONTHS_IN.get(self.unit, 0) * self.count

    def numbers(self, days: Array) -> Array:
        """Which period each date is in."""
        seconds = seconds_of(days)
        if self.months:
            months = seconds.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
            return np.asarray((months + self._origin) // self.months)
        return np.asarray((seconds + self._origin) // round(self.days * _DAY))

    def starts(self, numbers: Array) -> Array:
        if self.months:
            months = np.asarray(numbers * self.months - self._origin).astype("datetime64[M]")
            return months.astype("datetime64[D]").astype(np.float64)
        return np.asarray((numbers * round(self.days * _DAY) - self._origin) / _DAY)

    @property
    def _origin(self) -> int:
        """Moves the count to the year 0, so that decades and centuries are round, or to a Monday."""
        if self.months:
            return 1970 * 12
        return -_FIRST_MONDAY * _DAY if self.unit == "week" else 0


_TICK_COUNTS: dict[Unit, tuple[int, ...]] = {
    "second": (1, 5, 15, 30),
    "minute": (1, 5, 15, 30),
    "hour": (1, 3, 6, 12),
    "day": (1, 2),
    "week": (1, 2),
    "month": (1, 2, 3, 6),
    "year": (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000),
}


def calendar_ticks(low: float, high: float, most: int = 8) -> tuple[Array, Unit]:
    """The boundaries of the shortest round period that has no more than about `most` between two dates."""
    low, high = np.clip([low, high], -FARTHEST, FARTHEST)
    periods = [Period(unit, count) for unit, counts in _TICK_COUNTS.items() for count in counts]
    period = next((each for each in periods if high - low <= most * each.days), periods[-1])
    first, last = period.numbers(np.array([low, high]))
    starts = period.starts(np.arange(first, last + 1))
    return starts[starts >= low], period.unit


def slope_unit(span: float) -> Unit:
    """What to tell a slope per, for dates that cover this many days: the longest that fits in twice."""
    units: tuple[Unit, ...] = ("year", "month", "week", "day", "hour", "minute")
    return next((unit for unit in units if span >= 1.9 * DAYS_IN[unit]), "second")
