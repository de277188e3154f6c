"""A model's rows as a series in time, whether that is counted in dates or in numbers such as years."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Array
from ..data.calendar import DAYS_IN, Period
from ..data.roles import Roles
from ..design.rows import Columns
from ..messages import FitlineError, quoted
from ..progress import checkpoint, step
from .spacing import Spacing, distinct_of, spacing_of

FEWEST_PERIODS = 4
_LIKE_A_TIME = re.compile(r"(?i)^(t|time|period|year|yr|quarter|month|week|day|연도|년도)$")
_YEARS = 1700, 2200
# Each season's length in days, and the longest period between rows that can show it.
_SEASONS = {
    "hour": (1.0, 0.5),
    "weekday": (7.0, 1.0),
    "day_of_year": (DAYS_IN["year"], 14.0),
}
# How often a season must come round. Working hours and days leave the end of the last round empty.
_LEAST_ROUNDS = {"hour": 1.3, "weekday": 1.7, "day_of_year": 1.9, "month": 1.9, "quarter": 1.9}


@dataclass(frozen=True, eq=False)
class Timeline:
    times: Array  # sorted, with repeats
    numbers: Array  # each one's period, counted from the first
    spacing: Spacing | None  # None where the times are plain numbers
    step: float  # the length of a period

    @cached_property
    def firsts(self) -> Array:
        """The position of each period's first row."""
        return np.flatnonzero(np.diff(self.numbers, prepend=-1))

    @property
    def periods(self) -> int:
        """That have a row."""
        return len(self.firsts)

    @property
    def repeats(self) -> int:
        return len(self.times) - self.periods

    @property
    def gaps(self) -> int:
        return self.spacing.gaps if self.spacing else int(self.numbers[-1]) + 1 - self.periods

    def following(self, count: int) -> Array:
        if self.spacing:
            return self.spacing.following(count)
        return np.asarray(self.times[-1] + self.step * np.arange(1, count + 1))

    @cached_property
    def seasons(self) -> dict[str, float]:
        """Those that come round about twice or more, shortest first, each with its length in days."""
        if self.spacing is None:
            return {}
        period = self.spacing.period
        if period.months:
            found = (
                {"quarter" if period.months == 3 else "month": DAYS_IN["year"]} if period.months < 12 else {}
            )
        else:
            found = {by: days for by, (days, longest) in _SEASONS.items() if period.days <= longest}
        months = (
            Period("month").numbers(distinct_of(Period("day").numbers(self.times)).astype(np.float64)) % 12
        )
        if len(np.unique(months)) < 12:  # waves run wild where no row is
            found.pop("day_of_year", None)
        return {by: days for by, days in found.items() if self._covered(days) >= _LEAST_ROUNDS[by] * days}

    def _covered(self, season: float) -> float:
        """The days that the rows span. A long gap, such as one mistyped date makes, counts for little."""
        return float(np.minimum(np.diff(self.times), max(season / 4, 1.05 * self.step)).sum() + self.step)

    @property
    def season_length(self) -> int:
        """Of the longest season, in periods; else 1. For days a year is 52 weeks, so weekdays agree."""
        days = max(self.seasons.values(), default=self.step)
        in_weeks = days > 7 and self.spacing is not None and not self.spacing.period.months
        return max(round((364 if in_weeks and self.seasons else days) / self.step), 1)


@step("Reading the dates")
def timeline_of(name: str, times: Array, *, dates: bool) -> Timeline:
    times = np.sort(times[np.isfinite(times)])
    checkpoint()
    if len(distinct := distinct_of(times)) < FEWEST_PERIODS:
        raise FitlineError(
            f"A forecast needs at least {FEWEST_PERIODS} different values of {quoted(name)}, "
            f"and the rows used have {len(distinct)}."
        )
    if dates:
        spacing = spacing_of(times)
        return Timeline(times, spacing.numbers, spacing, spacing.period.days)
    gap = float(np.quantile(np.diff(distinct), 0.25, method="lower"))
    return Timeline(times, np.rint((times - times[0]) / gap).astype(np.int64), None, gap)


def timeline_in(frame: pd.DataFrame, name: str, response: str) -> Timeline:
    """Of the rows that have a response."""
    columns = Columns(frame)
    times = columns.numbers(name)[columns.series(response).notna().to_numpy()]
    return timeline_of(name, times.astype(np.float64), dates=columns.is_date(name))


def time_columns(roles: Roles) -> list[str]:
    """Dates, then whole numbers that are years or are named as a time."""

    def counts_time(name: str) -> bool:
        values = roles.sample[name].dropna()
        if values.dtype.kind not in "iuf" or (values % 1).any() or values.nunique() < FEWEST_PERIODS:
            return False
        return bool(_LIKE_A_TIME.match(name) or values.between(*_YEARS).all())

    dates = [name for name in roles.numbers if roles.kinds[name] in ("date", "unsettled")]
    return [*dates, *(name for name in roles.numbers if name not in dates and counts_time(name))]
