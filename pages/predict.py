"""What the model expects for a new row."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.data.dataset import Dataset
from core.data.reading.cells import named_rows
from core.data.reading.options import DATE_ORDERS, DECIMALS
from core.data.writing import to_csv
from core.formatting import digits_to_tell_apart, number, percent
from core.messages import FitlineError, counted, quoted
from core.model.curves import Held, contributions, mean_columns, profile
from core.model.model import Model
from core.model.scoring import Scored, score_blanks, score_file
from core.wording.equation import modelled
from core.work.tables import File, Selection, Table
from ui.charts import categories, fits, palette
from ui.charts.plot import Axis, axis_over, level_line, marker
from ui.panels.model import effects, stage
from ui.render import markup, show
from ui.render.markup import Figure, defined
from ui.render.show import Tab
from ui.state import models
from ui.state.cache import cached
from ui.state.page import Page
from ui.state.session import document, session
from ui.state.steps import take_step
from ui.widgets import pickers
from ui.widgets.controls import choose
from ui.widgets.downloads import download
from ui.widgets.uploads import upload_box

# How far past the data a slider reaches, so that extrapolation can be tried.
_ROOM = 0.15


def render() -> None:
    with pickers.row():
        _, data, model = models.entry_of(chosen := pickers.model())
        level = pickers.confidence_level(130)
        setting = effects.hold_setting(model)
        names = effects.some_of(model.inputs.originals)
    top, held, places = st.container(), effects.hold(model, [], _ROOM, model.inputs.originals), []
    for name in effects.in_grid(names, min(max(len(names), 2), 4)):
        places.append(st.container())
        held[name] = effects.hold_one(model, name, _ROOM)
    here, *curves = profile(model, names, held | setting, level)
    estimate = float(here["estimate"].iloc[0])
    _headline(top, model, here.iloc[0], level)
    if unseen := effects.hidden_values(model, held, names):
        with top:
            show.caption(unseen)

    y = Axis(fits.response_title(model), -0.03, 1.03)
    if not model.has_classes:
        y = models.drawn_rows(model).axis(model.response, estimate)
    if model.spec.exposure is not None:  # the rows' own counts have other exposures
        y = axis_over(y.title, [0], estimate, *(curve.estimate for curve in curves), margin=0.15)
    for name, curve, place in zip(names, curves, places, strict=True):
        chart, at = fits.effect_chart(model, name, curve, height=250 if len(names) <= 4 else 165), held[name]
        x = chart.x
        x = x if x.labels else axis_over(x.title, model.inputs.ranges[name], at, date=x.scale == "date")
        at = at if not isinstance(at, str) else x.labels.index(at) if at in x.labels else float("nan")
        layers = [
            level_line(estimate),
            *chart.layers,
            marker(at, estimate, palette.GUESS),
        ]
        with place:
            show.chart(replace(chart, x=x, y=y, layers=layers))
    show.tabs(
        Tab("contributions", "Contributions", lambda: _contributions(model, held)),
        Tab(
            "a_file_of_new_rows",
            "A file of new rows",
            lambda: _new_rows(model, chosen.selection.table, level),
        ),
        Tab(
            "rows_without_a_response",
            "Rows without a response",
            lambda: _blank_rows(model, data, chosen.selection, level),
        ),
        Tab("values_used", "Values used", lambda: _values(model, held | setting)),
    )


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


def _values(model: Model, held: Held) -> None:
    values = [effects.held_text(model, name, value) for name, value in held.items()]
    titles = list(map(model.codebook.title, held))
    show.table("Values used", pd.DataFrame({"Predictor": titles, "Value": values}))


def _contributions(model: Model, held: Held) -> None:
    if not model.has_terms:
        raise FitlineError("This model has no terms: it predicts the mean for every row.")
    average, table = contributions(model, held, cached(mean_columns, model))
    show.text(
        f"On average the model gives {modelled(model)} = {number(average)}. At the sliders, "
        f"each term moves that by "
        f"the amount below, to {number(average + table.contribution.sum())}."
    )
    if model.spec.group is not None:
        show.caption("That is for a typical group. A chosen group adds its own effect.")
    shown = table.head(categories.MOST_ROWS)
    session().drawn.tables["Contributions"] = table
    labels, title = list(shown.term), f"Change in {modelled(model)}"
    show.chart(categories.bars("Contributions", labels, shown.contribution, title))


def _new_rows(model: Model, table: Table, level: float) -> None:
    def take(file: File) -> None:
        take_step(f"Predict {quoted(file.name)}", lambda old: replace(old, new_rows=file))

    upload_box("A table with the columns that this page asks for", "new-rows", take, show_label=True)
    if (file := document().new_rows) is None:
        return
    with pickers.row():
        decimal = choose(
            "new_decimal",
            "Decimal mark",
            [None, *DECIMALS],
            shown=lambda mark: DECIMALS.get(mark or "", "Automatic"),
            width=185,
        )
        day_first = choose(
            "new_dates",
            "Dates",
            [None, True, False],
            shown=lambda order: "Automatic" if order is None else DATE_ORDERS[order],
            width=185,
        )
    options = replace(table.options.of_values(), decimal=decimal, day_first=day_first)
    _scored(cached(score_file, model, file.content, file.name, options, level), file.name)


def _blank_rows(model: Model, data: Dataset, selection: Selection, level: float) -> None:
    table = selection.table
    # The rows of a reshaped table are no longer the file's.
    source = None if table.source is None or selection.preparation.reshaping else table.source.content
    _scored(cached(score_blanks, model, data, table.data, source, level), data.name)


def _scored(scored: Scored, name: str) -> None:
    notes = scored.notes
    with st.container(horizontal=True, vertical_alignment="center"):
        show.text(f"{counted(len(notes), 'row')} of {name}, with the predictions beside them.")
        download(
            "Download the predictions",
            lambda: to_csv(scored.table, index=True),
            "predictions.csv",
            primary=True,
        )
    commonest = notes[notes != ""].value_counts().head(8).index
    rows = {text: named_rows(notes.index[notes == text].to_numpy()).capitalize() for text in commonest}
    if rows:
        st.html("".join(markup.note(f"{where}: {text}", "caution") for text, where in rows.items()))
    show.rows("Predictions", scored.answers_first)


PAGE: Page = Page(
    "predict",
    "Predict",
    "Set each predictor, and read off the prediction. Each curve shows what moving that one would do.",
    render,
    example="carseats",
    known_as="new rows",
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
