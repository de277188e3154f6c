"""The table of columns, in which each one's name, label, unit, type, missing codes and levels are edited."""

from functools import partial
from typing import Any, get_args

import pandas as pd
import streamlit as st

from core.data.columns import column_profile
from core.data.dataset import Dataset
from core.data.preparing.codebook import codebook_of
from core.data.preparing.replay import kind_of
from core.data.preparing.steps import Column, Kind
from core.data.preparing.telling import with_constants
from core.data.reading.options import typed_codes
from core.formatting import cell_value
from core.messages import FitlineError, quoted
from core.work.document import Document
from core.work.preparing import edit_column, editor_of, remove_column
from core.work.tables import Selection

from ...charts import palette
from ...charts.describing import spread_of
from ...charts.plot import Chart
from ...render import markup, show
from ...state import defaults
from ...state.cache import cached
from ...state.data import selection
from ...state.session import document, session
from ...state.simulation import preset
from ...state.slots import view
from ...state.steps import take_step
from ...widgets import pickers
from ...widgets.cells import editable
from ...widgets.controls import bound, widget_key

_PLACE = "columns"
_WARNINGS = {
    "id": "⚠ an ID?",
    "constant": "⚠ constant",
    "empty": "⚠ empty",
    "unsettled": "⚠ unsettled",
}
# By the id of each column of the table. Those that can be edited are fields of a Column.
_LOOKS = {
    "name": st.column_config.TextColumn("Column", required=True, pinned=True),
    "warning": st.column_config.Column("Note", width=90, disabled=True),
    "label": st.column_config.TextColumn(
        "Label", width=100, help="Shown on axes, in tables and in sentences."
    ),
    "unit": st.column_config.TextColumn("Unit", width=60),
    "kind": st.column_config.SelectboxColumn("Type", options=get_args(Kind), required=True, width=80),
    "missing": st.column_config.TextColumn(
        "Missing codes", width=115, help="Values that stand for no value, such as -99, -98."
    ),
    "shape": st.column_config.BarChartColumn("Shape", width=70, y_min=0, color=palette.DATA),
    "gaps": st.column_config.Column("Missing", disabled=True),
    "distinct": st.column_config.Column("Distinct", disabled=True),
    "min": st.column_config.Column("Min", width=72, disabled=True),
    "mean": st.column_config.Column("Mean", width=72, disabled=True),
    "max": st.column_config.Column("Max", width=72, disabled=True),
}
_MOST_LEVELS = 300


def overview(data: Dataset) -> None:
    table = cached(_profile, data)
    headings = {name: look["label"] for name, look in _LOOKS.items()}
    session().drawn.tables["Columns"] = table.drop(columns="shape").rename(columns=headings)
    editable("columns", table, _LOOKS, lambda row, cells: edit_cells(table["name"].iloc[row], cells), 247)
    with st.container():
        show.refusal(_PLACE)
        hints = ["Double-click a cell to change it."]
        if "warning" in table:
            hints.append("Columns marked ⚠ are never default predictors.")
        show.caption(" ".join(hints))
    left, right = st.columns(2)
    with left:
        names = list(data.frame.columns)
        label = "Distribution, levels and formula of"
        name = pickers.column(view("column"), label, names, defaults.response_among(names))
        with show.explained():
            show.chart(cached(_distribution, data, name))
    with right, show.explained():
        column = document().selection.preparation.column(name)
        if column.is_made:
            _formula(column)
        if kind_of(data.frame[name]) == "category":
            _levels(column)


def change(label: str, name: str, place: str = _PLACE, /, **changes: Any) -> None:
    def edit(old: Document) -> Document:
        if (
            preset()
            and not old.selection.preparation.column(name).is_made
            and changes.keys() - {"label", "unit"}
        ):
            raise FitlineError("A simulation's own columns take only a label and a unit. Make a new column.")
        return edit_column(old, name, **changes)

    take_step(label, edit, place=place)


def edit_cells(name: str, cells: dict[str, Any]) -> None:
    changes: dict[str, Any] = {field: (text or "").strip() for field, text in cells.items()}
    if "missing" in changes:
        settled = document().table.data.settled
        changes["missing"] = typed_codes(changes["missing"], settled.decimal if settled else None)
    change(f"Edit the column {quoted(name)}", name, **changes)


def _profile(data: Dataset) -> pd.DataFrame:
    profile, book = column_profile(data.frame), codebook_of(data.frame)
    columns = [book.column(name) for name in profile.column]
    table = pd.DataFrame(
        {
            "name": profile.column,
            "warning": [_WARNINGS.get(kind, "") for kind in profile.kind],
            "label": [column.label or "" for column in columns],
            "unit": [column.unit for column in columns],
            "kind": [kind_of(data.frame[name]) for name in profile.column],
            "missing": ["; ".join(column.missing) for column in columns],
            "shape": profile.histogram,
            "gaps": profile.missing,
            "distinct": profile.distinct,
            **{name: profile[name].astype(float).map(cell_value) for name in ("min", "mean", "max")},
        }
    )
    return table if profile.kind.isin(_WARNINGS).any() else table.drop(columns="warning")


def _distribution(data: Dataset, name: str) -> Chart:
    return spread_of(data.frame[name], codebook_of(data.frame).title(name), 220)


def _formula(column: Column) -> None:
    name = column.name
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = f"Change the formula of {quoted(name)}"
        refused = st.session_state.pop(widget_key("refused formula"), None)
        text = refused or column.formula
        st.text_input("Formula", text, **bound("column/Formula", text, partial(_set_formula, label, name)))
        st.button(
            "Remove",
            help=markup.inert(f"Remove the column {quoted(name)}"),
            on_click=take_step,
            args=[f"Remove the column {quoted(name)}", partial(remove_column, name=name)],
            kwargs={"place": _PLACE},
        )
    if learned := with_constants(column.formula, column.frozen):
        show.caption(f"With its constants: {learned[:300]}")


def _set_formula(label: str, name: str, text: str) -> None:
    change(label, name, formula=text.strip())
    if session().refusal is not None:  # it stays in the box, to be mended
        st.session_state[widget_key("refused formula")] = text


def _plain_levels(chosen: Selection, name: str) -> list[str]:
    editor = editor_of(chosen)
    return editor.plain_levels(editor.column(name))


def _levels(column: Column) -> None:
    name, named = column.name, dict(column.levels)
    found = cached(_plain_levels, selection(), name)
    if len(found) > _MOST_LEVELS:
        raise FitlineError(f"{quoted(name)} has {len(found):,} levels, which is too many to name and order.")
    levels = list(dict.fromkeys([*(level for level in column.order if level in found), *found]))
    if not levels:
        return

    def move(level: str, place: int) -> None:
        order = [each for each in levels if each != level]
        order.insert(place, level)
        change(f"Order the levels of {quoted(name)}", name, order=tuple(order))

    def edit(row: int, cells: dict[str, Any]) -> None:
        if "name" in cells:
            named[levels[row]] = (cells["name"] or levels[row]).strip()
            change(f"Name a level of {quoted(name)}", name, levels=tuple(named.items()))
        if cells.get("order"):
            move(levels[row], int(cells["order"]) - 1)

    st.selectbox(
        "Baseline",
        levels,
        format_func=lambda level: named.get(level, level),
        help="The level that models compare the others with. It comes first in the order.",
        **bound("column/Baseline", levels[0], partial(move, place=0)),
    )
    table = {"level": levels, "name": [named.get(level, level) for level in levels]}
    looks = {
        "level": st.column_config.Column("Level", disabled=True),
        "name": st.column_config.TextColumn("Name"),
        "order": st.column_config.NumberColumn("Order", min_value=1, max_value=len(levels), step=1, width=60),
    }
    editable(f"levels/{name}", pd.DataFrame(table | {"order": range(1, len(levels) + 1)}), looks, edit, 212)
