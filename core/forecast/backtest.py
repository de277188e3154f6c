"""How a forecast would have done: refitted at earlier dates, and compared with what came next."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array
from ..messages import FitlineError
from ..model.fitting import fit_rows
from ..model.model import Model
from ..progress import step, tracked
from ..relearning import Relearning
from .outlook import period_means, time_order
from .timeline import FEWEST_PERIODS, Timeline

_FEWEST_ORIGINS, _MOST_ORIGINS, _ENOUGH_PERIODS = 3, 12, 24


@dataclass(frozen=True, eq=False)
class Backtest:
    """`rows` has origin, time, observed, estimate, pred_low, pred_high, and `earlier`, the rival forecast."""

    rows: pd.DataFrame
    horizon: int  # shorter than asked for, where the series is short
    seasonal: bool  # the rival is the same period of the last season, and otherwise the last value

    @property
    def error(self) -> float:
        """The mean absolute error."""
        return float((self.rows.observed - self.rows.estimate).abs().mean())

    @property
    def rival_error(self) -> float:
        return float((self.rows.observed - self.rows.earlier).abs().mean())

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
    return None if rows.empty else Backtest(rows, horizon, length > 1)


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
