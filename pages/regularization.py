"""Ridge, lasso and elastic net."""

from dataclasses import replace

import streamlit as st

from core.data.dataset import Dataset
from core.formatting import number
from core.messages import FitlineError
from core.model.model import Model
from core.path import PenaltyPath, path_of_spec
from core.specs.spec import Penalty, Spec, Tuning
from ui.charts import penalties
from ui.panels.lessons import geometry
from ui.panels.model import stage
from ui.panels.model.maths import step, tex
from ui.panels.model.tabs import model_tabs
from ui.render import show, tables
from ui.render.markup import Figure
from ui.shell.page import Page, Prompt
from ui.state.models import fitted, promising
from ui.state.session import cached
from ui.state.sources import current_data, roles
from ui.widgets import builder, pickers
from ui.widgets.controls import choose, store, stored, switch, tie
from ui.widgets.slider import slider

_MOST_BY_DEFAULT = 40


def render() -> None:
    data = current_data()
    with pickers.row():
        spec, _ = builder.build(data, *_response(data), inference=False)
    if not spec.terms:
        raise FitlineError("Choose one or more predictors.")

    top, controls, main, side = stage.stage()
    with controls:
        alpha_place = st.container()
        mix = _mix_slider()
        hint = "Penalise each predictor per SD, so that units do not matter. Results stay in your units."
        standardise = switch("standardise", "Standardise", True, help=hint)
    tie((spec.response, standardise), "alpha")
    spec = replace(spec, penalty=Penalty(1, mix, standardise))
    path = cached(_validated_path, data, spec)
    rule: Tuning = "one_se" if stored("rule") == "one_se" else "best"
    chosen = path.best_alpha if rule == "best" else path.one_se_alpha
    with alpha_place:
        alpha = _alpha_slider(path, chosen)
    with controls:
        st.button(
            f"Best: {number(path.best_alpha, 3)}",
            width="stretch",
            on_click=lambda: store(alpha=None, rule=None),
        )
        st.button(
            f"One SE: {number(path.one_se_alpha, 3)}",
            width="stretch",
            on_click=lambda: store(alpha=None, rule="one_se"),
            help="The strongest penalty that predicts within one standard error of the best.",
        )
    model = cached(PenaltyPath.model_at, path, alpha, rule if stored("alpha") is None else None)
    slopes = model.estimates[spec.intercept :]
    stage.headline(top, model, Figure("Exactly zero", f"{(slopes == 0).sum():,} of {len(slopes):,}"))
    with main:
        show.chart(penalties.at_alpha(cached(penalties.coefficient_paths, path), alpha))
    with side:
        show.chart(penalties.at_alpha(cached(penalties.validation_curve, path), alpha))
    stage.notes(model)
    own = {
        "Coefficients": lambda: _coefficients(data, model),
        "Circle and diamond": lambda: geometry.geometry(
            data, model, lambda: (_alpha_slider(path, chosen), _mix_slider())
        ),
    }
    model_tabs(model, 0.95, lambda: _maths(model, path), own)


def _mix_slider() -> float:
    return slider(
        "mix", "Ridge 0 … lasso 1", 0, 1, 1, step=0.05, help="l1_ratio: between them is the elastic net."
    )


def _alpha_slider(path: PenaltyPath, default: float) -> float:
    return slider(
        "alpha", "Alpha", path.alphas[-1], path.alphas[0], default, log=True, help="The penalty's strength."
    )


def _response(data: Dataset) -> tuple[Spec, list[str]]:
    classes = roles().with_levels(builder.MOST_CLASSES)
    options = [name for name in roles().predictors if name in roles().numbers or name in classes]
    if not options:
        raise FitlineError("This page needs a column of numbers, or a yes/no column, to predict.")
    response = choose("y", "Response", options, pickers.usual_response(), shared=True, width=pickers.NARROW)
    is_class = response not in roles().numbers or roles().level_counts.get(response) == 2
    start = builder.with_event(data, response) if is_class else Spec(response, ())
    return start, builder.chosen_predictors(start) or _all_that_suit(response)


def _all_that_suit(response: str) -> list[str]:
    """Without gappy columns, each of which would cost the model rows."""
    suited = set(roles().complete(promising(response), response)[:_MOST_BY_DEFAULT])
    return [name for name in roles().predictors if name in suited]


def _validated_path(data: Dataset, spec: Spec) -> PenaltyPath:
    path = path_of_spec(data.frame, spec, progress=show.progress("Fitting 100 alphas"))
    path.validate(show.progress("Cross-validating"))
    return path


def _coefficients(data: Dataset, model: Model) -> None:
    table = model.coefficients[["term", "estimate"]].set_axis(["Term", "Penalised"], axis=1)
    plain = fitted(data, replace(model.spec, penalty=None))
    table["Least squares" if model.design.event is None else "No penalty"] = plain.estimates
    show.table("Coefficients", table, 6)
    show.caption("In your own units. A penalty biases the estimates on purpose, so no p-values apply.")
    show.text(tables.in_scikit_learn(model))


def _maths(model: Model, path: PenaltyPath) -> None:
    penalty, summary = model.spec.penalty, model.summary
    assert penalty is not None
    weights = (model.estimates * (path.scales.to_numpy() if penalty.standardize else 1))[
        model.spec.intercept :
    ]
    loss = summary.rmse**2 / 2 if model.design.event is None else summary.log_loss
    absolute, squared, mix = abs(weights).sum(), float(weights @ weights), penalty.l1_ratio
    total = loss + penalty.alpha * (mix * absolute + (1 - mix) / 2 * squared)
    step(
        f"The fit minimises the mean loss "
        f"({'half the squared error' if model.design.event is None else 'the log loss'}) "
        f"plus a charge on the coefficients w{', each per SD of its column' * penalty.standardize}. "
        f"The intercept is free.",
        r"\text{loss} + \alpha\left(\rho \sum |w_j| + \frac{1 - \rho}{2} \sum w_j^2\right)",
        rf"= {tex(loss)} + {tex(penalty.alpha, 4)} \times ({tex(mix)} \times {tex(absolute)} + "
        rf"{tex((1 - mix) / 2)} \times {tex(squared)}) = {tex(total)}",
    )
    step(
        "|w| has a corner at zero, so a coefficient stays exactly there until the loss pulls on it harder "
        "than the penalty holds it. Ridge has no corner: it shrinks every coefficient and zeroes none.",
        rf"w_j = 0 \iff \left|\frac{{\partial\, \text{{loss}}}}{{\partial w_j}}\right| \le \alpha\rho = "
        rf"{tex(penalty.alpha * mix, 4)}",
    )


PAGE: Page = Page(
    "regularization",
    "Regularisation",
    "A charge on large coefficients gives up a little fit on these rows for better predictions on new ones.",
    render,
    example="diabetes",
    prompts=(
        Prompt(
            "Zero coefficients with lasso",
            "Drag alpha up. One by one the coefficients reach exactly zero, and leave the equation.",
            "diabetes",
            {"alpha": 0.05},
        ),
        Prompt(
            "Circle or diamond",
            "The contours meet the diamond at a corner. Drag the mix to ridge, and the corner rounds off.",
            "diabetes",
            {"xs": ["bmi", "bp"], "alpha": 30, "tab": "Circle and diamond"},
            below=True,
        ),
        Prompt(
            "Find the real three",
            "Only x1, x2 and x3 matter. Does the one-SE alpha find them?",
            "sparse",
            {"rule": "one_se"},
        ),
    ),
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
