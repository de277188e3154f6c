"""Counts, and rates per unit of an exposure."""

from dataclasses import replace

from core.formatting import number
from core.messages import FitlineError
from core.model.rates import observed_over_expected
from core.specs import editing
from core.specs.spec import Spec
from ui.charts import palette
from ui.charts.slices import Slice
from ui.panels.lessons import dispersion
from ui.panels.model import effects, holding, method_maths, ratios, stage
from ui.panels.model.tabs import model_tabs
from ui.render import show
from ui.render.markup import Figure
from ui.render.show import Tab
from ui.state import defaults
from ui.state.cache import cached
from ui.state.data import current_data, roles
from ui.state.models import fitted
from ui.state.page import Page, Prompt
from ui.state.slots import Draft
from ui.widgets import builder, pickers
from ui.widgets.controls import segments

_FAMILIES = ("poisson", "Poisson"), ("negative_binomial", "Negative binomial")


def render() -> None:
    if not (responses := roles().counts):
        raise FitlineError(
            "This page needs a column of counts (whole numbers, zero or more), and the data has none."
        )
    with pickers.row():
        draft = Draft(lambda: _first_model(defaults.count_response()))
        builder.response(
            draft, responses, lambda name: replace(_first_model(name), family=draft.spec.family), 150
        )
        builder.predictors(draft, roles().predictors)
        builder.terms_menu(draft)
        level = pickers.inference_menu(draft)
    top, controls, main, side = stage.stage((2.6, 4.3, 3.1))
    with controls.container(height=350, border=False):
        family = draft.part("family", lambda spec: spec.family, lambda spec, name: replace(spec, family=name))
        segments(
            family, "Model", dict(_FAMILIES), help="Negative binomial allows more scatter (overdispersion)."
        )
        _exposure(draft)
        if not draft.spec.terms:
            raise FitlineError("Choose one or more predictors.")
        model = fitted(current_data(), draft.spec)
        varied, held = holding.vary_and_hold(model)
    sliced = Slice(model, varied, held, level)
    label = "Expected at the sliders" if model.spec.exposure is None else "Rate at the sliders"
    stage.headline(top, model, Figure(label, number(sliced.predicted), palette.GUESS))
    with main:
        chart = sliced.among_rates(cached(observed_over_expected, model, varied))
        show.chart(replace(chart, conditions=holding.conditions(model, held, varied, sliced.by)))
    with side, show.explained():
        ratios.forest(model, level, 340)

    stage.notes(model)
    model_tabs(
        model,
        level,
        lambda: method_maths.counts(model),
        Tab("effects", "Effects", lambda: effects.effects(model, level)),
        Tab("the_distribution", "The distribution", dispersion.distribution),
    )


def _first_model(response: str) -> Spec:
    spec = Spec(response, defaults.usual_predictors(response), _FAMILIES[0][0])
    return editing.with_exposure(spec, defaults.usual_exposure(response))


def _exposure(draft: Draft) -> None:
    pickers.optional_column(
        pickers.optional_part(draft, "exposure", lambda spec: spec.exposure, editing.with_exposure),
        "Exposure (offset)",
        [name for name in pickers.other_numbers(draft.spec) if roles().kinds[name] != "date"],
        help="The time, size or number at risk behind each count. The model is then of a rate.",
    )


PAGE: Page = Page(
    "counts",
    "Counts and rates",
    "For a response that counts something. Each predictor multiplies the expected count.",
    render,
    example="claims",
    short_title="Counts",
    known_as="Poisson",
    prompts=(
        Prompt(
            "Let the counts scatter",
            "Drag the extra scatter up. How many points leave Poisson's range? Then try negative binomial.",
            "claims",
            {"tab": "the_distribution"},
            below=True,
        ),
        Prompt(
            "Forget the exposure",
            "Young drivers were insured for less time. "
            "Set the exposure to years, and watch the effect of age change.",
            "claims",
            {"exposure": pickers.NONE},
        ),
    ),
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
