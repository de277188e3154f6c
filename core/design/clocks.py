"""The clock of a column of dates that has a time zone. A model counts days in UTC, and a season is local."""

from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..data.calendar import as_dates, seconds_of
from ..solvers.doubled import Doubled
from .functions import applied, is_numeric

_DAY, _MINUTES = 86_400, np.arange(1441) / 1440
_YEARS_AHEAD = 5  # of the fitted rows, for which a formula knows when the clocks change


@dataclass(frozen=True)
class Clock:
    name: str
    zone: tzinfo = field(compare=False)
    first: float = field(compare=False)  # the fitted dates
    last: float = field(compare=False)

    def local(self, days: Any) -> Any:
        """What the clock shows at these moments, as days from 1970 or as a formula for them."""
        if is_numeric(days):
            moments = days.high if isinstance(days, Doubled) else np.asarray(days)
            return days + self._offsets(moments.ravel()).reshape(moments.shape) / _DAY
        midnights = np.arange(np.floor(self.first), self.last + 366 * _YEARS_AHEAD)
        offsets = self._offsets(midnights)
        seconds = days * _DAY + (int(offsets[0]) + 0.1)  # or rounding could put midnight in the day before
        for at in np.flatnonzero(np.diff(offsets)).tolist():
            minutes = midnights[at] + _MINUTES
            change = float(minutes[(self._offsets(minutes) != offsets[at]).argmax()]) - 0.5 / _DAY
            has_passed = applied("equals", applied("positive_part", change - days), 0)
            seconds = seconds + has_passed * int(offsets[at + 1] - offsets[at])
        return seconds / _DAY

    def _offsets(self, days: Array) -> Array:
        """From UTC, in seconds."""
        shown = pd.DatetimeIndex(as_dates(days), tz="UTC").tz_convert(self.zone).tz_localize(None)
        return np.asarray(shown.to_numpy("datetime64[s]").astype(np.int64) - seconds_of(days))


def clock_of(column: "pd.Series[Any]", days: Array) -> Clock | None:
    """`days` are the column's fitted values."""
    zone = getattr(column.dtype, "tz", None)
    return None if zone is None else Clock(str(zone), zone, float(days.min()), float(days.max()))


def on_clock_of(fitted: "pd.Series[Any]", new: "pd.Series[Any]") -> "pd.Series[Any]":
    """New dates that name no zone are meant in that of the fitted ones."""
    zone = getattr(fitted.dtype, "tz", None)
    if zone is None or new.dtype.kind != "M" or new.dt.tz is not None:
        return new
    # An hour that comes twice is taken the first time.
    return pd.Series(new.dt.tz_localize(zone, ambiguous=np.ones(len(new), bool), nonexistent="shift_forward"))
