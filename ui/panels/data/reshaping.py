"""A wide table made long, or a long one made into one row for each group."""

from typing import Any

import streamlit as st

from core.data.dataset import Dataset
from core.data.preparing.replay import kind_of
from core.data.preparing.reshaping import numbered_run, reshaped, stacked_names, told
from core.data.preparing.steps import Summary, ToGroups, ToLong
from core.messages import FitlineError
from core.work.document import unused_name
from core.work.preparing import reshape, undo_reshaping

from ...render import show
from ...render.grid import grid
from ...state.cache import cached
from ...state.data import roles
from ...state.session import document, session
from ...state.simulation import preset
from ...state.slots import view
from ...state.steps import take_step
from ...widgets.controls import segments, widget_key

_PLACE = "reshape"
_SUMMARIES: dict[Summary, str] = {"mean": "Mean", "sum": "Sum", "count": "Count"}
_PREVIEW_ROWS = 200


def reshaping(data: Dataset) -> None:
    if preset():
        raise FitlineError("A simulation cannot be reshaped. Choose a sample, or upload a file of your own.")
    if step := document().selection.preparation.reshaping:
        with st.container(horizontal=True, vertical_alignment="center"):
            show.note(told(step.shape))
            label = "Go back to the earlier shape"
            st.button(
                label,
                on_click=take_step,
                args=[label, undo_reshaping],
                kwargs={"place": _PLACE, "goes_back": True},
            )
    ways = {"long": "Stack columns (wide to long)", "groups": "One row for each group"}
    way = segments(view("reshape"), "Reshape", ways)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shape = _long(data) if way == "long" else _groups(data)
        wanted = st.button("Reshape the table", type="primary")
    show.refusal(_PLACE)
    try:
        preview = cached(reshaped, data, shape).frame
    except FitlineError as error:
        show.note(error, "caution" if wanted else "info")
        return
    if wanted:
        take_step("Reshape the table", lambda old: reshape(old, shape), place=_PLACE)
        if session().refusal is None:
            session().toast = told(shape)
        st.rerun()
    show.caption(
        f"The new table will have {len(preview):,} rows and {preview.shape[1]:,} columns. It starts:"
    )
    grid(preview[:_PREVIEW_ROWS], 282)


def _field(name: str) -> dict[str, Any]:
    """Each shape of the table has controls of its own."""
    return {"key": widget_key(f"reshape/{hash(document().selection.preparation.reshaping)}/{name}")}


def _long(data: Dataset) -> ToLong:
    names = list(data.frame.columns)
    columns = st.multiselect("Columns to stack", names, numbered_run(names), wrap=False, **_field("stacked"))
    rest = set(names) - set(columns)
    are_years = bool(columns) and all(
        isinstance(each, float) and 1000 <= each < 2200 for each in stacked_names(columns)
    )
    first, second = unused_name("year" if are_years else "name", rest), unused_name("value", rest)
    names_to = st.text_input("Their names go in", placeholder=first, width=150, **_field("names"))
    values_to = st.text_input("Their values go in", placeholder=second, width=150, **_field("values"))
    return ToLong(tuple(columns), names_to.strip() or first, values_to.strip() or second)


def _groups(data: Dataset) -> ToGroups:
    kinds = roles().kinds
    groups = [name for name, kind in kinds.items() if kind == "category"][:1]
    by = st.multiselect("One row for each", list(kinds), groups, width=230, wrap=False, **_field("by"))
    summary = st.selectbox(
        "With the", _SUMMARIES, format_func=_SUMMARIES.__getitem__, width=110, **_field("summary")
    )
    options = [name for name in kinds if summary == "count" or kind_of(data.frame[name]) == "number"]
    first = [name for name in options if kinds[name] == "number"]
    chosen = st.multiselect("Of", options, first, wrap=False, **_field("columns"))
    columns = tuple(name for name in chosen if name not in by)
    return ToGroups(tuple(by), summary, columns, unused_name("rows", {*by, *columns}))
