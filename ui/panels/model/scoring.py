"""Predictions for many rows: those of another file, or those whose response is blank."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TypeVar

import pandas as pd
import streamlit as st

from core.data.dataset import Dataset
from core.data.reading.cells import named_rows, tidy
from core.data.reading.files import read_table
from core.data.reading.options import DATE_ORDERS, DECIMALS, ReadOptions
from core.data.writing import MOST_SHEET_ROWS, to_csv, to_xlsx
from core.messages import counted, listed, quoted
from core.model.model import Model
from core.model.scoring import Scored, score_blanks, score_file
from core.work.tables import File, Selection

from ...render import markup, show
from ...state.cache import cached
from ...state.session import document
from ...state.steps import take_step
from ...widgets import pickers
from ...widgets.controls import choose, hidden
from ...widgets.downloads import download
from ...widgets.uploads import upload_box

T = TypeVar("T")
_MOST_NAMED, _MOST_NOTES = 12, 8
_WITH_A_MARK = r"-?[\d., ]*[.,]\d+"  # other cells, such as the code 007, stay as they are written


def new_rows(model: Model, selection: Selection, level: float) -> None:
    def take(file: File) -> None:
        take_step(f"Predict {quoted(file.name)}", lambda old: replace(old, new_rows=file))

    needed = [*model.inputs.originals, *filter(None, [model.spec.exposure])]
    if needed:
        show.text(f"The file needs {listed(map(quoted, dict.fromkeys(needed)), _MOST_NAMED)}.")
    upload_box("A table with the columns that this page asks for", "new-rows", take)
    if (file := document().new_rows) is not None:
        options = _reading(selection.table.options.of_values(), model)
        scored = cached(score_file, model, file.content, file.name, options, level)
        _scored(
            scored,
            file.name,
            lambda: read_table(file.content, replace(options, keep_totals=True), name=file.name),
        )


def _reading(options: ReadOptions, model: Model) -> ReadOptions:
    with pickers.row():
        decimal = _automatic_or("new_decimal", "Decimal mark", DECIMALS)
        with hidden(not any(model.table[name].dtype.kind == "M" for name in model.inputs.originals)):
            day_first = _automatic_or("new_dates", "Dates", DATE_ORDERS)
    return replace(options, decimal=decimal, day_first=day_first)


def _automatic_or(name: str, label: str, choices: Mapping[T, str]) -> T | None:
    options: list[T | None] = [None, *choices]
    return choose(
        name, label, options, shown=lambda each: "Automatic" if each is None else choices[each], width=185
    )


def blank_rows(model: Model, data: Dataset, selection: Selection, level: float) -> None:
    table = selection.table
    # The rows of a reshaped table are no longer the file's.
    source = None if table.source is None or selection.preparation.reshaping else table.source.content
    scored = cached(score_blanks, model, data, table.data, source, level)
    _scored(scored, data.name, lambda: data if source is None else table.data)


def with_numbers_as_read(scored: Scored, read: Dataset) -> pd.DataFrame:
    """For a workbook, which holds values. Only the reader knows whether the text 2.000 is 2 or 2000."""
    cells, numbers = scored.cells.astype(object), read.frame.select_dtypes("number")
    for name in cells.columns:
        if tidy(name) in numbers:
            values = numbers[tidy(name)].reindex(cells.index)
            has_mark = cells[name].astype("str").str.fullmatch(_WITH_A_MARK, na=False)
            cells[name] = cells[name].mask(has_mark & values.notna(), values)
    return replace(scored, cells=cells).table


def _scored(scored: Scored, name: str, read: Callable[[], Dataset]) -> None:
    notes = scored.notes
    with st.container(horizontal=True, vertical_alignment="center"):
        show.text(f"{counted(len(notes), 'row')} of {name}, with the predictions beside them.")
        download(
            "Download the predictions",
            lambda: to_csv(scored.table, index=True),
            "predictions.csv",
            primary=True,
        )
        if len(notes) <= MOST_SHEET_ROWS:
            download("For Excel", lambda: to_xlsx(with_numbers_as_read(scored, read())), "predictions.xlsx")
    commonest = notes[notes != ""].value_counts().head(_MOST_NOTES).index
    rows = {text: named_rows(notes.index[notes == text].to_numpy()).capitalize() for text in commonest}
    if rows:
        st.html("".join(markup.note(f"{where}: {text}", "caution") for text, where in rows.items()))
    show.rows("Predictions", scored.answers_first)
