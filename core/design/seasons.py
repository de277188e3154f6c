"""The columns that a date's place in the year, week or day gives a model."""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..data.calendar import DAYS_IN, as_dates
from ..messages import FitlineError, quoted
from ..specs.terms import Season
from .clocks import Clock, clock_of
from .functions import applied
from .pieces import Piece, Style
from .rows import Rows

_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
PLACE_NAMES = {
    "quarter": {at: f"quarter {at}" for at in range(1, 5)},
    "month": dict(enumerate(_MONTHS.split(), 1)),
    "weekday": dict(enumerate(_WEEKDAYS.split(), 1)),
    "hour": {at: f"{at:02}:00" for at in range(24)},
}
# The shortest of them lasts two months, so they follow the year about as closely as a level for each month.
WAVES = 6


def _place_of(x: Any, by: str, clock: Clock | None) -> Any:
    return applied(by, x if clock is None else clock.local(x))


class Place(NamedTuple):
    """1 in one month, quarter, weekday or hour."""

    variable: str
    by: str
    number: int
    clock: Clock | None = None

    @property
    def label(self) -> str:
        return PLACE_NAMES[self.by][self.number]

    @property
    def name(self) -> str:
        return f"{self.variable}[{self.label}]"

    def of(self, x: Any) -> Any:
        return applied("equals", _place_of(x, self.by, self.clock), self.number)


class Wave(NamedTuple):
    variable: str
    function: str
    per_year: int

    @property
    def name(self) -> str:
        return f"{self.variable} (yearly {self.function} {self.per_year})"

    def of(self, x: Any) -> Any:
        return applied(self.function, x * (2 * math.pi * self.per_year / DAYS_IN["year"]))


class SeasonBasis(NamedTuple):
    variable: str
    by: str
    places: tuple[Place, ...]  # those in the fitted rows, baseline first; none where the season is waves
    centre: float = 0.0
    half_range: float = 1.0

    @property
    def degree(self) -> int:
        return len(self.pieces())

    def pieces(self) -> list[Piece]:
        if self.places:
            return list(self.places[1:])
        return [Wave(self.variable, each, count) for count in range(1, WAVES + 1) for each in ("sin", "cos")]

    def place_of(self, x: Any) -> Any:
        """The number of each date's month, quarter, weekday or hour."""
        return _place_of(x, self.by, self.places[0].clock)

    def values(self, x: Any, style: Style) -> list[Any]:
        if not self.places:
            return [wave.of(x) for wave in self.pieces()]
        numbers = self.place_of(x)
        return [applied("equals", numbers, place.number) for place in self.places[1:]]

    def expansions(self, style: Style) -> list[Mapping[Piece | None, Decimal]]:
        return [{piece: Decimal(1)} for piece in self.pieces()]

    def round_of_columns(self) -> tuple[list[str], Array]:
        """Each part of the season by name, with a row of the columns' values there."""
        if self.places:
            return [place.label for place in self.places], np.eye(len(self.places))[:, 1:]
        days = np.arange(365.0)
        labels = [f"{date.day} {PLACE_NAMES['month'][date.month]}" for date in as_dates(days).tolist()]
        return labels, np.column_stack(self.values(days, "plain"))

    def even_days(self, dates: Array) -> Array:
        """Days over which each part of the season counts equally."""
        if not self.places:
            return np.linspace(0, DAYS_IN["year"], WAVES + 1, endpoint=False)
        return np.asarray(dates[np.unique(self.place_of(dates), return_index=True)[1]])

    def has_seen(self, dates: Array) -> Array:
        if not self.places:
            return np.ones(len(dates), bool)
        return np.isin(self.place_of(dates), [place.number for place in self.places])


def season_basis(season: Season, rows: Rows) -> SeasonBasis:
    name, by = season.column, season.by
    if not rows.columns.is_date(name):
        raise FitlineError(f"A season needs dates, and {quoted(name)} has none. Change that column's type.")
    if by not in PLACE_NAMES:
        return SeasonBasis(name, by, ())
    days = rows.numbers(name)
    clock = clock_of(rows.columns.series(name), days)
    present = np.flatnonzero(np.bincount(_place_of(days, by, clock))).tolist()
    places = tuple(Place(name, by, number, clock) for number in present)
    if len(places) == 1:
        raise FitlineError(
            f"Every date in {quoted(name)} falls in {places[0].label}, so it has no such season."
        )
    return SeasonBasis(name, by, places)
