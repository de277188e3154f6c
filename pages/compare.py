"""Kept models side by side."""

from dataclasses import replace

import streamlit as st

from core.comparison import Comparison, compare
from core.data.dataset import Dataset
from core.folds import Folds
from core.formatting import number
from core.messages import FitlineError, quoted
from core.specs.spec import Spec
from core.suggestion import Suggestion, suggest
from core.wording.equation import equation
from ui.charts.fits import comparison_chart
from ui.panels.model import stage
from ui.render import markup, show, tables
from ui.render.markup import Figure
from ui.shell import toolbar
from ui.shell.page import Page
from ui.state import models, scene
from ui.state.session import cached, session
from ui.state.sources import current_data, roles
from ui.widgets import builder, pickers
from ui.widgets.controls import choose, choose_many, menu

_SCHEMES = {"random": "At random", "group": "By group", "time": "In time order"}
_FILE_ORDER = "(the rows' own order)"
_MOST_SEARCHED = 30


def render() -> None:
    data, specs = current_data(), models.with_rivals()
    with pickers.row():
        names = choose_many("models", "Models", list(specs), list(models.comparable(specs)))
        folds = _folds()
    chosen = tuple((name, specs[name]) for name in names)
    with show.explained():
        found = cached(_compare, data, chosen, folds)
        best = found.validations[found.best]
        figures = [
            Figure(f"Held-out {found.measure}", number(best.error)),
            Figure("Using the mean", number(best.baseline_error)),
        ]
        stage.announce(
            st.container(),
            f"{quoted(found.best)} predicts unseen rows best",
            [*figures, tables.rows_used(found.models[found.best])],
        )
        show.table("Comparison", tables.comparison_table(found))
        show.chart(comparison_chart(found))
        if found.notes:
            st.html("".join(map(markup.note, found.notes)))
        panels = {"Coefficients": lambda: _coefficients(found), "Nested models": lambda: _nested(found)}
        show.tabs(panels | {"Suggest a model": lambda: _suggest(data, chosen[-1][1], folds)})
    _kept()


def _folds() -> Folds:
    with menu("Folds", "view_week"):
        hint = "Keep related rows, such as one patient's, together. For forecasts, train only on the past."
        scheme = choose("scheme", "Hold rows out", list(_SCHEMES), shown=_SCHEMES.__getitem__, help=hint)
        column = None
        if scheme == "group":
            column = choose("group", "Group", roles().predictors, next(iter(roles().level_counts), None))
        elif scheme == "time":
            dates = [name for name, kind in roles().kinds.items() if kind == "date"]
            column = choose("time", "Time", [_FILE_ORDER, *roles().numbers], next(iter(dates), None))
        count, seed = choose("folds", "Folds", (2, 3, 5, 10, 20), 10), choose("seed", "Seed", range(10))
    return Folds(count, scheme, None if column == _FILE_ORDER else column, seed)


def _compare(data: Dataset, specs: tuple[tuple[str, Spec], ...], folds: Folds) -> Comparison:
    return compare(data.frame, dict(specs), folds, show.progress("Cross-validating each model"))


def _coefficients(found: Comparison) -> None:
    show.table(
        "Coefficients side by side", found.coefficients.rename_axis("Term").reset_index(allow_duplicates=True)
    )


def _nested(found: Comparison) -> None:
    if found.tests.empty:
        raise FitlineError(
            "No model here is another with terms added, so no test applies. Go by the held-out error."
        )
    show.text("Do the larger model's extra terms explain more than chance would?")
    headings = {
        name: "p" if name == "p_value" else name.replace("_", " ").capitalize()
        for name in found.tests.columns
    }
    show.table("Tests of nested models", tables.headed(found.tests, headings | {"df": "df"}))


def _suggest(data: Dataset, like: Spec, folds: Folds) -> None:
    response = like.columns[0]
    options = [name for name in roles().predictors if name != response]
    with pickers.row():
        names = choose_many(
            "searched", "Columns to consider", options, models.promising(response)[:_MOST_SEARCHED]
        )
    found = cached(_search, data, replace(like, terms=tuple(names), penalty=None, intercept=True), folds)
    validation = found.validation
    figures = [
        Figure(
            f"Held-out {validation.measure}",
            f"{number(validation.error)} ± {number(validation.std_error, 2)}",
        )
    ]
    stage.announce(
        st.container(),
        equation(found.model),
        [*figures, Figure("Using the mean", number(validation.baseline_error))],
    )
    show.caption(
        "The whole search was repeated inside each fold, so this error comes from rows that it never saw."
    )
    for note in found.notes:
        show.note(note)
    show.table(
        "Steps of the search",
        found.steps.rename(columns=str.capitalize).rename(columns={"Df": "df", "Score": "Extended BIC"}),
        6,
    )
    st.button("Keep this model", type="primary", on_click=toolbar.keep, args=["Suggested", found.spec])


def _search(data: Dataset, spec: Spec, folds: Folds) -> Suggestion:
    return suggest(data.frame, spec, folds, show.progress("Searching"))


def _kept() -> None:
    state = session()
    kept = state.workspace.steps.models
    show.heading("Kept models")
    if not kept:
        show.text(
            "None yet, so the models above are only a start. On any model page, press Keep to add your own."
        )
    for name, spec in kept:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show.text(f"{name}: {spec.response} on {', '.join(map(str, spec.terms)) or 'its mean'}")
            if st.button("Open", key=f"open {name}"):
                scene.go_to(builder.page_for(spec), **builder.choices_for(spec))
            rest = tuple(pair for pair in kept if pair[0] != name)
            st.button("Remove", key=f"remove {name}", on_click=state.change_steps, kwargs={"models": rest})


PAGE: Page = Page(
    "compare",
    "Compare",
    "Every model is refitted on the same rows and judged on the same held-out folds.",
    render,
    example="carseats",
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
