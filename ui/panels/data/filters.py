"""Keeping only some rows."""

import streamlit as st

from core.data.dataset import Dataset
from core.data.selection import Contains, DropLevels, Filter, KeepLevels, NotMissing, select, typed_between
from core.messages import FitlineError

from ...render import show
from ...state.session import cached, session
from ...widgets import builder
from ...widgets.controls import choose
from ...widgets.slider import file_day_first

_MOST_LEVELS = 5000
_TESTS = {
    "between": "is between",
    "keep": "is one of",
    "drop": "is not one of",
    "contains": "contains",
    "lacks": "does not contain",
    "present": "is not missing",
}
_DATE_TESTS = ("between", "present")
_NUMBER_TESTS = ("between", "keep", "drop", "present")
_TEXT_TESTS = ("keep", "drop", "contains", "lacks", "present")


def filters(table: Dataset) -> None:
    state = session()
    steps = state.workspace.steps
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = choose("filter_column", "Keep the rows where", list(table.frame.columns), width=230)
        refusal = None
        try:
            condition, messages = _condition(table, name)
        except FitlineError as error:
            condition, messages, refusal = None, [], error
        add = st.button("Add the filter", type="primary")
    with st.container():
        for message in messages:
            show.caption(message)
        if refusal:
            show.note(refusal, "caution")
    if add and not refusal:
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


def _condition(table: Dataset, name: str) -> tuple[Filter | None, list[str]]:
    """The filter that the controls describe, if they are filled in, and messages about them."""
    kind, key = table.frame[name].dtype.kind, f"{session().source}/filter/{name}"
    tests = _DATE_TESTS if kind == "M" else _NUMBER_TESTS if kind in "iuf" else _TEXT_TESTS
    test = choose("filter_test", "Test", tests, shown=_TESTS.__getitem__, width=170)
    if test == "present":
        return NotMissing(name), []
    if test == "between":
        hint = "2025-12-31" if kind == "M" else "any"
        low = st.text_input("From", placeholder=hint, key=f"{key}/low", width=150)
        high = st.text_input("To", placeholder=hint, key=f"{key}/high", width=150)
        return typed_between(name, low, high, dates=kind == "M", day_first=file_day_first())
    if test in ("contains", "lacks"):
        text = st.text_input("Text", key=f"{key}/text", width=260)
        return Contains(name, text, test == "contains") if text else None, []
    options, messages = cached(builder.levels_of, table, name), []
    if len(options) > _MOST_LEVELS:
        messages.append(f"The list has the first {_MOST_LEVELS:,} of {len(options):,} values.")
    levels = tuple(st.multiselect("Values", options[:_MOST_LEVELS], key=f"{key}/levels", width=320))
    return (KeepLevels if test == "keep" else DropLevels)(name, levels) if levels else None, messages
