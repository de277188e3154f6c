"""The charts and tabs of a model of one category and at most one number."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.formatting import number
from core.lessons.coding import Coded, read_out
from core.messages import counted, quoted
from core.model.curves import sweep

from ...charts import categories, fits, palette
from ...charts.plot import Chart, Layer, axis_over, category_axis, upright_line
from ...render import show, tables
from ...state.cache import cached
from ...state.models import drawn_rows
from ...widgets import builder
from ..model import maths, matrices


def groups_chart(coded: Coded, here: pd.DataFrame, at: float) -> Chart:
    model = coded.model
    sample, levels = drawn_rows(model), tuple(coded.codes.index)
    group, each = sample.groups(coded.group, levels), np.arange(len(levels))
    if coded.numeric is None:
        x, where, layers = category_axis(levels, model.codebook.title(coded.group), downward=False), each, []
        xs = group + fits.jitter(len(group), 0.25)
    else:
        x, where, xs = sample.axis(coded.numeric), np.full(len(levels), at), sample.numbers(coded.numeric)
        layers = [upright_line(at, palette.GUESS), cached(_lines, coded)]
    layers += [
        replace(sample.points(xs, sample.observed, group=group), opacity=0.5),
        Layer("points", {"x": where, "y": here.estimate, "group": each}, size=190, opacity=1),
    ]
    y, by = sample.axis(model.response), model.codebook.label(coded.group)
    return Chart("Groups", x, y, layers, levels, caption=sample.caption, grouped_by=by)


def predictions_chart(coded: Coded, here: pd.DataFrame, level: float) -> Chart:
    at, ends = np.arange(len(here)), here if coded.numeric is None else cached(_at_both_ends, coded, level)
    chart = categories.intervals("Predictions by group", list(here.group), here, "", False, 340)
    title = f"Predicted {coded.model.codebook.title(coded.model.response)}"
    x = axis_over(title, ends.estimate, ends.conf_low, ends.conf_high, here.estimate, margin=0.15)
    values = {"x": here.estimate, "y": at - min(len(at) / 16, 0.45), "text": here.estimate.map(number)}
    labels = [Layer("text", values, palette.FIT, size=14)] if len(at) <= 9 else []
    return replace(chart, x=x, layers=[*chart.layers, *labels])


def _at_both_ends(coded: Coded, level: float = 0.95) -> pd.DataFrame:
    return coded.predict(sweep(coded.model, str(coded.numeric), 2), level)


def _lines(coded: Coded) -> Layer:
    ends = _at_both_ends(coded)
    return Layer("line", {"x": ends.x, "y": ends.estimate, "group": pd.factorize(ends.group)[0]})


def coefficients(coded: Coded, level: float) -> None:
    show.table("Coefficients", cached(tables.coefficient_table, coded.model, level))
    show.heading("In plain words")
    show.bullets(cached(read_out, coded))


def codes_and_matrix(coded: Coded) -> None:
    show.heading(f"{builder.CODINGS[coded.coding]} codes")
    show.table("Codes", coded.codes.rename_axis("Level").reset_index(allow_duplicates=True))
    show.heading("The top of X")
    matrices.design_matrix(coded.model)


def the_maths(coded: Coded) -> None:
    maths.step(
        f"Each level of {quoted(coded.group)} becomes {counted(coded.codes.shape[1], 'number')}, c₁, "
        "c₂, …, as the Design matrix tab shows. From there it is ordinary least squares. Separate slopes add "
        "each c times x.",
        r"\hat y = "
        + (r"\beta_0 + " if coded.model.spec.intercept else "")
        + r"\sum_k \gamma_k c_k"
        + (r" + \beta x" if coded.numeric else ""),
    )
    maths.least_squares(coded.model)
