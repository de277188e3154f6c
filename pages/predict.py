"""What the model expects for a new row."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.formatting import digits_to_tell_apart, number, percent
from core.messages import FitlineError
from core.model.curves import Held, contributions, mean_columns, profile
from core.model.labels import with_labels
from core.model.model import Model
from core.wording.equation import modelled
from ui.charts import categories, fits, palette
from ui.charts.plot import Axis, axis_over, level_line, marker
from ui.panels.model import holding, scoring, stage
from ui.render import markup, show
from ui.render.markup import Figure, defined
from ui.render.show import Tab
from ui.render.tiles import in_grid
from ui.state import models
from ui.state.cache import cached
from ui.state.page import Page
from ui.state.session import session
from ui.widgets import pickers

# How far past the data a slider reaches, so that extrapolation can be tried.
_ROOM = 0.15


def render() -> None:
    picker_row = pickers.row()
    with picker_row:
        _, data, model = models.entry_of(chosen := pickers.model())
        level = pickers.confidence_level(130)
    show.tabs(
        Tab("one_row", "One row", lambda: _one_row(model, level, picker_row)),
        Tab(
            "a_file_of_new_rows",
            "A file of new rows",
            lambda: scoring.new_rows(model, chosen.selection, level),
        ),
        Tab(
            "rows_without_a_response",
            "Rows without a response",
            lambda: scoring.blank_rows(model, data, chosen.selection, level),
        ),
    )


def _one_row(model: Model, level: float, picker_row: DeltaGenerator) -> None:
    with picker_row:
        setting, names = holding.hold_setting(model), holding.some_of(model.inputs.originals)
    top, held, places = st.container(), holding.hold(model, [], _ROOM, model.inputs.originals), []
    for name in in_grid(names, min(max(len(names), 2), 4)):
        places.append(st.container())
        held[name] = holding.hold_one(model, name, _ROOM)
    here, *curves = profile(model, names, held | setting, level)
    estimate = float(here["estimate"].iloc[0])
    _headline(top, model, here.iloc[0], level)
    if unseen := holding.hidden_values(model, held, names):
        with top:
            show.caption(unseen)
    session().drawn.tables["Values used"] = _values(model, held | setting)

    y = _response_axis(model, estimate, curves)
    for name, curve, place in zip(names, curves, places, strict=True):
        chart = fits.effect_chart(model, name, curve, height=250 if len(names) <= 4 else 165)
        x, at = chart.x, fits.position_on(chart.x, held[name])
        if not x.labels:
            x = axis_over(x.title, model.inputs.ranges[name], at, date=x.scale == "date")
        layers = [level_line(estimate), *chart.layers, marker(at, estimate, palette.GUESS)]
        conditions = holding.conditions(model, held | setting, name)
        with place:
            show.chart(replace(chart, x=x, y=y, layers=layers, conditions=conditions))
    show.heading("Contributions")
    _contributions(model, held)


def _response_axis(model: Model, estimate: float, curves: list[pd.DataFrame]) -> Axis:
    if model.has_classes:
        return Axis(fits.response_title(model), -0.03, 1.03)
    if model.spec.exposure is None:
        rows = models.drawn_rows(model).axis(model.response, estimate)
        span = rows.high - rows.low  # a curve may leave the rows' range, but a wild one is cut off
        ends = (curve.estimate.clip(rows.low - span, rows.high + span) for curve in curves)
        return models.drawn_rows(model).axis(model.response, estimate, *ends)
    # The rows' own counts have other exposures.
    title = model.codebook.title(model.response)
    return axis_over(title, [0], estimate, *(curve.estimate for curve in curves), margin=0.15)


def _headline(place: DeltaGenerator, model: Model, here: "pd.Series[Any]", level: float) -> None:
    response = fits.response_title(model) if model.spec.exposure is None else f"Expected {model.response}"
    if pd.isna(here.estimate):
        stage.announce(place, f"{response} cannot be predicted for these values", [])
        place.html(markup.note(here.note, "caution"))
        return
    digits = digits_to_tell_apart(here[["estimate", "conf_low", "conf_high"]])
    intervals = {
        "confidence_interval": (here.conf_low, here.conf_high),
        "prediction_interval": (here.pred_low, here.pred_high),
    }
    figures = [
        defined(term, f"{number(low, digits)} to {number(high, digits)}")
        for term, (low, high) in intervals.items()
        if pd.notna(low)
    ]
    figures.append(Figure("Level", percent(level)) if figures else Figure("Intervals", "none for this model"))
    estimate, sentences = number(here.estimate, digits), [here.note or "These values lie within the data."]
    if model.predicts_median:
        stage.announce(place, f"Median {response} = {estimate}", figures)
        sentences.append(
            "The response was logged, so the estimate is a median: half of such rows lie above it."
        )
    else:
        stage.announce(place, f"{response} = {estimate}", figures)
    place.html(markup.note(" ".join(sentences), "caution" if here.note else "ok"))


def _values(model: Model, held: Held) -> pd.DataFrame:
    values = [holding.held_text(model, name, value) for name, value in held.items()]
    titles = list(map(model.codebook.title, held))
    return pd.DataFrame({"Predictor": titles, "Value": values})


def _contributions(model: Model, held: Held) -> None:
    if not model.has_terms:
        raise FitlineError("This model has no terms: it predicts the mean for every row.")
    average, table = contributions(model, held, cached(mean_columns, model))
    show.text(
        f"On average the model gives {modelled(model)} = {number(average)}. At the sliders, "
        f"each term moves that by the amount below, to {number(average + table.contribution.sum())}."
    )
    if model.spec.group is not None:
        show.caption("That is for a typical group. A chosen group adds its own effect.")
    table = session().drawn.tables["Contributions"] = with_labels(model, table)
    shown = table.loc[table.contribution.abs().nlargest(categories.MOST_ROWS).index.sort_values()]
    labels, title = list(shown.term), f"Change in {modelled(model)}"
    show.chart(categories.bars("Contributions", labels, shown.contribution, title))


PAGE: Page = Page(
    "predict",
    "Predict",
    "Set each predictor and read off the prediction, or predict every row of a file.",
    render,
    example="carseats",
    known_as="new rows",
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
