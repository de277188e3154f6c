"""How often a series is measured, read from its dates, and which dates come next."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..data.calendar import DAYS_IN, Period, Unit, seconds_of, weekdays_of
from ..progress import checkpoint

_HOUR, _MONTH = Period("hour"), Period("month")
# Dates are regular if this share of them come one period after the date before. The rest are gaps.
_LEAST_REGULAR = 0.4
# Irregular dates are gathered into the shortest period of which this share have a row.
_LEAST_FILLED = 0.7
_GATHERING: tuple[Unit, ...] = ("day", "week", "month", "quarter", "year")


@dataclass(frozen=True, eq=False)
class Spacing:
    dates: Array  # sorted, with repeats
    period: Period
    regular: bool

    @cached_property
    def numbers(self) -> Array:
        """Each date's period, counted from the first."""
        if self.regular and not self.period.months:
            # By the gaps, since a reading near midnight may fall on either side of it.
            return np.append(0, np.rint(np.diff(self.dates) / self.period.days).astype(np.int64).cumsum())
        numbers = self.period.numbers(self.dates)
        return np.asarray(numbers - numbers[0])

    @property
    def repeats(self) -> int:
        """How many rows share their period with an earlier one."""
        return int((np.diff(self.numbers) == 0).sum())

    @property
    def gaps(self) -> int:
        """How many periods have no row. Weekends or nights that never have one do not count."""
        numbers = self.numbers
        expected = int(numbers[-1]) + 1
        if self.period.days < 7 and expected < 50 * len(numbers):
            expected = int(self._is_usual(self.dates[0] + np.arange(expected) * self.period.days).sum())
        return max(expected - (len(numbers) - self.repeats), 0)

    def following(self, count: int) -> Array:
        """The next dates, at the same place in their periods as the last one."""
        last, period = self.dates[-1:], self.period
        if period.months:
            month = _MONTH.numbers(last)
            months = month + period.months * np.arange(1, count + 1)
            last_days = _MONTH.starts(months + 1) - 1
            recent = self.dates[-12:]
            if (_MONTH.numbers(recent + 1) > _MONTH.numbers(recent)).all():
                return np.asarray(last_days + last % 1)
            same_day = _MONTH.starts(months) + last - _MONTH.starts(month)
            return np.asarray(np.minimum(same_day, last_days + last % 1))
        # Enough for a series that is measured in only one hour of the week.
        spare = int(min(7 / period.days, 168)) + 1
        dates = seconds_of(last + period.days * np.arange(1, (count + 1) * spare)) / 86_400
        usual = dates[self._is_usual(dates)]
        return np.asarray((usual if len(usual) >= count else dates)[:count])

    @cached_property
    def _weekdays(self) -> Array:
        return np.flatnonzero(np.bincount(weekdays_of(self.dates)))

    @cached_property
    def _hours(self) -> Array:
        return np.flatnonzero(np.bincount(_HOUR.numbers(self.dates) % 24))

    def _is_usual(self, dates: Array) -> Array:
        """Whether the series has ever had such a weekday and hour, once it is long enough to tell."""
        usual, span = np.ones(len(dates), bool), self.dates[-1] - self.dates[0]
        if self.period.days < 7 and span >= 11:
            usual &= np.isin(weekdays_of(dates), self._weekdays)
        if self.period.days < 1 and span >= 2:
            usual &= np.isin(_HOUR.numbers(dates) % 24, self._hours)
        return usual


def distinct_of(ordered: Array) -> Array:
    """For sorted values, on which np.unique is many times slower."""
    return np.asarray(ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]])


def spacing_of(dates: Array) -> Spacing:
    """Of dates in any order, at least two of which differ."""
    dates = np.sort(dates)
    distinct = distinct_of(seconds_of(dates)) / 86_400
    gaps = np.diff(distinct)
    usual = float(np.quantile(gaps, 0.25, method="lower"))
    for unit in reversed(DAYS_IN):
        checkpoint()
        period = Period(unit, max(round(usual / DAYS_IN[unit]), 1))
        if _has_monthly_steps(distinct, usual, period) if period.months else _has_gaps_of(gaps, period):
            return Spacing(dates, period, regular=True)
    for unit in _GATHERING:
        checkpoint()
        numbers = Period(unit).numbers(distinct)
        if len(distinct_of(numbers)) >= _LEAST_FILLED * (numbers[-1] - numbers[0] + 1):
            break
    return Spacing(dates, Period(unit), regular=False)


def _has_gaps_of(gaps: Array, period: Period) -> bool:
    near = np.abs(gaps / period.days - 1) < 0.08
    return bool(near.mean() >= _LEAST_REGULAR and (gaps < period.days / 2).mean() < 0.1)


def _has_monthly_steps(dates: Array, usual_gap: float, period: Period) -> bool:
    """By the calendar, since months differ in length."""
    if abs(usual_gap / period.days - 1) >= 0.15:
        return False
    steps = np.diff(_MONTH.numbers(dates))
    is_whole = (steps % period.months == 0).mean() > 0.9 and (steps == 0).mean() < 0.02
    return bool(is_whole and (steps == period.months).mean() >= _LEAST_REGULAR)
