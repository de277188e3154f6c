"""A trend that has changed is forecast better from the recent rows alone."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..messages import FitlineError
from ..model.fitting import fit_rows
from ..model.model import Model
from ..progress import tracked
from .backtest import Backtest, backtest
from .outlook import timeline
from .terms import time_of
from .timeline import Timeline

_CLEARLY_BETTER = 0.7  # of the error with all rows; a smaller gain may be the luck of the search


@dataclass(frozen=True)
class RecentHistory:
    start: float
    periods: int
    error: float  # in the same back-test


def better_history(
    model: Model, line: Timeline, tested: Backtest, horizon: int, level: float
) -> RecentHistory | None:
    """Tries two, four and eight times the stretch that was back-tested, each on those same dates."""
    times, found = model.numbers(time_of(model.spec)), []
    starts = line.times[line.firsts]
    stretch = np.count_nonzero(starts >= tested.rows.time.min())
    for periods in tracked([int(each * stretch) for each in (2, 4, 8) if each * stretch < line.periods]):
        with suppress(FitlineError):
            recent = fit_rows(model.spec, model.matrix.rows.subset(np.flatnonzero(times >= starts[-periods])))
            again = backtest(recent, timeline(recent), horizon, level)
            if again and len(again.rows) == len(tested.rows) and again.error < _CLEARLY_BETTER * tested.error:
                found.append(RecentHistory(float(starts[-periods]), periods, again.error))
    return min(found, key=lambda each: each.error, default=None)
