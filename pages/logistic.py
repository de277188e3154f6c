"""The probability of a yes."""

from dataclasses import replace

import streamlit as st

from core.data.responses import MOST_CLASSES
from core.formatting import percent
from core.messages import FitlineError
from core.model.classification import Ranking
from core.model.model import Model
from core.specs.spec import Spec
from core.specs.terms import Interaction, Poly
from ui.charts import classes
from ui.charts.plot import Chart
from ui.panels.lessons import s_curve
from ui.panels.model import classification, effects, ratios, stage
from ui.panels.model.tabs import model_tabs
from ui.render import show, tables
from ui.render.markup import defined
from ui.render.show import Tab
from ui.state import defaults
from ui.state.cache import cached
from ui.state.data import current_data, roles
from ui.state.models import drawn_rows, fitted
from ui.state.page import Page, Prompt
from ui.state.slots import Draft, view
from ui.widgets import builder, penalty_controls, pickers
from ui.widgets.controls import ALL, segments, switch
from ui.widgets.slider import slider


def render() -> None:
    if not (responses := roles().with_levels(MOST_CLASSES)):
        raise FitlineError("This page needs a column with two values, or a few, and the data has none.")
    with pickers.row():
        draft = Draft(lambda: _first_model(defaults.yes_or_no_response(responses)))
        builder.response(draft, responses, _first_model, width=150)
        builder.predictors(draft, roles().predictors)
        builder.terms_menu(draft)
        level = pickers.inference_menu(draft, method="firth")
    if not draft.spec.terms:
        raise FitlineError("Choose one or more predictors.")
    warning = st.container(key="warning")
    top, controls, main, side = stage.stage((2.6, 4.4, 3))
    with controls:
        hint = "From this probability up, a row is called an event."
        threshold = slider("threshold", "Threshold", 0.01, 0.99, 0.5, step=0.01, help=hint)
        _bend_switch(draft)
        hint = "There is no penalty unless you ask for one."
        if switch(penalty_controls.logistic_ridge(draft), "Ridge penalty", help=hint):
            penalty_controls.c_slider(draft)
            penalty_controls.standardise_switch(draft)
    model = fitted(current_data(), draft.spec)
    if model.is_separated:
        with warning:
            _separation(draft, model)

    ranking = cached(classification.training_ranking, model)
    confusion = ranking.confusion(threshold)
    with controls:
        classification.confusion_matrix(model, confusion)
        chart = _main_chart(model, level, threshold)
    shares = (defined(name, percent(share)) for name, share in classification.shares(confusion).items())
    stage.headline(top, model, defined("auc", f"{ranking.auc:.3f}"), *shares)
    with main:
        show.chart(chart, selectable=True)
    with side:
        if segments(view("beside"), "Show", {"odds_ratios": "Odds ratios", "roc": "ROC curve"}) == "roc":
            show.chart(replace(classes.roc_curve(cached(Ranking.roc, ranking, 1000), confusion), height=275))
        else:
            ratios.forest(model, level, 275)
        if model.is_shrunk:
            show.caption(tables.in_scikit_learn(model))
    stage.notes(model, "separation")
    model_tabs(
        model,
        level,
        lambda: classification.maths(model, threshold),
        Tab("performance", "Performance", lambda: classification.performance(model, threshold)),
        Tab("probabilities", "Probabilities", lambda: classification.probabilities(model)),
        Tab("effects", "Effects", lambda: effects.effects(model, level)),
    )


def _separation(draft: Draft, model: Model) -> None:
    firth, ridge = pickers.method_part(draft, "firth"), penalty_controls.logistic_ridge(draft)
    with st.container(horizontal=True, vertical_alignment="center"):
        show.note(next(note for note in model.notes if note.kind == "separation"), "problem")
        st.button("Use Firth's method", type="primary", on_click=firth.change, args=[True, "Firth's method"])
        st.button("Use ridge", on_click=ridge.change, args=[True, "Ridge penalty"])


def _main_chart(model: Model, level: float, threshold: float) -> Chart:
    """For one plain number, it also draws the sliders of the user's own curve."""
    sample, names, inputs = drawn_rows(model), model.spec.predictors, model.inputs
    if len(names) == 1 and names[0] in inputs.yes_or_no:
        return classes.two_groups(sample, level, threshold)
    if s_curve.applies_to(model):
        return s_curve.by_hand(model, threshold)
    if len(names) == len(model.ranges) == 2 and not (inputs.tied or inputs.yes_or_no):
        return classes.with_boundary(*cached(classes.field_of, sample), threshold)
    return classes.along_the_score(sample, threshold)


def _first_model(response: str) -> Spec:
    return builder.yes_or_no(response, defaults.usual_predictors(response))


def _bend_switch(draft: Draft) -> None:
    """For two plain numbers, a short way to what the Terms menu can also do."""

    def with_bend(spec: Spec, bent: bool) -> Spec:
        names = spec.predictors
        return replace(
            spec, terms=(*(Poly(name, 2) for name in names), Interaction(*names)) if bent else names
        )

    spec = draft.spec
    are_two_numbers = len(spec.predictors) == 2 and set(spec.predictors) <= set(roles().numbers)
    if are_two_numbers and spec.intercept and spec in (with_bend(spec, False), with_bend(spec, True)):
        part = draft.part("bend", lambda spec: len(spec.terms) > 2, with_bend)
        switch(part, "Squares and product", help="Lets the boundary bend.")


PAGE: Page = Page(
    "logistic",
    "Logistic regression",
    "A straight line in the log-odds, bent into a probability. A threshold turns that into a yes or a no.",
    render,
    example="breast_cancer",
    known_as="yes or no",
    short_title="Logistic",
    prompts=(
        Prompt(
            "Move the threshold",
            "Lower the threshold until almost no malignant tumour is missed. "
            "What does that cost in precision?",
            "breast_cancer",
            {"event": "malignant", "beside": "roc"},
        ),
        Prompt(
            "Fit the S-curve by hand",
            "Get your log loss down to the fit's. Then switch the scale to log-odds, "
            "where the curve is straight.",
            "breast_cancer",
            {"event": "malignant", "xs": ["mean radius"]},
        ),
        Prompt(
            "Too good to estimate",
            "On all 30 columns a plane parts the classes perfectly, "
            "and the coefficients run off to infinity.",
            "breast_cancer",
            {"xs": ALL},
        ),
    ),
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
