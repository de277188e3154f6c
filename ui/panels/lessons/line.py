"""Why the least-squares line is where it is."""

from dataclasses import replace

import numpy as np
import streamlit as st

from core.formatting import number
from core.lessons.line import Line, LineSums
from core.messages import quoted
from core.model.model import Model

from ...charts import lines, palette
from ...charts.fits import Sample
from ...charts.plot import Chart, Layer, axis_over, level_line, marker
from ...render import show
from ..model import maths
from ..model.maths import step, tex
from . import guess


def parabola(sums: LineSums, line: Line) -> None:
    x = guess.plane_axes(sums)[0]
    slopes = np.linspace(x.low, x.high, 80)
    yours, best = sums.sse(slopes, line.height), sums.sse(slopes, sums.best.height)
    height = guess.height_name(line)
    layers = [
        Layer("line", {"x": slopes, "y": best}, palette.FIT, f"At the best {height}"),
        Layer("line", {"x": slopes, "y": yours}, palette.GUESS, f"At your {height}"),
        marker(sums.best.slope, sums.rss, palette.FIT),
        marker(line.slope, float(sums.sse(line.slope, line.height)), palette.GUESS),
    ]
    guess.repeated(sums, line)
    picture, words = st.columns([3, 2])
    with picture:
        show.chart(Chart("SSE against the slope", x, axis_over("SSE", [0], best), layers, height=300))
    with words:
        show.text(
            "Each error changes in step with the slope, so its square, and the sum of all the squares, is a "
            "parabola. A parabola has one lowest point, where it is flat. Setting its slope to zero gives "
            "the formula under “The maths”: no searching is needed."
        )


def r_squared(sample: Sample, sums: LineSums) -> None:
    response, predictor = sample.model.spec.columns[:2]
    x, y = sample.numbers(predictor), sample.observed
    axes = sample.axis(predictor), sample.axis(response, margin=0.1)
    points = replace(sample.points(x, y), opacity=0.9)
    around_mean = [
        lines.squares(x, y, np.full(len(x), sums.mean_y), palette.DATA),
        level_line(sums.mean_y),
        points,
    ]
    fit = lines.across(axes[0], sums.best, palette.FIT)
    around_line = [lines.squares(x, y, sums.best.at(x), palette.FIT), fit, points]
    show.text(
        f"R² = 1 − RSS / TSS = 1 − {number(sums.rss)} / {number(sums.tss)} = "
        f"{sample.model.summary.r_squared:.3f}: the share "
        f"of the grey area that the line takes away.{lines.squares_caption(len(x))}"
    )
    pictures = ("TSS: errors of the mean", around_mean), ("RSS: errors of the line", around_line)
    for column, (title, layers) in zip(st.columns(2), pictures, strict=True):
        with column:
            show.heading(title)
            show.chart(Chart(title, *axes, layers, height=300))


def closed_form(model: Model, sums: LineSums) -> None:
    response, predictor = model.spec.columns[:2]
    best = sums.best
    step(
        f"The predictor x is {quoted(predictor)} and the response y is {quoted(response)}. "
        f"Start from the means of the {sums.n:,} rows.",
        rf"\bar x = {tex(sums.mean_x)} \qquad \bar y = {tex(sums.mean_y)}",
    )
    step(
        "Add up how x varies, and how x and y vary together.",
        rf"S_{{xx}} = \sum (x_i - \bar x)^2 = {tex(sums.sxx)} \qquad "
        rf"S_{{xy}} = \sum (x_i - \bar x)(y_i - \bar y) = {tex(sums.sxy)}",
    )
    step(
        "SSE is least where its derivative in the slope b, which is 2(b·Sxx − Sxy), is zero. The line then "
        "passes through the two means.",
        rf"b = \frac{{S_{{xy}}}}{{S_{{xx}}}} = \frac{{{tex(sums.sxy)}}}{{{tex(sums.sxx)}}} = "
        rf"{tex(best.slope)}",
        rf"a = \bar y - b \bar x = {tex(sums.mean_y)} - {tex(best.slope)} \times {tex(sums.mean_x)} = "
        rf"{tex(best.intercept)}",
    )
    maths.goodness(model)
