"""The step that gives a series with repeated dates one row for each period."""

import numpy as np

from ..data.calendar import Period
from ..data.formulas.tree import written_name
from ..data.preparing.steps import Summary, ToGroups
from ..design.rows import Columns
from ..forecast.incomplete import incomplete_ends
from ..forecast.terms import others_of, seasons_of, time_of, trend_of, with_others, with_time, with_trend
from ..forecast.timeline import timeline_in
from ..messages import FitlineError, quoted
from ..specs.spec import Spec
from .document import Document, unused_name
from .preparing import add_column, reshape

# The start of a date's period, as the formula of a new column.
_STARTS = {
    "day": "date(year({0}), month({0}), day({0}))",
    "week": "date(year({0}), month({0}), day({0})) - weekday({0}) + 1",
    "month": "date(year({0}), month({0}), 1)",
    "quarter": "date(year({0}), 3 * quarter({0}) - 2, 1)",
    "year": "date(year({0}), 1, 1)",
}


def one_row_per_period(document: Document, address: str, spec: Spec, summary: Summary) -> Document:
    """Predictors that are categories leave the model, since they have no sum or mean.

    The sum of an incomplete first or last period is excluded, where it can be seen and restored.
    """
    frame, time = document.selection.rows().frame, time_of(spec)
    line, columns = timeline_in(frame, time, spec.response_column), Columns(frame)
    period = None
    if line.spacing is not None and len(np.unique(line.times)) > line.periods:
        unit = line.spacing.period.unit
        if unit not in _STARTS:
            raise FitlineError(f"The times in {quoted(time)} are too uneven to group by the {unit}.")
        name = unused_name(unit, set(frame.columns))
        document = add_column(document, name, _STARTS[unit].format(written_name(time)))
        time, period = name, Period(unit)
    numbers = [
        name
        for name in frame.columns
        if columns.is_numeric(name) and not columns.is_date(name) and name != time
    ]
    shape = ToGroups((time,), summary, tuple(numbers), unused_name("rows", {time, *numbers}))
    plain = Spec(
        spec.response, with_others(spec, [name for name in others_of(spec) if name in numbers]).terms
    )
    moved = with_trend(with_time(plain, time, seasons_of(spec)), trend_of(spec))
    document = reshape(document, shape).with_model(address, moved)
    if summary != "sum":
        return document
    table = document.selection.rows().frame
    is_partial = np.isin(Columns(table).numbers(time), incomplete_ends(line.times, period))
    return document.with_rows(excluded=tuple(table.index[is_partial].tolist()))
