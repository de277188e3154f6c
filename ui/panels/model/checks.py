"""The checks, their one-click remedies, and what a remedy changed."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from core.checks import Check, Remedy, run_checks
from core.data.selection import select
from core.formatting import number
from core.messages import counted
from core.model.model import Model
from core.specs.terms import column_of

from ...charts.fits import check_chart
from ...render import markup, show, tables
from ...state import scene
from ...state.models import fitted
from ...state.session import Fix, cached, session
from ...state.sources import roles, whole_table
from ...widgets import builder
from ...widgets.controls import store

_ORDER = ("problem", "caution", "ok")
_WORDS = {"ok": "Fine", "caution": "Caution", "problem": "Problem"}


def checks(model: Model) -> None:
    fixes = session().workspace.fixes
    with st.container():
        if fixes and fixes[-1].page == session().page:
            with st.container(border=True), show.explained():
                _before_and_after(fixes[-1], model)
    found = sorted(cached(run_checks, model), key=lambda check: _ORDER.index(check.verdict))
    alarms = sum(check.verdict != "ok" for check in found)
    show.text(f"Asking for attention: {alarms or 'none'} of {counted(len(found), 'check')}.")
    label = roles().label
    labels = None if label is None else model.matrix.rows.columns.frame[label]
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
    with st.container(horizontal=True):
        for at, remedy in enumerate(check.remedies):
            if st.button(
                markup.inert(remedy.label), key=f"fix {check.key} {at}", type="secondary" if at else "primary"
            ):
                _apply(remedy, model)
        lesson = session().links[check.lesson].title
        if check.lesson != session().page and st.button(
            f"Learn why: {lesson}", key=f"learn {check.key}", type="tertiary", icon=":material/school:"
        ):
            numbers = [name for name in (*check.columns, *model.ranges) if name in model.ranges]
            columns = {"y": column_of(model.spec.response), "x": next(iter(numbers), None)}
            tab = {"mle": "Assumptions", "multiple": "Correlations"}.get(check.lesson)
            scene.go_to(check.lesson, **columns, xs=list(model.spec.predictors), tab=tab)


def _apply(remedy: Remedy, model: Model) -> None:
    state = session()
    workspace, spec = state.workspace, model.spec
    # Any page can change its errors or its rows. Other changes need the page that builds such models.
    in_place = (
        replace(remedy.spec, errors=spec.errors, cluster=spec.cluster) == spec
        and state.page != "gradient_descent"
    )
    page = state.page if in_place else builder.page_for(remedy.spec)
    workspace.fixes.append(
        Fix(remedy.label, state.page, page, spec, workspace.steps.excluded, dict(workspace.choices))
    )
    state.scrolls += 1  # to the before and after
    if remedy.exclude:
        rows = {*workspace.steps.excluded, *(int(str(row)) for row in remedy.exclude)}
        state.change_steps(excluded=tuple(sorted(rows)))
    if not in_place:
        scene.go_to(page, **builder.choices_for(remedy.spec), tab="Checks")
    store(**builder.error_choices(remedy.spec))
    st.rerun()


def _before_and_after(fix: Fix, after: Model) -> None:
    state = session()
    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(f"Applied: {fix.label}")
        if st.button("Undo", icon=":material/undo:"):
            _undo(fix)
    before = fitted(cached(select, whole_table(), state.workspace.steps.filters, fix.excluded), fix.spec)
    figures, estimates = st.columns(2)
    models = {"Before": before, "After": after}
    with figures:
        table = _side_by_side({name: _state(model) for name, model in models.items()}, "")
        show.table("Before and after", table[(table.Before != "Fine") | (table.After != "Fine")])
    with estimates:
        columns = {name: _estimates(model) for name, model in models.items()}
        show.table("Estimates before and after", _side_by_side(columns, "Estimate ± SE"))
    if before.spec.response != after.spec.response:
        show.caption(
            "R² and RMSE are on different scales here. The Compare page ranks both in the same units."
        )


def _side_by_side(columns: dict[str, dict[str, str]], corner: str) -> pd.DataFrame:
    return pd.DataFrame(columns).fillna("–").rename_axis(corner).reset_index()


def _state(model: Model) -> dict[str, str]:
    figures = {figure.label: figure.value for figure in (*tables.key_figures(model), tables.rows_used(model))}
    return figures | {check.title: _WORDS[check.verdict] for check in cached(run_checks, model)}


def _estimates(model: Model) -> dict[str, str]:
    table = model.coefficients.head(12)
    return {
        term: number(estimate) + f" ± {number(error, 3)}" * model.has_inference
        for term, estimate, error in zip(table.term, table.estimate, table.std_error, strict=True)
    }


def _undo(fix: Fix) -> None:
    state = session()
    workspace = state.workspace
    workspace.fixes.pop()
    scope = f"{fix.page}."
    others = {key: value for key, value in workspace.choices.items() if not key.startswith(scope)}
    workspace.choices = others | {key: value for key, value in fix.choices.items() if key.startswith(scope)}
    if workspace.steps.excluded != fix.excluded:
        state.change_steps(excluded=fix.excluded)
    scene.go_to(fix.origin)
