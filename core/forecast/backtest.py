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
from .outlook import history
from .terms import time_of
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
    starts = np.append(np.flatnonzero(np.diff(line.numbers, prepend=-1)), model.n)
    first_season = int(np.searchsorted(line.numbers[starts[:-1]], line.season_length))
    spare = line.periods - max(line.periods // 2, first_season + 2, FEWEST_PERIODS)
    if spare < 1:
        return None
    horizon = min(horizon, spare)
    origins = origins or int(np.clip(-(-_ENOUGH_PERIODS // horizon), _FEWEST_ORIGINS, _MOST_ORIGINS))
    order = np.argsort(model.numbers(time_of(model.spec)), kind="stable")
    means, relearning, tested = history(model, line).observed, Relearning(model.matrix), []
    with step("Testing the forecast on the past"):
        for origin in tracked(range(min(origins, spare // horizon), 0, -1)):
            first = line.periods - origin * horizon
            start, stop = starts[first], starts[first + horizon]
            with suppress(FitlineError):
                predicted = _from_the_past(
                    model, relearning, np.sort(order[:start]), order[start:stop], level
                )
                known = {
                    "origin": line.times[start],
                    "time": line.times[start:stop],
                    "observed": model.observed(order[start:stop]),
                    "earlier": _last_season(means.iloc[:first], line.numbers[start:stop], line.season_length),
                }
                tested.append(predicted[["estimate", "pred_low", "pred_high"]].assign(**known))
    rows = pd.concat(tested).dropna() if tested else pd.DataFrame()
    return None if rows.empty else Backtest(rows, horizon, line.season_length > 1)


def _from_the_past(
    model: Model, relearning: Relearning, past: Array, ahead: Array, level: float
) -> pd.DataFrame:
    rows = relearning.rows(past)
    return fit_rows(model.spec, rows.subset(past)).predict(
        rows.subset(ahead).frame(model.spec.columns), level
    )


def _last_season(known: "pd.Series[float]", numbers: Array, length: int) -> Array:
    """The latest known value at the same place in the season. `known` is indexed by period."""
    latest = known.groupby(known.index % length).last()
    return latest.reindex(numbers % length).to_numpy()
