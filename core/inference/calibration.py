"""Inverse prediction: the value of a predictor that a measured response points to."""

import math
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
_INSIDE, _VALUES_AT_ONCE = 200, 2000
# A prediction costs mostly by the call, so each round of a search tries many points.
_POINTS_A_ROUND, _HALVINGS = 4096, 48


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
    batches = np.array_split(values, len(values) // _VALUES_AT_ONCE + 1)
    rows = [row for batch in tracked(batches) for row in curve.solve(batch)]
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

    def solve(self, observed: Array) -> list[tuple[float, float, float, float, str]]:
        xs, above = self.along_grid.x.to_numpy(), _is_above(self.along_grid, observed[:, None])
        owners, cells = np.nonzero(above[:, 1:] != above[:, :-1])
        crossings = self._boundaries(xs[cells], xs[cells + 1], observed[owners], _is_above)
        own = np.split(crossings, np.searchsorted(owners, np.arange(1, len(observed))))
        chosen = [self._chosen(value, each.tolist()) for value, each in zip(observed, own, strict=False)]
        estimates = np.array([estimate for estimate, _ in chosen])
        lows, highs = (self._ends(estimates, observed, side) for side in (-1, 1))
        return [
            (value, estimate, np.nan, np.nan, "The slope is too uncertain to give an interval.")
            if np.isfinite(estimate) and np.isnan(low + high)
            else (value, estimate, low, high, note)
            for value, (estimate, note), low, high in zip(observed, chosen, lows, highs, strict=True)
        ]

    def _chosen(self, observed: float, crossings: list[float]) -> tuple[float, str]:
        """The estimate among the places where the fit reaches this value, and a note."""
        name, (low, high) = quoted(self.name), self.model.ranges[self.name]
        if not np.isfinite(observed):
            return np.nan, "The observed value is missing."
        if not crossings:
            return np.nan, f"The fit never reaches {number(observed)}."
        slack = 1e-9 * (high - low)
        inside = [x for x in crossings if low - slack <= x <= high + slack]
        if len(inside) > 1:
            return (
                np.nan,
                f"The curve turns, and reaches this value where {name} is {listed(map(number, inside))}.",
            )
        estimate = min(crossings, key=lambda x: max(low - x, x - high, 0))
        return estimate, "" if inside else f"Extrapolation: {name} is outside the fitted range."

    def _ends(self, estimates: Array, observed: Array, side: int) -> Array:
        """Where the band first leaves each observed value, going down or up from its estimate."""
        grid = self.along_grid[::side]
        xs, ends = grid.x.to_numpy(), np.full(len(estimates), np.nan)
        is_onward = side * (xs - estimates[:, None]) > 0
        missed = is_onward & _is_outside_band(grid, observed[:, None])
        found = np.flatnonzero(missed.any(axis=1))
        first = missed[found].argmax(axis=1)
        starts = np.where(first > is_onward[found].argmax(axis=1), xs[first - 1], estimates[found])
        ends[found] = self._boundaries(starts, xs[first], observed[found], _is_outside_band)
        return ends

    def _boundaries(
        self, starts: Array, stops: Array, observed: Array, test: Callable[[pd.DataFrame, Array], Array]
    ) -> Array:
        """For each observed value, where the test's answer changes between its start and its stop."""
        if not len(starts):
            return starts
        steps, each = int(np.clip(_POINTS_A_ROUND // len(starts), 4, 256)), np.arange(len(starts))
        for _ in range(math.ceil(_HALVINGS / math.log2(steps))):
            xs = np.linspace(starts, stops, steps + 1, axis=1)
            answers = test(self.at(xs.ravel()), observed.repeat(steps + 1)).reshape(xs.shape)
            first = (answers != answers[:, :1]).argmax(axis=1)
            unchanged = np.where(answers[:, 0], starts, stops)
            starts, stops = (np.where(first > 0, xs[each, at], unchanged) for at in (first - 1, first))
        return np.asarray((starts + stops) / 2)


def _is_above(predicted: pd.DataFrame, observed: Array) -> Array:
    return np.asarray(predicted["estimate"].to_numpy() > observed)


def _is_outside_band(predicted: pd.DataFrame, observed: Array) -> Array:
    low, high = predicted["pred_low"].to_numpy(), predicted["pred_high"].to_numpy()
    return np.asarray((low > observed) | (high < observed))
