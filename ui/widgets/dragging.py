"""Dragging a point of the main chart, by mouse or finger."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from ..charts.plot import Chart
from ..render.markup import asset
from ..runtime import live
from ..state.session import session
from .controls import widget_key


def drag_points(chart: Chart, on_move: Callable[[int, float, float, str], None]) -> None:
    """`chart` is as it was drawn. `on_move` takes the row, its new x and y, and the id of the drag."""
    widget, spot = widget_key("dragged point"), st.container(key="dragger")
    tables = (layer.table for layer in chart.layers if "row" in layer.table)
    points = np.concatenate([np.column_stack([table["row"], table["x"], table["y"]]) for table in tables])
    data: dict[str, object] = {
        "points": points.tolist(),
        "x": [chart.x.low, chart.x.high],
        "y": [chart.y.low, chart.y.high],
    }

    def moved() -> None:
        move = st.session_state[widget]["move"]
        if not move.get("rest"):
            on_move(int(move["row"]), float(move["x"]), float(move["y"]), f"point/{move['gesture']}")

    def draw() -> None:
        component = st.components.v2.component("fitline_drag", js=asset("courier.js") + asset("dragging.js"))
        component(key=widget, data=data, on_move_change=moved)

    def mount() -> None:
        data["ticket"] = (st.session_state.get(widget, {}).get("move") or {}).get("ticket")
        data["pause"] = session().turns.book_next() if session().dragged == "point" else 0
        with spot:
            live.control((widget, data), draw)

    session().mounts.append(mount)
