"""A model carried past its last row, beside the history that it was fitted to."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..arrays import Array
from ..design.rows import Columns, level_label
from ..messages import FitlineError
from ..model.curves import Held, held_frame
from ..model.fitting import fit_spec
from ..model.model import Model
from ..progress import stoppable
from ..specs.spec import Spec
from .terms import others_of, time_of, with_trend
from .timeline import Timeline, timeline_of

_CLEARLY_LIKELIER = 3  # in log-likelihood: 20 times
# For a predictor: its value at some future times.
Planned = Mapping[str, Mapping[float, float | str]]


def with_better_trend(frame: pd.DataFrame, spec: Spec) -> Spec:
    """Growing by a percentage where that is clearly likelier than a straight trend."""
    try:
        straight, growing = (fit_spec(frame, with_trend(spec, trend)) for trend in ("straight", "growing"))
    except FitlineError:  # as when the response is ever zero
        return spec
    gain = (
        growing.summary.log_likelihood
        + growing.family.log_jacobian(growing.matrix.observed())
        - straight.summary.log_likelihood
    )
    return growing.spec if gain > _CLEARLY_LIKELIER else straight.spec


def timeline(model: Model) -> Timeline:
    name = time_of(model.spec)
    return timeline_of(name, model.numbers(name), dates=model.is_date(name))


def history(model: Model, line: Timeline) -> pd.DataFrame:
    """`time, observed, fitted` for each period that has a row, as means where it has several."""
    order = time_order(model)
    columns = {"time": line.times, "observed": model.observed(order), "fitted": model.predicted(order)}
    means = {name: period_means(model, line, order, values) for name, values in columns.items()}
    return pd.DataFrame(means, line.numbers[line.firsts])


def time_order(model: Model) -> Array:
    return stoppable(lambda: np.argsort(model.numbers(time_of(model.spec)), kind="stable"))


def period_means(model: Model, line: Timeline, order: Array, values: Array) -> Array:
    """`values` are in time order."""
    counts = np.ones(model.n) if (given := model.frequencies) is None else given[order]
    return np.asarray(np.add.reduceat(values * counts, line.firsts) / np.add.reduceat(counts, line.firsts))


def latest_values(model: Model) -> dict[str, float | str]:
    """Of the other predictors, in the last row in time. A law that came in, or a price that rose, stays."""
    last = np.argsort(model.numbers(time_of(model.spec)), kind="stable")[-1:]
    return {
        name: level_label(model.cells([name], last)[name].iloc[0])
        if name in model.levels
        else float(model.numbers(name, last)[0])
        for name in others_of(model.spec)
    }


def planned_in_table(model: Model, times: Array, step: float) -> Planned:
    """What the table's rows without a response say of the other predictors at these times."""
    columns = Columns(model.table[model.table[model.response].isna()])
    row_times = columns.numbers(time_of(model.spec))
    nearest = np.searchsorted((times[1:] + times[:-1]) / 2, row_times)
    is_near = np.abs(times[nearest] - row_times) < step / 2
    planned: dict[str, dict[float, float | str]] = {}
    for name in others_of(model.spec):
        known = is_near & columns.series(name).notna().to_numpy()
        values = (
            map(level_label, columns.series(name)[known])
            if name in model.levels
            else columns.numbers(name)[known].tolist()
        )
        planned[name] = dict(zip(times[nearest[known]].tolist(), values, strict=True))
    return planned


def future_rows(model: Model, times: Array, held: Held, planned: Planned) -> pd.DataFrame:
    """Rows to predict. The other predictors are as planned, or else as held."""
    varied = {
        name: np.array([planned.get(name, {}).get(time, held[name]) for time in times.tolist()])
        for name in others_of(model.spec)
    }
    return held_frame(held, len(times), {time_of(model.spec): times, **varied})
