"""Inverse prediction: the value of a predictor that a measured response points to."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Array
from ..formatting import number
from ..messages import FitlineError, listed, quoted
from ..model.curves import Held, held_frame, typical_values
from ..model.model import Model
from ..progress import tracked
from .requirements import require_regular

# The search reaches this many times the fitted range beyond each end of it.
_BEYOND = np.geomspace(1e-3, 1e9, 240)
_INSIDE, _REFINEMENTS = 200, 6


def solve_for(
    model: Model,
    predictor: str,
    observed: float | Iterable[float],
    level: float = 0.95,
    held: Held | None = None,
) -> pd.DataFrame:
    """For each observed response, where the fit reaches it and where its prediction band holds it.

    For a straight line this is Fieller's interval. Other predictors are at `held`, or else at typical values.
    """
    if predictor not in model.ranges:
        raise FitlineError(f"{quoted(predictor)} is not a number predictor of this model.")
    require_regular(model, "a value read from the fit")
    try:
        values = np.atleast_1d(np.array(list(observed) if np.iterable(observed) else observed, np.float64))
    except (TypeError, ValueError):
        raise FitlineError("The observed values must be numbers.") from None
    curve = _Curve(model, predictor, {**typical_values(model), **(held or {})}, level)
    if curve.along_grid.pred_low.isna().all():
        raise FitlineError("This model has no prediction band, so a value cannot be read from it.")
    rows = [(value, *curve.solve(value)) for value in tracked(values.tolist())]
    return pd.DataFrame(rows, columns=["observed", "estimate", "conf_low", "conf_high", "note"])


def unknowns(model: Model, predictor: str) -> "pd.Series[float]":
    """The responses of the table's rows that lack the predictor."""
    table = model.table
    return table.loc[table[predictor].isna(), model.response].dropna()


@dataclass(frozen=True)
class _Curve:
    model: Model
    name: str
    held: Held
    level: float

    def at(self, xs: Array) -> pd.DataFrame:
        return self.model.predict(held_frame(self.held, len(xs), {self.name: xs}), self.level)

    @cached_property
    def along_grid(self) -> pd.DataFrame:
        """Wherever the model predicts. Points crowd towards zero, where a logarithm or a weight ends."""
        low, high = self.model.ranges[self.name]
        steps = (high - low) * _BEYOND
        xs = np.unique(
            [*(low - steps), *np.linspace(low, high, _INSIDE), *(high + steps), *(low / (1 + _BEYOND))]
        )
        table = self.at(xs).assign(x=xs)
        return table[table.estimate.notna()]

    def solve(self, observed: float) -> tuple[float, float, float, str]:
        name, (low, high) = quoted(self.name), self.model.ranges[self.name]
        if not np.isfinite(observed):
            return np.nan, np.nan, np.nan, "The observed value is missing."
        xs, above = self.along_grid.x.to_numpy(), self.along_grid.estimate.to_numpy() > observed
        estimates = [
            self._boundary(xs[at], xs[at + 1], lambda table: table.estimate > observed)
            for at in np.flatnonzero(above[1:] != above[:-1])
        ]
        if not estimates:
            return np.nan, np.nan, np.nan, f"The fit never reaches {number(observed)}."
        slack = 1e-9 * (high - low)
        inside = [x for x in estimates if low - slack <= x <= high + slack]
        if len(inside) > 1:
            places = listed(map(number, inside))
            return (
                np.nan,
                np.nan,
                np.nan,
                f"The curve turns, and reaches this value where {name} is {places}.",
            )
        estimate = min(estimates, key=lambda x: abs(x - np.clip(x, low, high)))
        ends = [self._end(estimate, observed, side) for side in (-1, 1)]
        if np.isnan(ends).any():
            return estimate, np.nan, np.nan, "The slope is too uncertain to give an interval."
        note = "" if inside else f"Extrapolation: {name} is outside the fitted range."
        return estimate, ends[0], ends[1], note

    def _end(self, estimate: float, observed: float, side: int) -> float:
        """Where the band first leaves the observed value, going down or up from the estimate."""

        def misses(table: pd.DataFrame) -> "pd.Series[bool]":
            return (table.pred_low > observed) | (table.pred_high < observed)

        onward = self.along_grid[side * (self.along_grid.x - estimate) > 0][::side]
        xs, missed = np.append(estimate, onward.x), np.flatnonzero(misses(onward))
        return self._boundary(xs[missed[0]], xs[missed[0] + 1], misses) if len(missed) else np.nan

    def _boundary(
        self, start: float, stop: float, test: Callable[[pd.DataFrame], "pd.Series[bool]"]
    ) -> float:
        """Where the test's answer changes. Many points at a time, since a prediction costs by the call."""
        for _ in range(_REFINEMENTS):
            xs = np.linspace(start, stop, 257)
            answers = test(self.at(xs)).to_numpy()
            if not (changed := np.flatnonzero(answers != answers[0])).size:
                return start if answers[0] else stop
            start, stop = xs[changed[0] - 1], xs[changed[0]]
        return (start + stop) / 2
