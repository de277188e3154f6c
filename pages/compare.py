"""Kept models side by side."""

import math
from dataclasses import replace

import streamlit as st

from core.comparison import Comparison
from core.data.dataset import Dataset
from core.folds import Folds
from core.forecast.terms import time_of
from core.formatting import number
from core.messages import FitlineError, listed, quoted
from core.reporting.frames import NOTES
from core.specs.spec import Spec
from core.suggestion import Suggestion, suggest
from core.wording.equation import equation
from core.work.document import Kept
from core.work.ranking import Ranking, rank_models
from ui.charts.fits import comparison_chart
from ui.panels import regression, same_rows
from ui.panels.model import stage
from ui.render import markup, show, tables
from ui.render.glossary import GLOSSARY
from ui.render.markup import Figure, defined
from ui.render.show import Tab
from ui.state import defaults, keeping, models
from ui.state.cache import cached
from ui.state.data import roles, rows_of
from ui.state.page import Page
from ui.state.session import document, session
from ui.widgets import pickers
from ui.widgets.controls import choose, choose_many, menu

_SCHEMES = {"random": "At random", "group": "By group", "time": "In time order"}
_MOST_SEARCHED = 30


def render() -> None:
    session().drawn.shows_kept_models = True
    offered, start = models.on_offer()
    usual = [model_id for model_id, model in offered.items() if model in document().kept or model_id == start]
    if not document().kept:
        rivals = models.rivals_of(offered[start])
        offered, usual = rivals | offered, [*rivals, *usual]
    with pickers.row():
        ids = choose_many("models", "Models", list(offered), usual, shown=lambda each: offered[each].name)
        folds = _folds([offered[model_id] for model_id in ids])
    with show.explained():
        chosen = [models.retuned(offered[model_id]) for model_id in ids]
        entries = tuple(map(models.entry_of, chosen))
        if not entries:
            raise FitlineError("There is no model to compare. Choose one or more.")
        found = None
        with st.container(), show.explained():
            found = _ranking(cached(rank_models, entries, folds), folds)
        show.tabs(
            Tab("coefficients", "Regression table", lambda: _table(dict(zip(ids, chosen, strict=True)))),
            Tab("nested_models", "Nested models", lambda: _nested(found)),
            Tab("suggest_a_model", "Suggest a model", lambda: _suggest(chosen[-1], folds)),
        )
    _kept()


def _folds(chosen: list[Kept]) -> Folds:
    usual, column = _usual_folds(chosen), None
    with menu("folds", "Folds", "view_week"):
        hint = "Keep related rows, such as one patient's, together. For forecasts, train only on the past."
        scheme = choose(
            "scheme", "Hold rows out", list(_SCHEMES), usual.scheme, shown=_SCHEMES.__getitem__, help=hint
        )
        own = usual.column if scheme == usual.scheme else None
        if scheme == "group":
            column = pickers.column(
                "group", "Group", roles().predictors, own or next(iter(roles().level_counts), None)
            )
        elif scheme == "time":
            dates = (name for name, kind in roles().kinds.items() if kind == "date")
            column = pickers.optional_column(
                "time", "Time", roles().numbers, own or next(dates, None), none="The rows' own order"
            )
        count, seed = choose("folds", "Folds", (2, 3, 5, 10, 20), 10), choose("seed", "Seed", range(10))
    return Folds(count, scheme, column, seed)


def _usual_folds(chosen: list[Kept]) -> Folds:
    """Random folds would flatter a forecast, or a model whose rows are known to come in clusters."""
    predictors = {name for model in chosen for name in model.spec.predictors}
    for model in chosen:
        if model.page == "forecast":
            return Folds(scheme="time", column=time_of(model.spec))
        group = model.spec.group or model.spec.cluster
        if group is not None and group not in predictors:  # or no fold would know its held-out levels
            return Folds(scheme="group", column=group)
    return Folds()


def _ranking(ranking: Ranking, folds: Folds) -> Comparison | None:
    if (found := ranking.comparison) is None:
        st.html("".join(map(markup.note, ranking.notes)))
        return None
    best = found.validations[found.best]
    figures = [
        defined(tables.held_out(found.loss), number(best.error)),
        Figure("Using the mean", number(best.baseline_error)),
        tables.rows_used(found.models[found.best]),
    ]
    if folds.column is not None:
        figures.append(Figure("Held out by", folds.column))
    tied = [quoted(name) for name, each in found.validations.items() if math.isclose(each.error, best.error)]
    if len(tied) > 1:
        stage.announce(st.container(), f"{listed(tied)} predict these rows equally well", figures)
    else:
        stage.announce(st.container(), f"{quoted(found.best)} predicts unseen rows best", figures)
    table = tables.comparison_table(found)
    # As its own notes, so that they are not taken to describe the regression table below.
    table.attrs[NOTES] = [str(note) for note in ranking.notes if note.kind != "unranked"]
    for note in (note for note in ranking.notes if note.kind == "unranked"):
        show.note(note)
    show.table("Comparison", table)
    show.chart(comparison_chart(found))
    return found


def _table(chosen: dict[str, Kept]) -> None:
    regression.panel(list(chosen.values()))
    same_rows.offer(chosen)


def _nested(found: Comparison | None) -> None:
    if found is None:
        raise FitlineError("A test needs models that can be ranked together.")
    if found.tests.empty:
        raise FitlineError(
            "No model here is another with terms added, so no test applies. Go by the held-out error."
        )
    show.text("Do the larger model's extra terms explain more than chance would?")
    headings = {"smaller": "Smaller", "larger": "Larger", "test": "Test", **tables.terms("df")}
    headings |= {"df_residual": "Residual df", "statistic": "Statistic", **tables.terms("p_value")}
    show.table("Tests of nested models", tables.headed(found.tests, headings))


def _suggest(like: Kept, folds: Folds) -> None:
    response = like.spec.response_column
    options = [name for name in roles().predictors if name != response]
    with pickers.row():
        names = pickers.columns(
            "searched", "Columns to consider", options, defaults.promising(response)[:_MOST_SEARCHED]
        )
    everything = replace(like.spec, terms=tuple(names), penalty=None, intercept=True)
    found = cached(_search, rows_of(like.selection), everything, folds)
    validation = found.validation
    error = f"{number(validation.error)} ± {number(validation.std_error, 2)}"
    figures = [
        defined(tables.held_out(validation.loss), error),
        Figure("Using the mean", number(validation.baseline_error)),
    ]
    stage.announce(st.container(), equation(found.model), figures)
    show.caption(
        "The whole search was repeated inside each fold, so this error comes from rows that it never saw."
    )
    for note in found.notes:
        show.note(note)
    headings = {"action": "Action", "terms": "Terms", **tables.terms("df"), "score": GLOSSARY["extended_bic"]}
    show.table("Steps of the search", tables.headed(found.steps, headings), 6)
    # It may have more rows than the search, which left out those with a gap in any column considered.
    suggested = replace(like, name="Suggested", spec=found.spec, page=None)
    with st.container(horizontal=True):
        st.button("Keep this model", type="primary", on_click=keeping.keep, args=[suggested])
        st.button("Open it on its page", on_click=keeping.reopen, args=[suggested])


def _search(data: Dataset, spec: Spec, folds: Folds) -> Suggestion:
    return suggest(data.frame, spec, folds)


def _kept() -> None:
    show.heading("Kept models")
    if not document().kept:
        show.text(
            "None yet, so the models above are only a start. On any model page, press Keep to add your own."
        )
    for model in document().kept:
        formula = f"{model.spec.response} on {', '.join(map(str, model.spec.terms)) or 'its mean'}."
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(markup.captioned(model.name, " ".join([formula, *model.selection.in_brief()])))
            hint = "Shows it on its page, with the filters and exclusions that it was kept with."
            st.button("Open", f"open {model.name}", hint, keeping.reopen, [model])
            st.button("Delete", f"delete {model.name}", on_click=keeping.delete, args=[model.name])


PAGE: Page = Page(
    "compare",
    "Compare",
    "Each model stays as it was kept. They are ranked on the rows that they share, by the same folds.",
    render,
    example="carseats",
    known_as="regression table",
)

if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
