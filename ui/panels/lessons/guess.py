"""The user's own straight line: its sliders, and its place on a surface."""

import streamlit as st

from core.formatting import number
from core.lessons.line import Line, LineSums, round_to

from ...charts import palette
from ...charts.plot import Axis, Chart, Layer, axis_over, marker
from ...state.slots import set_controls
from ...widgets.slider import slider


def height_name(anchor: float) -> str:
    return "intercept" if anchor == 0 else f"height at {number(anchor, 6)}"


def guess_line(best: Line, reach: tuple[float, float], start: Line) -> Line:
    def own(name: str, label: str, centre: float, room: float, default: float) -> float:
        return slider(
            name,
            f"Your {label}",
            centre - room,
            centre + room,
            round_to(default, room / 20),
            colour=palette.GUESS,
        )

    slope = own("slope", "slope", best.slope, reach[0], start.slope)
    return Line(
        slope, own("height", height_name(best.anchor), best.height, reach[1], start.height), best.anchor
    )


def repeated(sums: LineSums, line: Line) -> None:
    """The same sliders again, for a tab that is too far from the first ones."""
    with st.container(horizontal=True, width=620, gap="medium"):
        guess_line(sums.best, sums.reach, line)


def snap_button(best: Line, **more: float) -> None:
    st.button(
        "Snap to the best",
        width="stretch",
        on_click=lambda: set_controls("Snap to the best", slope=best.slope, height=best.height, **more),
    )


def spelled_out(response: str, predictor: str, line: Line) -> str:
    sign = "−" if line.slope < 0 else "+"
    return f"{response} = {number(line.intercept)} {sign} {number(abs(line.slope))} × {predictor}"


def plane_axes(sums: LineSums) -> tuple[Axis, Axis]:
    (slopes, heights), best = sums.reach, sums.best
    return (
        axis_over("Slope", [best.slope - slopes, best.slope + slopes], margin=0.02),
        axis_over(
            height_name(best.anchor).capitalize(), [best.height - heights, best.height + heights], margin=0.02
        ),
    )


def surface(title: str, sums: LineSums, guess: Line, caption: str = "") -> Chart:
    """The contours of SSE, which are also those of the normal likelihood."""
    layers = [
        Layer("region", sums.sse_contours(), palette.FIT, title),
        marker(sums.best.slope, sums.best.height, palette.FIT),
        marker(guess.slope, guess.height, palette.GUESS, "Your line"),
    ]
    return Chart(title, *plane_axes(sums), layers, caption=caption)
