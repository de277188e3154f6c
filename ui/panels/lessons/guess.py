"""The user's own straight line: its sliders, and its place on a surface."""

from dataclasses import replace

import streamlit as st

from core.formatting import cell_value, day
from core.lessons.boundary import Sigmoid
from core.lessons.line import Line, LineSums, round_to

from ...charts import palette
from ...charts.plot import Axis, Chart, Layer, axis_over, marker
from ...state.slots import set_controls
from ...widgets.slider import slider


def height_name(line: Line) -> str:
    if line.anchor == 0:
        return "intercept"
    return f"height at {day(line.anchor) if line.is_dated else cell_value(line.anchor, 6)}"


def guess_line(answer: LineSums | Sigmoid, start: Line) -> Line:
    def own(name: str, label: str, low: float, high: float, default: float) -> float:
        return slider(
            name, f"Your {label}", low, high, round_to(default, (high - low) / 40), colour=palette.GUESS
        )

    slopes, heights = answer.ranges
    return replace(
        answer.best,
        slope=own("slope", "slope per day" if answer.best.is_dated else "slope", *slopes, start.slope),
        height=own("height", height_name(answer.best), *heights, start.height),
    )


def repeated(sums: LineSums, line: Line) -> None:
    """The same sliders again, for a tab that is too far from the first ones."""
    with st.container(horizontal=True, width=620, gap="medium"):
        guess_line(sums, line)


def snap_button(best: Line, **more: float) -> None:
    st.button(
        "Snap to the best",
        width="stretch",
        on_click=lambda: set_controls("Snap to the best", slope=best.slope, height=best.height, **more),
    )


def plane_axes(sums: LineSums) -> tuple[Axis, Axis]:
    slopes, heights = sums.ranges
    return axis_over("Slope", slopes, margin=0.02), axis_over(
        height_name(sums.best).capitalize(), heights, margin=0.02
    )


def surface(title: str, sums: LineSums, guess: Line, caption: str = "") -> Chart:
    """The contours of SSE, which are also those of the normal likelihood."""
    layers = [
        Layer("region", sums.sse_contours(), palette.FIT, title),
        marker(sums.best.slope, sums.best.height, palette.FIT),
        marker(guess.slope, guess.height, palette.GUESS, "Your line"),
    ]
    return Chart(title, *plane_axes(sums), layers, caption=caption)
