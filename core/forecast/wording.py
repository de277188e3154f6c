"""A forecast, its dates and its back-test in plain words."""

import numpy as np
import pandas as pd

from ..data.calendar import Period, as_dates
from ..formatting import cell_value, day, number, percent
from ..messages import counted, quoted
from ..model.model import Model
from ..wording.coefficients import explain_column
from ..wording.phrases import Phrases
from .backtest import Backtest
from .terms import others_of, time_of
from .timeline import Timeline

_MISSED = "In the back-test the forecast missed by {error} on average. "
# By whether the rival repeats a season, and whether the model beats it.
_AGAINST_RIVAL = {
    (True, True): "That is better than repeating the last season, which missed by {rival}.",
    (True, False): "That is no better than repeating the last season, which missed by {rival}.",
    (False, True): "That is better than repeating the last value, which missed by {rival}.",
    (False, False): "That is no better than repeating the last value, which missed by {rival}.",
}
MEDIAN = "With a trend by a percentage the forecast is a median: half of the outcomes lie above it."


def period_name(line: Timeline) -> str:
    """In the singular."""
    if line.spacing is None:
        return "step"
    period = line.spacing.period
    return period.unit if period.count == 1 else f"{period.count}-{period.unit} period"


def time_label(line: Timeline, time: float) -> str:
    if line.spacing is None:
        return cell_value(time, 10)
    if months := line.spacing.period.months:
        year, _, month = str(as_dates(np.array(time)).astype("datetime64[M]")).rpartition("-")
        if months % 12 == 0:
            return year
        return f"{year} Q{(int(month) + 2) // 3}" if months == 3 else f"{year}-{month}"
    return day(time if line.spacing.period.days < 1 else float(Period("day").numbers(np.array(time))))


def explain_forecast(
    model: Model, line: Timeline, time: float, predicted: "pd.Series[float]", level: float
) -> str:
    label = time_label(line, time)
    values = {
        "response": quoted(model.response),
        "time": f"one row in {label}" if line.repeats else label,
        "level": percent(level),
    }
    estimate, low, high = (float(predicted[name]) for name in ("estimate", "pred_low", "pred_high"))
    if np.isnan(estimate):
        return "The rows do not determine a forecast of {response} for {time}.".format(**values)
    shown = (Phrases(model).response_value(each, estimate, low, high) for each in (estimate, low, high))
    values |= dict(zip(("estimate", "low", "high"), shown, strict=True))
    if np.isnan(low):
        return "The forecast of {response} for {time} is {estimate}.".format(**values)
    return "The forecast of {response} for {time} is {estimate} ({level} band {low} to {high}).".format(
        **values
    )


def explain_trend(model: Model, level: float) -> str:
    own = (term for term in model.design.terms if term.term == time_of(model.spec))
    return "".join(explain_column(model, term, term.span.start, level) for term in own)


def describe_timeline(line: Timeline) -> str:
    period, first, last = period_name(line), time_label(line, line.times[0]), time_label(line, line.times[-1])
    said = [f"The history has {counted(line.periods, period)}, from {first} to {last}."]
    if line.gaps:
        said.append(f"The fit skips {counted(line.gaps, period)} with no row.")
    return " ".join(said)


def explain_backtest(tested: Backtest, level: float) -> list[str]:
    against = _MISSED + _AGAINST_RIVAL[tested.seasonal, tested.error < tested.rival_error]
    held = f"{tested.held:,} of {counted(len(tested.rows), 'later value')}"
    band = f"The model's {percent(level)} band held {held}."
    if tested.stretch > 1:
        band += (
            f" That is too few, so the forecast's band is made {number(tested.stretch, 2)} times as wide: "
            f"enough to have held {percent(level)} of them."
        )
    return [against.format(error=number(tested.error, 3), rival=number(tested.rival_error, 3)), band]


def describe_backtest(model: Model, line: Timeline, tested: Backtest, level: float) -> list[str]:
    said = [
        f"The model was fitted again at {counted(tested.rows.origin.nunique(), 'earlier date')}, and each "
        f"time it forecast the next {counted(tested.horizon, period_name(line))}.",
        *explain_backtest(tested, level),
    ]
    if others_of(model.spec):
        said.append(
            "The test knew the other predictors' true values. A real forecast does not, and misses by more."
        )
    return said
