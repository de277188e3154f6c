"""Real data has no known truth, so its own rows stand in for the population."""

from dataclasses import replace

import numpy as np
from streamlit.delta_generator import DeltaGenerator

from core.formatting import number
from core.inference import bootstrap
from core.inference.resampling import spread_of
from core.lessons.line import line_sums
from core.lessons.sampling import normal_curve

from ...charts import fans, palette
from ...charts.plot import Chart, Layer, axis_over, upright_line
from ...render import show
from ...render.markup import Figure
from ...state.cache import cached
from ...state.data import current_data
from ...state.models import drawn_rows, fitted
from ...widgets import pickers
from ...widgets.slider import whole_slider
from ..model import stage
from ..model.inference import DRAWS
from ..model.maths import step, tex
from ..model.tabs import model_tabs


def from_the_rows(picker_row: DeltaGenerator) -> None:
    with picker_row:
        spec = pickers.numeric_pair().spec
    model, level = fitted(current_data(), spec), pickers.level_in_force()
    response, (predictor,) = spec.response_column, spec.predictors
    best, formula = line_sums(model).best, float(model.coefficients.std_error[1])
    top, controls, main, side = stage.stage()
    with controls:
        count = whole_slider("draws", "Resamples drawn", 2, DRAWS, 300)
        seed = whole_slider("seed", "Seed", 0, 100, 0)
        show.text(
            "Bias cannot be known here: that would take the truth, and real data does not come with it."
        )
        show.caption("Variance can. The bootstrap draws new samples from your own rows, with replacement.")
    found = cached(bootstrap, model, DRAWS, seed, level)
    intercepts, slopes = found.draws.dropna().to_numpy()[:count].T
    spread = float(spread_of(slopes))
    stage.headline(
        top,
        model,
        Figure("Slope's SE by bootstrap", number(spread, 3)),
        Figure("By formula", number(formula, 3)),
    )

    sample, xs = drawn_rows(model), np.array(model.ranges[predictor])
    layers = [
        replace(sample.points(sample.numbers(predictor), sample.observed), opacity=0.35),
        fans.fan(xs, intercepts + np.outer(xs, slopes)),
        Layer("line", {"x": xs, "y": best.at(xs)}, palette.FIT),
    ]
    with main:
        caption = f"{fans.caption(count)} {sample.caption}"
        show.chart(
            Chart("The fan of fits", sample.axis(predictor), sample.axis(response), layers, caption=caption),
            selectable=True,
        )
    with side, show.explained():
        theory = normal_curve(best.slope, max(formula, 1e-9 * abs(best.slope)))
        over = Layer("line", theory, palette.FIT, "By the formula"), upright_line(best.slope, palette.FIT)
        show.chart(
            fans.distribution(
                "The bootstrap distribution", axis_over("Slope", theory["x"], slopes), slopes, *over
            )
        )
    stage.notes(model)

    def maths() -> None:
        step(
            f"{found.method} The slopes' standard deviation estimates the slope's standard error.",
            rf"SE^* = \sqrt{{\frac{{1}}{{B - 1}} \sum_{{k=1}}^{{B}} (b^*_k - \bar b^*)^2}} = "
            rf"{tex(spread, 4)}, \quad B = {len(slopes)}",
        )
        step(
            "The formula assumes equal variance; the bootstrap does not. "
            "A gap between them hints that it fails.",
            rf"SE = \hat\sigma / \sqrt{{S_{{xx}}}} = {tex(formula, 4)}",
        )

    model_tabs(model, level, maths)
