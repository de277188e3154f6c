"""Categories as numbers, four ways."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import streamlit as st

from core.lessons.coding import MOST_LEVELS, Coded, coded_terms
from core.messages import FitlineError, quoted
from core.model.curves import fitted_curve
from core.model.model import Model
from core.reporting.statistics import joint_test
from core.specs import editing
from core.specs.spec import Spec
from core.specs.terms import Factor, Interaction
from ui.charts import palette
from ui.charts.plot import Layer
from ui.panels.lessons import codings
from ui.panels.model import holding, stage
from ui.panels.model.means import means
from ui.panels.model.tabs import model_tabs
from ui.render import show
from ui.render.markup import Figure, defined
from ui.render.show import Tab
from ui.state import defaults
from ui.state.cache import cached
from ui.state.data import current_data, roles
from ui.state.models import fitted
from ui.state.page import Page, Prompt
from ui.state.slots import Draft, SpecPart
from ui.widgets import builder, pickers
from ui.widgets.controls import segments, switch

_LESSONS = {
    "dummy": "One 0/1 column for each level but the baseline. Each coefficient is a gap from the baseline.",
    "one_hot": "One 0/1 column for every level, and no intercept. Each level gets a height of its own.",
    "integer": "One column of 0, 1, 2, … That forces equal steps from level to level, "
    "whatever the data says.",
    "binary": "One 0/1 column. It is exact for two levels; with more, "
    "all but the baseline are lumped together.",
}
_TRAP = (
    "The dummy trap: in every row the one-hot columns add up to 1, which is the intercept's column. X has "
    "{width} columns but rank {rank}, so endless sets of coefficients fit equally well. Fitline leaves out "
    "the last redundant column, which turns this back into dummy coding."
)


def render() -> None:
    draft = Draft(lambda: _first_model(defaults.numeric_response()), numbers=lambda spec: spec.predictors[1:])

    def part(name: str) -> SpecPart:
        def edit(spec: Spec, value: Any) -> Spec:
            return _changed(_plan(spec), name, value).spec(like=spec)

        return draft.part(name, lambda spec: getattr(_plan(spec), name), edit)

    with pickers.row():
        response = pickers.column(part("y"), "Response", roles().numbers, width=pickers.NARROW)
        group = pickers.column(part("group"), "Category", _groups(response))
        predictor = pickers.optional_column(part("x"), "Number", _numbers(response, group))
        if _plan(draft.spec).coding != "one_hot":  # which has no baseline
            builder.baseline(draft, group, "Baseline")
        level = pickers.inference_menu(draft)
    top, controls, main, side = stage.stage((2.9, 4.3, 2.8))
    with controls:
        slider_place = st.container()
        coding = segments(part("coding"), "Coding", builder.CODINGS)
        if predictor is not None:
            switch(part("separate"), "Separate slopes")
        pooled = predictor is not None and switch("pooled", "One line, ignoring groups")
        trapped = coding == "one_hot" and switch(part("trap"), "Add an intercept too")
    data = current_data()
    model = fitted(data, draft.spec)
    if len(model.levels[group]) > MOST_LEVELS:
        raise FitlineError(f"{quoted(group)} has over {MOST_LEVELS} levels. The Multiple page can fit it.")
    coded = cached(Coded, model, group, predictor)
    with slider_place:
        at = 0.0 if predictor is None else float(holding.hold(model, [predictor])[predictor])
    with controls:
        show.caption(
            _TRAP.format(width=len(model.coefficient_names), rank=model.rank) if trapped else _LESSONS[coding]
        )
    stage.headline(top, model, *_test_figures(model))

    here = coded.predict(np.array([at]), level)
    with main:
        chart = codings.groups_chart(coded, here, at)
        if pooled and predictor:
            curve = cached(fitted_curve, fitted(data, Spec(response, (predictor,))), level)
            line = Layer(
                "line", {"x": curve.x, "y": curve.estimate}, palette.FIT, "Ignoring groups", dashed=True
            )
            chart = replace(chart, layers=[*chart.layers, line])
        show.chart(chart, selectable=True)
    with side:
        show.chart(codings.predictions_chart(coded, here, level))
    stage.notes(model)
    model_tabs(
        model,
        level,
        lambda: codings.the_maths(coded),
        Tab("coefficients", "Coefficients", lambda: codings.coefficients(coded, level)),
        *([Tab("adjusted_means", "Adjusted means", lambda: means(model, level))] if model.has_tests else []),
        Tab("design_matrix", "Design matrix", lambda: codings.codes_and_matrix(coded)),
    )


@dataclass(frozen=True)
class _Plan:
    """The models that this page can show. The fields are named as in a link."""

    y: str
    group: str
    x: str
    baseline: object = None
    coding: str = "dummy"
    separate: bool = False
    trap: bool = False

    def spec(self, like: Spec | None = None) -> Spec:
        intercept, numeric = self.coding != "one_hot" or self.trap, None if self.x == pickers.NONE else self.x
        factor = Factor(self.group, self.baseline, self.coding)
        terms = coded_terms(factor, numeric, separate=self.separate, intercept=intercept)
        if like is None:
            return Spec(self.y, terms, intercept=intercept)
        return replace(like, response=self.y, terms=terms, intercept=intercept)


def _plan(spec: Spec) -> _Plan:
    factor, (_, *numeric) = spec.terms[0], spec.predictors
    assert isinstance(factor, Factor)
    return _Plan(
        spec.response_column,
        factor.column,
        next(iter(numeric), pickers.NONE),
        factor.baseline,
        factor.coding,
        separate=any(isinstance(term, Interaction) for term in spec.terms),
        trap=factor.coding == "one_hot" and spec.intercept,
    )


def _changed(old: _Plan, name: str, value: Any) -> _Plan:
    """A column that takes a new role leaves its old one to the next best."""
    plan = replace(old, **{name: value})
    if plan.group == plan.y:
        plan = replace(plan, group=_first_group(plan.y))
    if plan.x in (plan.y, plan.group):
        plan = replace(plan, x=_first_number(plan.y, plan.group))
    return plan if plan.group == old.group else replace(plan, baseline=None)


def _groups(response: str) -> list[str]:
    return [name for name in roles().with_levels(MOST_LEVELS) if name != response]


def _numbers(response: str, group: str) -> list[str]:
    return [name for name in roles().numbers if name not in (response, group)]


def _first_group(response: str) -> str:
    if not (groups := _groups(response)):
        raise FitlineError(
            f"This page needs a column with 2 to {MOST_LEVELS} categories, and the data has none."
        )
    texts = [name for name in groups if name not in roles().numbers]
    return defaults.strongest(response, texts or groups) or groups[0]


def _first_number(response: str, group: str) -> str:
    numbers = _numbers(response, group)
    return defaults.predictor_among(numbers, response) or [*numbers, pickers.NONE][0]


def _first_model(response: str) -> Spec:
    group = _first_group(response)
    return _Plan(response, group, _first_number(response, group)).spec()


def _test_figures(model: Model) -> list[Figure]:
    """What an ANOVA or ANCOVA asks. Without an intercept the test would be of levels at zero instead."""
    if not (model.has_tests and model.spec.intercept):
        return []
    is_separate = _plan(model.spec).separate
    row = model.anova.iloc[-1 if is_separate else 0]
    result = joint_test(model, row.statistic, row.df, row.p_value)
    return [defined("slopes_test" if is_separate else "category_test", result)] if result else []


def _can_change(shown: Spec, wanted: Spec) -> bool:
    return any(editing.with_coding(shown, name, "dummy") == wanted for name in shown.codings)


PAGE: Page = Page(
    "categorical",
    "Categorical predictors",
    "A category must become numbers before it can enter a model. How it does changes what the numbers mean.",
    render,
    can_change=_can_change,
    example="houses",
    known_as="ANOVA, ANCOVA",
    short_title="Categorical",
    prompts=(
        Prompt(
            "Fall into the dummy trap",
            "One column too many. Switch the intercept off and on: the coefficients change, "
            "the lines do not.",
            "houses",
            {"coding": "one_hot", "trap": True},
        ),
        Prompt(
            "Force equal steps",
            "Integer codes space the lines evenly. Switch back to Dummy: "
            "the real gaps are nothing like that.",
            "houses",
            {"coding": "integer"},
        ),
        Prompt(
            "Simpson's paradox",
            "Within each species, longer bills are deeper. Yet one line through all the birds slopes down.",
            "penguins",
            {
                "y": "bill_depth_mm",
                "x": "bill_length_mm",
                "group": "species",
                "separate": True,
                "pooled": True,
            },
        ),
    ),
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
