"""Moving one point, to see how hard it pulls on the line."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import streamlit as st

from core.data.moving import MOVED, Move, move_from_json, move_to_json
from core.formatting import number
from core.lessons.line import Line, round_to
from core.model.model import Model

from ...charts import lines, palette
from ...charts.plot import Axis
from ...render import show
from ...render.markup import Figure
from ...state.data import DRAG_MODE, rows_of, selection
from ...state.models import drawn_rows, fitted
from ...state.session import session
from ...state.slots import setting, with_settings
from ...state.steps import take_step
from ...widgets.controls import choose
from ...widgets.dragging import drag_points
from ...widgets.slider import slider
from ..model import stage

T = TypeVar("T")
_PLACES_ALONG_AXIS = 200  # at least; a dragged value is rounded to one of them


def drag_a_point(model: Model) -> None:
    """`model` is fitted with the point moved."""
    before = fitted(rows_of(replace(selection(), move=None)), model.spec)
    sample, names = drawn_rows(before), (model.spec.predictors[0], model.spec.response_column)
    axes = sample.axis(names[0]), sample.axis(names[1], margin=0.1)
    rows = np.asarray(sample.identity["row"])
    saved = move_from_json(setting(MOVED))
    row = int(rows[np.argmax(sample.numbers(names[0]))])
    if saved is not None and saved.row in model.row_labels:
        row = saved.row
    position = np.flatnonzero(model.row_labels == row)
    x, y = (float(model.numbers(name, position)[0]) for name in names)

    top, controls, main = stage.stage((2.3, 7.7))
    stage.headline(top, model, Figure("Slope before the move", number(before.estimates[1]), palette.GUIDE))
    with controls:
        choose(_Chosen(row), "The point to move", sorted(rows.tolist()), shown="Row {}".format)
        for name, axis, value in zip(names, axes, (x, y), strict=True):
            slot = _Coordinate(f"{MOVED}:{name}", row, name, value)
            slider(
                slot,
                f"Its {name}",
                axis.low,
                axis.high,
                value,
                date=model.is_date(name),
                colour=palette.GUESS,
            )
        st.button("Put the point back", width="stretch", on_click=_put_back, args=[row])
        show.caption(
            "Or drag any point on the chart. The fit and its tabs follow. Your table does not change."
        )
    with main:
        chart = lines.with_moved_point(sample, axes, (row, x, y), _line(before), _line(model))
        show.chart(chart)

        def dragged(row: int, x: float, y: float, gesture: str) -> None:
            _move(row, dict(zip(names, map(_rounded, (x, y), axes), strict=True)), gesture)

        drag_points(session().drawn.charts[chart.title], dragged)


def _line(model: Model) -> Line:
    intercept, slope = model.estimates
    return Line(slope, intercept)


def _rounded(value: float, axis: Axis) -> float:
    return round_to(value, (axis.high - axis.low) / _PLACES_ALONG_AXIS)


def _move(row: int, values: dict[str, float], gesture: str | None) -> None:
    """Any other point goes back to its place."""
    saved = move_from_json(setting(MOVED))
    earlier = dict(saved.values) if saved is not None and saved.row == row else {}
    _step(f"Move row {row}", Move(row, tuple((earlier | values).items())), gesture)


def _put_back(row: int) -> None:
    _step(f"Put row {row} back", Move(row, ()))


def _step(label: str, move: Move, gesture: str | None = None) -> None:
    settings = {"mode": DRAG_MODE, MOVED: move_to_json(move)}
    take_step(label, lambda old: with_settings(old, session().page, settings), gesture=gesture)


@dataclass(frozen=True)
class _Chosen:
    """The slot of the point that the sliders move."""

    row: int
    name: str = MOVED

    def value(self, suited: Callable[[Any], T | None], default: T) -> Any:
        return self.row

    def change(self, value: Any, label: str, gesture: str | None = None) -> None:
        _step(f"Choose row {value}", Move(value, ()))


@dataclass(frozen=True)
class _Coordinate:
    """The slot of that point's value in one column."""

    name: str
    row: int
    column: str
    shown: float

    def value(self, suited: Callable[[Any], T | None], default: T) -> Any:
        return self.shown

    def change(self, value: Any, label: str, gesture: str | None = None) -> None:
        _move(self.row, {self.column: value}, gesture)
