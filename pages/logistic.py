"""The probability of a yes."""

from dataclasses import replace

import numpy as np
import streamlit as st

from core.data.dataset import Dataset
from core.data.responses import MOST_CLASSES
from core.design.rows import usable_rows
from core.formatting import number, percent
from core.lessons.boundary import Sigmoid, sigmoid_of
from core.lessons.line import Line
from core.messages import FitlineError
from core.model.classification import Ranking
from core.model.model import Model
from core.specs.spec import Spec
from core.specs.terms import Interaction, Poly
from ui.charts import classes, palette
from ui.charts.plot import Chart, Layer
from ui.panels.lessons import guess
from ui.panels.model import classification, effects, ratios, stage
from ui.panels.model.tabs import model_tabs
from ui.render import show, tables
from ui.render.markup import Figure, defined
from ui.render.show import Tab
from ui.state import defaults
from ui.state.cache import cached
from ui.state.data import current_data, roles
from ui.state.models import drawn_rows, fitted
from ui.state.page import Page, Prompt
from ui.state.slots import Draft, reset_on_change, view
from ui.widgets import builder, pickers
from ui.widgets.controls import ALL, hidden, segments, switch
from ui.widgets.slider import slider


def render() -> None:
    data = current_data()
    responses = roles().with_levels(MOST_CLASSES)
    if not responses:
        raise FitlineError("This page needs a column with two values, or a few, and the data has none.")
    with pickers.row():
        draft = Draft(lambda: _first_model(defaults.yes_or_no_response(responses)))
        builder.response(draft, responses, _first_model, width=150)
        builder.predictors(draft, roles().predictors)
        builder.terms_menu(draft)
        level = pickers.inference_menu(draft, method="firth")
    if not draft.spec.terms:
        raise FitlineError("Choose one or more predictors.")
    ridge = builder.ridge_part(
        draft, lambda spec: 1 / cached(_total_weight, data, replace(spec, penalty=None))
    )
    warning = st.container(key="warning")
    top, controls, main, side = stage.stage((2.6, 4.4, 3))
    with controls:
        threshold = slider(
            "threshold",
            "Threshold",
            0.01,
            0.99,
            0.5,
            step=0.01,
            help="From this probability up, a row is called an event.",
        )
        _bend_switch(draft)
        if switch(ridge, "Ridge penalty", help="There is no penalty unless you ask for one."):
            _strength(data, draft)
    spec = draft.spec
    plain = spec.intercept and all(term in roles().numbers for term in spec.terms)
    model = fitted(data, spec)
    if model.is_separated:
        with warning, st.container(horizontal=True, vertical_alignment="center"):
            show.note(next(note for note in model.notes if note.kind == "separation"), "problem")
            firth = pickers.method_part(draft, "firth")
            st.button(
                "Use Firth's method", type="primary", on_click=firth.change, args=[True, "Firth's method"]
            )
            st.button("Use ridge", on_click=ridge.change, args=[True, "Ridge penalty"])

    sample, ranking = drawn_rows(model), cached(classification.training_ranking, model)
    confusion = ranking.confusion(threshold)
    with controls:
        classification.confusion_matrix(model, confusion)
        if len(spec.predictors) == 1 and spec.predictors[0] in model.inputs.yes_or_no:
            chart = classes.two_groups(sample, level, threshold)
        elif (
            plain
            and len(spec.terms) == 1
            and np.isfinite(model.estimates).all()
            and len(set(model.ranges[spec.predictors[0]])) > 1
        ):
            chart = _one_predictor(model, threshold)
        elif len(spec.predictors) == len(model.ranges) == 2 and not (
            model.inputs.tied or model.inputs.yes_or_no
        ):
            chart = classes.with_boundary(*cached(classes.field_of, sample), threshold)
        else:
            chart = classes.along_the_score(sample, threshold)
    shares = {"accuracy": confusion.accuracy, "precision": confusion.precision}
    shares |= {"recall": confusion.recall, "specificity": confusion.specificity}
    stage.headline(
        top,
        model,
        defined("auc", f"{ranking.auc:.3f}"),
        *(defined(name, percent(share)) for name, share in shares.items()),
    )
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


def _strength(data: Dataset, draft: Draft) -> None:
    """The model holds alpha. C is another way to say it, for these rows."""
    total = cached(_total_weight, data, replace(draft.spec, penalty=None))
    alpha = builder.penalty_part(draft, "alpha", "alpha")
    with hidden():
        slider(alpha, "Alpha", 1e-4 / total, 1e5 / total, 1 / total, log=True)
    c = draft.part(
        "c",
        lambda spec: 1 / (total * strength) if (strength := alpha.read(spec)) else None,
        lambda spec, value: alpha.edit(spec, 1 / (total * value)),
    )
    slider(
        c, "C", 1e-5, 1e4, 1, log=True, help="As in scikit-learn: the smaller C, the stronger the penalty."
    )
    switch(builder.penalty_part(draft, "standardise", "standardize"), "Standardise")


def _total_weight(data: Dataset, spec: Spec) -> float:
    rows, _ = usable_rows(data.frame, spec)
    return rows.n if spec.weights is None else float(rows.numbers(spec.weights).sum())


def _one_predictor(model: Model, threshold: float) -> Chart:
    """Draws the user's own sliders, and returns the chart that they move."""
    sample, sigmoid, (name,) = drawn_rows(model), cached(sigmoid_of, model), model.spec.predictors
    reset_on_change((model.spec.columns, model.event), "slope", "height")
    best = sigmoid.best
    line = guess.guess_line(sigmoid, Line(best.slope / 3, best.height / 3, best.anchor))
    guess.snap_button(best)
    show.figures(Figure("Your log loss", number(cached(Sigmoid.log_loss, sigmoid, line), 3), palette.GUESS))
    x = sample.axis(name)
    if segments("view", "Scale", {"probability": "Probability", "log_odds": "Log-odds"}) == "log_odds":
        return classes.straightened(sigmoid, cached(Sigmoid.binned, sigmoid), x, line, threshold)
    xs = np.linspace(x.low, x.high, 120)
    yours = Layer("line", {"x": xs, "y": model.in_own_units(line.at(xs))}, palette.GUESS, "Your curve")
    return classes.probability_curve(
        sample, x, sample.numbers(name), xs, model.in_own_units(best.at(xs)), threshold, yours
    )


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
