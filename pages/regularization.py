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
from ui.panels.model import method_maths, stage
from ui.panels.model.tabs import model_tabs
from ui.render import show, tables
from ui.render.markup import Figure
from ui.render.show import Tab
from ui.state import defaults, keeping
from ui.state.cache import cached
from ui.state.data import current_data, roles
from ui.state.models import fitted, validated_path
from ui.state.page import Page, Prompt
from ui.state.session import document
from ui.state.slots import Draft
from ui.widgets import builder, penalty_controls, pickers
from ui.widgets.controls import choose, hidden
from ui.widgets.slider import slider

_MOST_BY_DEFAULT = 40
_FIRST_PENALTY = Penalty(1, 1, tuned="best")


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
        penalty_controls.mix_slider(penalty_controls.part(draft, "mix", "l1_ratio"))
        penalty_controls.standardise_switch(draft)
    path = validated_path(data, draft.spec)
    rule = draft.part("rule", lambda spec: _penalty(spec).tuned or "best", _tuned)
    with hidden():
        choose(rule, "Rule", ("best", "one_se"))
    with alpha_place:
        alpha = _alpha_slider(draft, path)
    with controls:
        best, one_se = f"Best: {number(path.best_alpha, 3)}", f"One SE: {number(path.one_se_alpha, 3)}"
        hint = "The strongest penalty that predicts within one standard error of the best."
        st.button(best, width="stretch", on_click=rule.change, args=["best", "Alpha"])
        st.button(one_se, help=hint, width="stretch", on_click=rule.change, args=["one_se", "Alpha"])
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
        lambda: method_maths.penalised(model, path),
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
    part = penalty_controls.part(draft, "alpha", "alpha")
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
    suited = set(roles().complete(defaults.promising(response), response)[:_MOST_BY_DEFAULT])
    return [name for name in roles().predictors if name in suited]


def _coefficients(data: Dataset, model: Model) -> None:
    table = model.coefficients[["term", "estimate"]].set_axis(["Term", "Penalised"], axis=1)
    plain = fitted(data, replace(model.spec, penalty=None))
    table[model.words.unpenalised] = plain.estimates
    show.table("Coefficients", table, 6)
    show.caption("In your own units. A penalty biases the estimates on purpose, so no p-values apply.")
    show.text(tables.in_scikit_learn(model))


def _can_change(shown: Spec, wanted: Spec) -> bool:
    return wanted.penalty is not None


PAGE: Page = Page(
    "regularization",
    "Regularisation",
    "A charge on large coefficients gives up a little fit on these rows for better predictions on new ones.",
    render,
    can_change=_can_change,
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
