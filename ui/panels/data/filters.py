"""Keeping only some rows."""

import streamlit as st

from core.data.dataset import Dataset
from core.data.selection import Contains, DropLevels, Filter, KeepLevels, NotMissing, typed_between
from core.messages import FitlineError

from ...render import show
from ...state.cache import cached
from ...state.session import document
from ...state.slots import view
from ...state.steps import take_step
from ...widgets import builder, pickers
from ...widgets.controls import choose, widget_key
from ...widgets.slider import file_day_first

_PLACE = "filters"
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
    active = document().selection.filters
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = pickers.column(
            view("filter_column"), "Keep the rows where", list(table.frame.columns), width=230
        )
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
        elif add and condition is None:
            show.note("Give the filter a value first.", "caution")
        elif add and condition:
            _set_filters(f"Filter: {condition}", (*active, condition))
            st.rerun()
        show.refusal(_PLACE)
    for at, each in enumerate(active):
        with st.container(horizontal=True, vertical_alignment="center", width=700):
            show.note(each)
            rest = tuple(other for other in active if other != each)
            st.button(
                "Remove", f"unfilter {at}", on_click=_set_filters, args=[f"Remove the filter: {each}", rest]
            )


def _set_filters(label: str, wanted: tuple[Filter, ...]) -> None:
    take_step(label, lambda old: old.with_rows(filters=tuple(dict.fromkeys(wanted))), place=_PLACE)


def _condition(table: Dataset, name: str) -> tuple[Filter | None, list[str]]:
    """The filter that the controls describe, if they are filled in, and messages about them."""
    kind, key = table.frame[name].dtype.kind, widget_key(f"filter/{name}")
    tests = _DATE_TESTS if kind == "M" else _NUMBER_TESTS if kind in "iuf" else _TEXT_TESTS
    test = choose(view("filter_test"), "Test", tests, shown=_TESTS.__getitem__, width=170)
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
