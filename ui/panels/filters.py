"""Keeping only some rows."""

import streamlit as st

from core.data.dataset import Dataset
from core.data.selection import Between, Contains, DropLevels, Filter, KeepLevels, NotMissing, select
from core.messages import FitlineError

from .. import builder, show
from ..controls import choose
from ..session import cached, session

_MOST_LEVELS = 5000


def filters(table: Dataset) -> None:
    state = session()
    steps = state.workspace.steps
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = choose("filter_column", "Keep the rows where", list(table.frame.columns), width=230)
        condition = _condition(table, name)
        add = st.button("Add the filter", type="primary")
    if add:
        with show.explained():
            if condition is None:
                raise FitlineError("Give the filter a value first.")
            wanted = tuple(dict.fromkeys([*steps.filters, condition]))
            select(table, wanted, steps.excluded)  # refuses a filter that would leave nothing
            state.change_steps(filters=wanted)
            st.rerun()
    for at, active in enumerate(steps.filters):
        with st.container(horizontal=True, vertical_alignment="center", width=700):
            show.note(active)
            rest = tuple(other for other in steps.filters if other != active)
            st.button("Remove", key=f"unfilter {at}", on_click=state.change_steps, kwargs={"filters": rest})


def _condition(table: Dataset, name: str) -> Filter | None:
    kind, key = table.frame[name].dtype.kind, f"{session().source}/filter/{name}"
    tests = ["is one of", "is not one of", "contains", "does not contain"]
    if kind in "iufM":
        tests = ["is between"] if kind == "M" else ["is between", *tests[:2]]
    test = choose("filter_test", "Test", [*tests, "is not missing"], width=170)
    if test == "is not missing":
        return NotMissing(name)
    if test == "is between":
        low, high = (_bound(label, kind == "M", f"{key}/{label}") for label in ("From", "To"))
        return None if low is None and high is None else Between(name, low, high)
    if "contain" in test:
        text = st.text_input("Text", key=f"{key}/text", width=260)
        return Contains(name, text, test == "contains") if text else None
    options = cached(builder.levels_of, table, name)[:_MOST_LEVELS]
    levels = tuple(st.multiselect("Values", options, key=f"{key}/levels", width=320))
    return (KeepLevels if test == "is one of" else DropLevels)(name, levels) if levels else None


def _bound(label: str, is_date: bool, key: str) -> float | str | None:
    if is_date:
        return st.text_input(label, placeholder="2025-12-31", key=key, width=150).strip() or None
    return st.number_input(label, value=None, format="%g", placeholder="any", key=key, width=150)
