"""Kept models side by side."""

import streamlit as st

from core.messages import FitlineError
from core.wording.method import describe_spec
from core.work.document import Kept
from core.work.ranking import rank_models
from ui.panels import ranking, regression, same_rows, suggesting
from ui.render import markup, show
from ui.render.show import Tab
from ui.state import keeping, models
from ui.state.cache import cached
from ui.state.page import Page
from ui.state.session import document, session
from ui.widgets import pickers
from ui.widgets.controls import choose_many


def render() -> None:
    session().drawn.shows_kept_models = True
    offered, usual = regression.offered_on_compare()
    with pickers.row():
        ids = choose_many("models", "Models", list(offered), usual, shown=lambda each: offered[each].name)
        folds = ranking.folds_menu([offered[model_id] for model_id in ids])
    with show.explained():
        chosen = [models.retuned(offered[model_id]) for model_id in ids]
        entries = tuple(map(models.entry_of, chosen))
        if not entries:
            raise FitlineError("There is no model to compare. Choose one or more.")
        found = None
        with st.container(), show.explained():
            found = ranking.ranked(cached(rank_models, entries, folds), folds)
        show.tabs(
            Tab("coefficients", "Regression table", lambda: _table(dict(zip(ids, chosen, strict=True)))),
            Tab("nested_models", "Nested models", lambda: ranking.nested(found)),
            Tab("suggest_a_model", "Suggest a model", lambda: suggesting.suggestion(chosen[-1], folds)),
        )
    _kept()


def _table(chosen: dict[str, Kept]) -> None:
    regression.panel(list(chosen.values()))
    same_rows.offer(chosen)


def _kept() -> None:
    show.heading("Kept models")
    if not document().kept:
        show.text(
            "None yet, so the models above are only a start. On any model page, press Keep to add your own."
        )
    for model in document().kept:
        said = " ".join([describe_spec(model.spec), *model.selection.in_brief()])
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(markup.captioned(model.name, said))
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
