"""How a forecast would have done: refitted at earlier dates, and compared with what came next."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array
from ..messages import FitlineError
from ..model.fitting import fit_rows
from ..model.model import Model
from ..progress import step, tracked
from ..relearning import Relearning
from .outlook import period_means, time_order
from .timeline import FEWEST_PERIODS, Timeline

_FEWEST_ORIGINS, _MOST_ORIGINS, _ENOUGH_PERIODS = 3, 12, 24
# A band held too few values if so few are this unlikely, and its share is this far below its level.
_FAR_TOO_FEW, _MATTERS = 0.02, 0.05


@dataclass(frozen=True, eq=False)
class Backtest:
    """`rows` has origin, time, observed, estimate, pred_low, pred_high, and `earlier`, the rival forecast."""

    rows: pd.DataFrame
    horizon: int  # shorter than asked for, where the series is short
    seasonal: bool  # the rival is the same period of the last season, and otherwise the last value
    level: float
    by_ratio: bool  # the band is even on a logarithmic scale

    @property
    def error(self) -> float:
        """The mean absolute error."""
        return float((self.rows.observed - self.rows.estimate).abs().mean())

    @property
    def rival_error(self) -> float:
        return float((self.rows.observed - self.rows.earlier).abs().mean())

    @cached_property
    def stretch(self) -> float:
        """How many times as wide the band had to be to hold its share of the rows, or 1 if it nearly did."""
        count, level = len(self.rows), self.level
        if special.bdtr(self.held, count, level) >= _FAR_TOO_FEW or self.held / count >= level - _MATTERS:
            return 1.0
        values = self.rows[["observed", "estimate", "pred_low", "pred_high"]].to_numpy().T
        observed, estimate, low, high = np.log(values) if self.by_ratio else values
        with np.errstate(divide="ignore", invalid="ignore"):
            needed = np.abs(observed - estimate) / ((high - low) / 2)
        needed = needed[np.isfinite(needed)]  # an exact fit has no band to stretch
        return max(float(np.quantile(needed, level, method="higher")), 1.0) if len(needed) else 1.0

    def widened(self, predicted: pd.DataFrame) -> pd.DataFrame:
        """Predictions with their band stretched. A series that wanders misses by more than its residuals."""
        estimate, ends = predicted.estimate, ("pred_low", "pred_high")
        if self.stretch == 1:
            return predicted
        if self.by_ratio:
            return predicted.assign(
                **{end: estimate * (predicted[end] / estimate) ** self.stretch for end in ends}
            )
        return predicted.assign(
            **{end: estimate + (predicted[end] - estimate) * self.stretch for end in ends}
        )

    @property
    def held(self) -> int:
        """How many rows fell within the band."""
        return int(self.rows.observed.between(self.rows.pred_low, self.rows.pred_high).sum())


def backtest(
    model: Model, line: Timeline, horizon: int, level: float, origins: int | None = None
) -> Backtest | None:
    """The last runs of `horizon` periods, each from the rows before it. None for too short a series."""
    starts, numbers = np.append(line.firsts, model.n), line.numbers[line.firsts]
    length = line.season_length
    first_season = int(np.searchsorted(numbers, length))
    spare = line.periods - max(line.periods // 2, first_season + 2, FEWEST_PERIODS)
    if spare < 1:
        return None
    horizon = min(horizon, spare)
    origins = origins or int(np.clip(-(-_ENOUGH_PERIODS // horizon), _FEWEST_ORIGINS, _MOST_ORIGINS))
    order, relearning, tested = time_order(model), Relearning(model.matrix), []
    observed = model.observed(order)
    means = period_means(model, line, order, observed)
    with step("Testing the forecast on the past"):
        for origin in tracked(range(min(origins, spare // horizon), 0, -1)):
            first = line.periods - origin * horizon
            ahead = slice(starts[first], starts[first + horizon])
            with suppress(FitlineError):
                predicted = _from_the_past(
                    model, relearning, np.sort(order[: ahead.start]), order[ahead], level
                )
                columns = {name: predicted[name] for name in ("estimate", "pred_low", "pred_high")} | {
                    "origin": line.times[ahead.start],
                    "time": line.times[ahead],
                    "observed": observed[ahead],
                    "earlier": _latest(means[:first], numbers[:first] % length, line.numbers[ahead] % length),
                }
                tested.append(pd.DataFrame(columns))
    rows = pd.concat(tested).dropna() if tested else pd.DataFrame()
    return None if rows.empty else Backtest(rows, horizon, length > 1, level, model.predicts_median)


def _from_the_past(
    model: Model, relearning: Relearning, past: Array, ahead: Array, level: float
) -> pd.DataFrame:
    rows = relearning.rows(past)
    return fit_rows(model.spec, rows.subset(past)).predict(
        rows.subset(ahead).frame(model.spec.columns), level
    )


def _latest(values: Array, places: Array, wanted: Array) -> Array:
    """The last of the values at each wanted place in the season; NaN where there is none."""
    last = np.full(max(places.max(), wanted.max()) + 1, -1)
    np.maximum.at(last, places, np.arange(len(places)))
    return np.asarray(np.append(values, np.nan)[last[wanted]])
