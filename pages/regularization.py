"""Ridge, lasso and elastic net."""

from dataclasses import replace

import streamlit as st

from core.data.dataset import Dataset
from core.data.responses import MOST_CLASSES
from core.formatting import number
from core.messages import FitlineError
from core.model.model import Model
from core.path import PenaltyPath
from core.specs.spec import Penalty, Spec, Tuning
from ui.charts import penalties
from ui.panels.lessons import geometry
from ui.panels.model import stage
from ui.panels.model.maths import step, tex
from ui.panels.model.tabs import model_tabs
from ui.render import show, tables
from ui.render.markup import Figure
from ui.render.show import Tab
from ui.state import defaults, keeping
from ui.state.cache import cached
from ui.state.data import current_data, roles
from ui.state.defaults import promising
from ui.state.models import fitted, validated_path
from ui.state.page import Page, Prompt
from ui.state.session import document
from ui.state.slots import Draft
from ui.widgets import builder, pickers
from ui.widgets.controls import choose, hidden, switch
from ui.widgets.slider import slider

_MOST_BY_DEFAULT = 40
_FIRST_PENALTY = Penalty(1, 1, tuned="best")
_AIM = "The fit minimises the mean loss ({loss}) plus a charge on the coefficients w. The intercept is free."
_STANDARDISED_AIM = (
    "The fit minimises the mean loss ({loss}) plus a charge on the coefficients w, each per SD of its "
    "column. The intercept is free."
)


def render() -> None:
    data, classes = current_data(), roles().with_levels(MOST_CLASSES)
    responses = [name for name in roles().predictors if name in roles().numbers or name in classes]
    if not responses:
        raise FitlineError("This page needs a column of numbers, or a yes/no column, to predict.")

    def first() -> Spec:
        return _first_model(defaults.response_among(responses))

    draft = Draft(first, lambda: _on_the_users_terms(first()))
    with pickers.row():
        builder.response(draft, responses, _first_model)
        builder.predictors(draft, roles().predictors)
        builder.terms_menu(draft)
    if not draft.spec.terms:
        raise FitlineError("Choose one or more predictors.")
    top, controls, main, side = stage.stage()
    with controls:
        alpha_place = st.container()
        geometry.mix_slider(builder.penalty_part(draft, "mix", "l1_ratio"))
        hint = "Penalise each predictor per SD, so that units do not matter. Results stay in your units."
        switch(builder.penalty_part(draft, "standardise", "standardize"), "Standardise", help=hint)
    path = validated_path(data, draft.spec)
    rule = draft.part("rule", lambda spec: _penalty(spec).tuned or "best", _tuned)
    with hidden():
        choose(rule, "Rule", ("best", "one_se"))
    with alpha_place:
        alpha = _alpha_slider(draft, path)
    with controls:
        st.button(
            f"Best: {number(path.best_alpha, 3)}",
            width="stretch",
            on_click=rule.change,
            args=["best", "Alpha"],
        )
        st.button(
            f"One SE: {number(path.one_se_alpha, 3)}",
            width="stretch",
            on_click=rule.change,
            args=["one_se", "Alpha"],
            help="The strongest penalty that predicts within one standard error of the best.",
        )
    spec = draft.spec
    model = cached(PenaltyPath.model_at, path, alpha, _penalty(spec).tuned)
    slopes = model.estimates[spec.intercept :]
    stage.headline(top, model, Figure("Exactly zero", f"{(slopes == 0).sum():,} of {len(slopes):,}"))
    with main:
        show.chart(penalties.at_alpha(cached(penalties.coefficient_paths, path), alpha))
    with side:
        show.chart(penalties.at_alpha(cached(penalties.validation_curve, path), alpha))
    stage.notes(model)

    model_tabs(
        model,
        pickers.level_in_force(),
        lambda: _maths(model, path),
        Tab("coefficients", "Coefficients", lambda: _coefficients(data, model)),
        Tab(
            "circle_and_diamond",
            "Circle and diamond",
            lambda: geometry.geometry(data, model, draft, lambda: _alpha_slider(draft, path)),
        ),
    )


def _penalty(spec: Spec) -> Penalty:
    return spec.penalty or _FIRST_PENALTY


def _tuned(spec: Spec, rule: Tuning) -> Spec:
    return replace(spec, penalty=replace(_penalty(spec), tuned=rule))


def _alpha_slider(draft: Draft, path: PenaltyPath) -> float:
    """It stands where cross-validation puts it, until the user moves it."""
    chosen = path.one_se_alpha if _penalty(draft.spec).tuned == "one_se" else path.best_alpha
    part = builder.penalty_part(draft, "alpha", "alpha")
    part = replace(part, read=lambda spec: None if _penalty(spec).tuned else _penalty(spec).alpha)
    return slider(
        part, "Alpha", path.alphas[-1], path.alphas[0], chosen, log=True, help="The penalty's strength."
    )


def _first_model(response: str) -> Spec:
    is_class = response not in roles().numbers or roles().level_counts.get(response) == 2
    terms = tuple(_all_that_suit(response))
    return replace(
        builder.yes_or_no(response, terms) if is_class else Spec(response, terms), penalty=_FIRST_PENALTY
    )


def _on_the_users_terms(first: Spec) -> Spec | None:
    """With the predictors that they chose for this response, on the page that builds it without a penalty."""
    page = document().page(keeping.page_for(replace(first, penalty=None)))
    if page.built and page.spec and page.spec.terms and page.spec.response_column == first.response_column:
        return replace(first, terms=page.spec.predictors)
    return None


def _all_that_suit(response: str) -> list[str]:
    """Without gappy columns, each of which would cost the model rows."""
    suited = set(roles().complete(promising(response), response)[:_MOST_BY_DEFAULT])
    return [name for name in roles().predictors if name in suited]


def _coefficients(data: Dataset, model: Model) -> None:
    table = model.coefficients[["term", "estimate"]].set_axis(["Term", "Penalised"], axis=1)
    plain = fitted(data, replace(model.spec, penalty=None))
    table[model.words.unpenalised] = plain.estimates
    show.table("Coefficients", table, 6)
    show.caption("In your own units. A penalty biases the estimates on purpose, so no p-values apply.")
    show.text(tables.in_scikit_learn(model))


def _maths(model: Model, path: PenaltyPath) -> None:
    penalty = model.spec.penalty
    assert penalty is not None
    weights = (model.estimates * (path.scales.to_numpy() if penalty.standardize else 1))[
        model.spec.intercept :
    ]
    loss = model.penalised_loss
    absolute, squared, mix = abs(weights).sum(), float(weights @ weights), penalty.l1_ratio
    total = loss + penalty.alpha * (mix * absolute + (1 - mix) / 2 * squared)
    step(
        (_STANDARDISED_AIM if penalty.standardize else _AIM).format(loss=model.words.objective),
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
    known_as="ridge, lasso",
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
            {"xs": ["bmi", "bp"], "alpha": 30, "tab": "circle_and_diamond"},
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
