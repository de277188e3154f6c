"""The checks, their one-click remedies, and what a remedy changed."""

from typing import Any

import pandas as pd
import streamlit as st

from core.checks import Check, run_checks
from core.formatting import digits_to_tell_apart, number
from core.messages import counted
from core.model.dates import in_periods
from core.model.model import Model
from core.reporting.diagnostics import named_statistic
from core.work.document import Document
from core.work.history import Step

from ...charts.fits import check_chart
from ...render import markup, show, tables
from ...state import keeping, models, steps
from ...state.cache import cached
from ...state.data import roles
from ...state.session import document, session
from ...state.slots import with_settings
from ...state.steps import amend, go_to

_ORDER = ("problem", "caution", "ok")
_LESSON_TABS = {"mle": "assumptions", "multiple": "correlations", "counts": "the_distribution"}
_WORDS = {"ok": "Fine", "caution": "Caution", "problem": "Problem"}


def checks(model: Model) -> None:
    past = session().work.history.past
    with st.container():
        # Only until the next step, whose effect is not the remedy's.
        if past and past[-1].is_remedy and document().latest == session().page:
            with st.container(border=True), show.explained():
                _before_and_after(past[-1], model)
    found = sorted(cached(run_checks, model), key=lambda check: _ORDER.index(check.verdict))
    alarms = sum(check.verdict != "ok" for check in found)
    show.text(f"Asking for attention: {alarms or 'none'} of {counted(len(found), 'check')}.")
    label = roles().label
    labels = None if label is None else model.table[label]
    for check in found:
        with st.container(border=True, key=f"check-{check.key}"):
            words, picture = st.columns([5, 4])
            with words:
                _verdict(check, model)
            with picture:
                show.chart(check_chart(check, labels), selectable=True)


def _verdict(check: Check, model: Model) -> None:
    st.html(markup.check_heading(check))
    show.text(check.finding)
    if check.verdict != "ok":
        show.caption(check.consequence)
    if statistic := cached(named_statistic, model, check.key):
        show.caption(statistic)
    with st.container(horizontal=True):
        for at, remedy in enumerate(check.remedies):
            kind: Any = "secondary" if at else "primary"
            label, key = markup.inert(remedy.label), f"fix {check.key} {at}"
            st.button(label, key, on_click=keeping.apply_remedy, args=[remedy, model.spec], type=kind)
        if check.lesson != session().page:
            st.button(
                f"Learn why: {session().links[check.lesson].title}",
                f"learn {check.key}",
                on_click=_learn,
                args=[check, model],
                type="tertiary",
                icon=":material/school:",
            )


def _learn(check: Check, model: Model) -> None:
    """The lesson opens on these columns, unless the user has built a model of their own there."""
    numbers = [name for name in (*check.columns, *model.ranges) if name in model.ranges]
    columns = {"data.y": model.spec.response_column, "data.x": next(iter(numbers), None)}

    def changed(old: Document) -> Document:
        new = with_settings(old, check.lesson, {**columns, "tab": _LESSON_TABS.get(check.lesson)})
        if old.page(check.lesson).built or old.latest == check.lesson:
            return new
        is_its_page = keeping.page_for(model.spec) == check.lesson
        return new.with_page(check.lesson, spec=model.spec if is_its_page else None)

    amend(changed)
    go_to(check.lesson)


def _before_and_after(remedy: Step, after: Model) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(f"Applied: {remedy.label}")
        st.button("Undo this", icon=":material/undo:", on_click=steps.undo)
    if (earlier := models.on_page(remedy.document, remedy.page)) is None:
        return
    _, _, before = models.entry_of(earlier)
    figures, estimates = st.columns(2)
    both = {"Before": before, "After": after}
    with figures:
        found = [check for model in both.values() for check in cached(run_checks, model)]
        alarms = {check.key for check in found if check.verdict != "ok"}
        keys = [check.key for check in found]
        changed = alarms | {key for key in keys if keys.count(key) < len(both)}
        states = {name: _state(model, changed) for name, model in both.items()}
        show.table("Before and after", _side_by_side(states, ""))
    with estimates:
        columns = {name: _estimates(model) for name, model in both.items()}
        show.table("Estimates before and after", _side_by_side(columns, "Estimate ± SE"))
    if before.spec.response != after.spec.response:
        show.caption(
            "R² and RMSE are on different scales here. The Compare page ranks both in the same units."
        )


def _side_by_side(columns: dict[str, dict[str, str]], corner: str) -> pd.DataFrame:
    return pd.DataFrame(columns).fillna("–").rename_axis(corner).reset_index()


def _state(model: Model, keys: set[str]) -> dict[str, str]:
    figures = {figure.label: figure.value for figure in (*tables.key_figures(model), tables.rows_used(model))}
    return figures | {
        check.title: _WORDS[check.verdict] for check in cached(run_checks, model) if check.key in keys
    }


def _estimates(model: Model) -> dict[str, str]:
    table = in_periods(model, model.coefficients).head(12)
    return {
        term: f"{number(estimate, digits_to_tell_apart([estimate, estimate + error]))} ± {number(error, 3)}"
        if model.has_tests
        else number(estimate)
        for term, estimate, error in zip(table.term, table.estimate, table.std_error, strict=True)
    }
