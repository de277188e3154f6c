"""How well a logistic model calls its rows."""

import numpy as np
import pandas as pd
import streamlit as st

from core.formatting import number
from core.model.classification import Confusion, Ranking, rank
from core.model.model import Model
from core.validation import cross_validate

from ...charts import classes
from ...render import show
from ...render.glossary import GLOSSARY
from ...state.cache import cached
from .maths import step, tex
from .method_maths import firth


def training_ranking(model: Model) -> Ranking:
    return rank(model.predicted(), model.observed(), model.frequencies)


def shares(confusion: Confusion) -> dict[str, float]:
    """By their ids in the glossary."""
    return {name: getattr(confusion, name) for name in ("accuracy", "precision", "recall", "specificity")}


def confusion_matrix(model: Model, confusion: Confusion) -> None:
    table = {
        "Actual": [model.event, model.non_event],
        "Predicted yes": [confusion.true_positives, confusion.false_positives],
        "Predicted no": [confusion.false_negatives, confusion.true_negatives],
    }
    with st.container(key="confusion"):
        show.table("Confusion matrix", pd.DataFrame(table))
        if not confusion.true_positives + confusion.false_positives:
            show.caption(
                "No row reaches this threshold, as is usual for a rare event. Lower it to find some."
            )


def performance(model: Model, threshold: float) -> None:
    validation = cached(cross_validate, model)
    rankings = {"Training": cached(training_ranking, model), "Held out": cached(_held_out_ranking, model)}
    losses = {"Training": model.summary.log_loss, "Held out": validation.error}
    table = pd.DataFrame(
        {
            name: shares(ranking.confusion(threshold)) | {"auc": ranking.auc, "log_loss": losses[name]}
            for name, ranking in rankings.items()
        }
    )
    table.insert(0, "Figure", [GLOSSARY[name].label for name in table.index])
    left, right = st.columns([2, 3])
    with left:
        show.table("Training and held-out figures", table.reset_index(drop=True))
        show.caption(
            "Held-out figures come from 10-fold cross-validation. They are the ones to expect on new rows."
        )
        for note in validation.notes:
            show.note(note, "caution")
    with right:
        show.chart(cached(classes.calibration, rankings["Training"], rankings["Held out"]))


def _held_out_ranking(model: Model) -> Ranking:
    return rank(cached(cross_validate, model).predictions.to_numpy(), model.observed(), model.frequencies)


def probabilities(model: Model) -> None:
    show.text("Every row's probabilities, the least certain first.")
    show.rows("Probabilities", cached(_least_certain_first, model), height=380)


def _least_certain_first(model: Model) -> pd.DataFrame:
    order = np.argsort(np.abs(model.linear_predictor()), kind="stable")
    frame = model.cells(model.spec.columns, order)
    chances = {
        f"P({model.response} = {name})": model.in_own_units(sign * model.linear_predictor(order))
        for name, sign in ((model.event, 1), (model.non_event, -1))
    }
    return pd.concat([pd.DataFrame(chances, frame.index), frame], axis=1)


def maths(model: Model, threshold: float) -> None:
    summary, linear = model.summary, float(model.linear_predictor()[0])
    step(
        f"The equation gives each row's log-odds z, and the sigmoid turns that into a probability. "
        f"For row {model.row_labels[0]}:",
        rf"p = \frac{{1}}{{1 + e^{{-z}}}} = \frac{{1}}{{1 + e^{{-{tex(linear, 4)}}}}} = "
        rf"{tex(float(model.in_own_units(np.array([linear]))[0]), 4)}",
    )
    fitting = (
        "The fit makes what happened as probable as it can. No formula gives the answer, so Newton's method "
        "repeats a weighted least-squares step until nothing moves."
    )
    step(
        f"{fitting} The penalty is added to this loss." if model.is_shrunk else fitting,
        rf"\text{{log loss}} = -\frac{{1}}{{n}} \sum \big(y \ln p + (1 - y) \ln(1 - p)\big) = "
        rf"{tex(summary.log_loss, 4)}",
        r"\beta \leftarrow \beta + (X^\top W X)^{-1} X^\top (y - p), "
        r"\qquad W = \operatorname{diag}\big(p(1 - p)\big)",
    )
    if model.method_label is not None:
        firth(model)
    step(
        "Pseudo-R² compares the deviance with that of a model without predictors.",
        rf"1 - \frac{{{tex(summary.deviance)}}}{{{tex(summary.null_deviance)}}} = "
        rf"{tex(summary.r_squared, 4)}",
    )
    step(
        f"A row is called an event when p is at least {number(threshold)}. That is the decision boundary:",
        rf"z \ge \ln\frac{{{tex(threshold)}}}{{1 - {tex(threshold)}}} = "
        rf"{tex(float(np.log(threshold / (1 - threshold))), 4)}",
    )
