"""A lag counts rows. Where a series skips periods, the row above is not the period before."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...arrays import Array
from ..calendar import Period
from .evaluation import Evaluation, blamed_on
from .operations import date_part
from .tree import Call, Node, call, nodes
from .values import Dates, constant, is_blank, numbers

_SECONDS = 86_400


def without_gaps(lag: Call, frame: pd.DataFrame) -> tuple[Call, int]:
    """`lag` or `diff`, missing wherever it would reach over a skipped period, and the count of such rows.

    It stays as it is unless most rows follow the one before by one period, and the rest by several.
    """
    _, rows, order, *groups = lag.arguments
    evaluation = Evaluation(frame)
    with blamed_on(lag):
        count, clock = constant(evaluation.value(rows)), _clock(order, evaluation)
    if clock is None or call("row") in nodes(order):
        return lag, 0

    def elapsed(over: Node | float) -> Call:
        return replace(call("diff", clock, over, order, *groups), span=lag.span)

    steps = _present(numbers(evaluation.value(elapsed(1))))
    period = steps.min(initial=np.inf)
    if not 0 < period < np.inf or (steps % period).any() or not 0.5 < (steps == period).mean() < 1:
        return lag, 0
    reached = steps if count == 1 else _present(numbers(evaluation.value(elapsed(rows))))
    guarded = call("if", call("=", elapsed(rows), count * period), lag, call("missing"))
    return guarded, int(np.count_nonzero(reached != count * period))


def _present(values: Array) -> Array:
    return values[~np.isnan(values)]


def _clock(order: Node, evaluation: Evaluation) -> Node | None:
    """The order in whole numbers that rise evenly: itself, or its months, days or seconds."""
    value = evaluation.value(order)
    if isinstance(value, np.ndarray):
        return None if (_present(np.ravel(value)) % 1).any() else order
    if not isinstance(value, Dates) or is_blank(value):
        return None
    days = Dates(np.unique(_present(np.ravel(value.days))))
    if (days.days % 1).any():
        return call("round", call("*", call("-", order, call("date", "1970-01-01")), _SECONDS))
    if np.ptp(date_part("day", days)) == 0 or date_part("is_month_end", days).all():
        return call("+", call("*", 12, call("year", order)), call("month", order))
    # A market that closes for weekends and holidays skips nothing.
    is_trading = date_part("day_of_week", days).max() < 6 and np.median(np.diff(days.days)) == 1
    return None if is_trading and np.ptp(Period("week").numbers(days.days)) else order
