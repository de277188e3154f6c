"""The probability of a yes."""

from dataclasses import replace

import numpy as np
import streamlit as st

from core.data.dataset import Dataset
from core.design.rows import usable_rows
from core.formatting import number, percent
from core.lessons.boundary import Sigmoid, sigmoid_of
from core.lessons.line import Line
from core.messages import FitlineError
from core.model.classification import Ranking
from core.model.model import Model
from core.specs.spec import Penalty, Spec
from core.specs.terms import Interaction, Poly
from ui.charts import classes, palette
from ui.charts.plot import Chart, Layer
from ui.panels.lessons import guess
from ui.panels.model import classification, effects, stage
from ui.panels.model.tabs import model_tabs
from ui.render import show, tables
from ui.render.markup import Figure
from ui.shell.page import Page, Prompt
from ui.state.models import drawn_rows, fitted
from ui.state.session import cached
from ui.state.sources import current_data, roles
from ui.widgets import builder, pickers
from ui.widgets.controls import ALL, segments, store, stored, switch, tie
from ui.widgets.slider import slider


def render() -> None:
    data = current_data()
    with pickers.row():
        spec, level = builder.build(data, builder.outcome(data))
    if not spec.terms:
        raise FitlineError("Choose one or more predictors.")
    plain = spec.intercept and all(term in roles().numbers for term in spec.terms)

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
        if (
            plain
            and len(spec.terms) == 2
            and switch("bend", "Squares and product", help="Lets the boundary bend.")
        ):
            spec = replace(
                spec, terms=(*(Poly(name, 2) for name in spec.predictors), Interaction(*spec.terms))
            )
        if switch("ridge", "Ridge penalty", help="There is no penalty unless you ask for one."):
            spec = replace(spec, penalty=_ridge(data, spec), errors="classical", cluster=None)
    model = fitted(data, spec)
    if model.solution.separated:
        with warning, st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show.note(next(note for note in model.notes if note.kind == "separation"), "problem")
            st.button("Use ridge", type="primary", on_click=lambda: store(ridge=True))

    sample, ranking = drawn_rows(model), cached(classification.training_ranking, model)
    confusion = ranking.confusion(threshold)
    with controls:
        classification.confusion_matrix(model, confusion)
        if (
            plain
            and len(spec.terms) == 1
            and np.isfinite(model.estimates).all()
            and len(set(model.ranges[spec.predictors[0]])) > 1
        ):
            chart = _one_predictor(model, threshold)
        elif len(spec.predictors) == len(model.ranges) == 2:
            chart = classes.with_boundary(*cached(classes.field_of, sample), threshold)
        else:
            chart = classes.along_the_score(sample, threshold)
    shares = {"Accuracy": confusion.accuracy, "Precision": confusion.precision, "Recall": confusion.recall}
    stage.headline(
        top,
        model,
        Figure("AUC", f"{ranking.auc:.3f}"),
        *(Figure(name, percent(share)) for name, share in shares.items()),
    )
    with main:
        show.chart(chart, selectable=True)
    with side:
        show.chart(classes.roc_curve(cached(Ranking.roc, ranking, 1000), confusion))
        if not model.has_inference:
            show.caption(tables.in_scikit_learn(model))
    stage.notes(model, "separation")
    own = {
        "Performance": lambda: classification.performance(model, threshold),
        "Probabilities": lambda: classification.probabilities(model),
        "Effects": lambda: effects.effects(model, level),
    }
    model_tabs(model, level, lambda: classification.maths(model, threshold), own)


def _ridge(data: Dataset, spec: Spec) -> Penalty:
    total = cached(_total_weight, data, spec)
    try:  # a remedy or a kept model arrives with its alpha
        start = 1 / (total * float(stored("alpha") or ""))
    except (ValueError, ZeroDivisionError):
        start = 1.0
    c = slider(
        "c",
        "C",
        1e-5,
        1e4,
        start,
        log=True,
        help="As in scikit-learn: the smaller C, the stronger the penalty.",
    )
    return Penalty(1 / (total * c), 0, switch("standardise", "Standardise", True))


def _total_weight(data: Dataset, spec: Spec) -> float:
    rows, _ = usable_rows(data.frame, spec)
    return rows.n if spec.weights is None else float(rows.numbers(spec.weights).sum())


def _one_predictor(model: Model, threshold: float) -> Chart:
    """Draws the user's own sliders, and returns the chart that they move."""
    sample, sigmoid, (name,) = drawn_rows(model), cached(sigmoid_of, model), model.spec.predictors
    tie((model.spec.columns, model.design.event), "slope", "height")
    best = sigmoid.best
    line = guess.guess_line(best, sigmoid.reach, Line(best.slope / 3, best.height / 3, best.anchor))
    guess.snap_button(best)
    show.figures(Figure("Your log loss", number(cached(Sigmoid.log_loss, sigmoid, line), 3), palette.GUESS))
    x = sample.axis(name)
    if segments("view", "Scale", ("Probability", "Log-odds")) == "Log-odds":
        return classes.straightened(sigmoid, cached(Sigmoid.binned, sigmoid), x, line, threshold)
    xs = np.linspace(x.low, x.high, 120)
    yours = Layer("line", {"x": xs, "y": model.family.mean(line.at(xs))}, palette.GUESS, "Your curve")
    return classes.probability_curve(
        sample, x, sample.numbers(name), xs, model.family.mean(best.at(xs)), threshold, yours
    )


PAGE: Page = Page(
    "logistic",
    "Logistic regression",
    "A straight line in the log-odds, bent into a probability. A threshold turns that into a yes or a no.",
    render,
    example="breast_cancer",
    short_title="Logistic",
    prompts=(
        Prompt(
            "Move the threshold",
            "Lower the threshold until almost no malignant tumour is missed. "
            "What does that cost in precision?",
            "breast_cancer",
            {"event": "malignant"},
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
