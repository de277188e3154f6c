"""Fresh samples from a known truth."""

from dataclasses import dataclass, replace

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.arrays import Array
from core.formatting import number, percent
from core.lessons.sampling import MOST_DRAWS, Resampling, error_parts, normal_curve, resample
from core.specs.spec import Spec

from ...charts import categories, fans, palette
from ...charts.plot import Axis, Chart, Layer, axis_over, upright_line
from ...render import show, tables
from ...render.markup import defined
from ...render.show import Tab
from ...state.cache import cached
from ...state.data import current_data
from ...state.models import drawn_rows, fitted
from ...state.simulation import STRENGTH, simulation
from ...widgets import pickers
from ...widgets.controls import choose, switch
from ...widgets.slider import dial_slider, slider, whole_slider
from ..model import stage
from ..model.maths import step, tex
from ..model.tabs import model_tabs

_FLAWS = {
    "none": "None",
    "unequal_variance": "Unequal variance",
    "omitted_variable": "An omitted variable",
    "correlated_errors": "Correlated errors",
}


def from_the_truth(picker_row: DeltaGenerator) -> None:
    top, controls, main, side = stage.stage()
    with picker_row:
        coefficient_place = st.container(width=190)
        flaw = choose("flaw", "Break an assumption", list(_FLAWS), shown=_FLAWS.__getitem__, width=230)
    with controls:
        count = whole_slider("draws", "Samples drawn", 1, MOST_DRAWS, 300)
        if flaw != "none":
            dial_slider(STRENGTH, colour=palette.ALERT)
        alpha = _alpha_slider() if switch("ridge", "Fit with ridge") else 0.0
        show.caption("Every sample has the same x and fresh noise. The equation above is the first sample's.")
    simulated = simulation()
    assert simulated is not None
    model, samples = fitted(current_data(), Spec("y", simulated.terms)), cached(resample, simulated)
    names = model.coefficient_names
    with coefficient_place:
        name = choose("coefficient", "Coefficient to follow", names, names[1])
    study = _Study(samples, names.index(name), name, count, alpha)

    parts, covered = study.parts(alpha), samples.intervals(study.at, count).covers.mean()
    figures = [defined("bias", number(parts["bias"], 2)), defined("variance", number(parts["variance"], 3))]
    stage.headline(
        top,
        model,
        *figures,
        defined("mse", number(parts["mse"], 3)),
        *([] if alpha else [defined("coverage", percent(covered))]),
    )
    sample, predictor = drawn_rows(model), simulated.predictors[0]
    xs = np.linspace(simulated.low, simulated.high, 30 if simulated.polynomial else 2)
    curves, truth = samples.curves(samples.estimates(alpha)[:, :count], xs), simulated.truth_along_first(xs)
    points = replace(sample.points(sample.numbers(predictor), sample.observed), opacity=0.3)
    layers = [
        *([points] if len(simulated.predictors) == 1 else []),
        fans.fan(xs, curves),
        Layer("line", {"x": xs, "y": curves.mean(axis=1)}, palette.GUESS, "Their average"),
        Layer("line", {"x": xs, "y": truth}, palette.TRUTH, "Truth", dashed=True),
    ]
    with main:
        caption = fans.caption(count)
        show.chart(
            Chart(
                "The fan of fits", axis_over(predictor, xs), sample.axis("y", truth), layers, caption=caption
            )
        )
    with side:
        show.chart(study.distribution())
    model_tabs(
        model,
        pickers.level_in_force(),
        study.maths,
        Tab("coverage", "Coverage", study.coverage),
        Tab("bias_variance", "Bias² + variance", study.tradeoff),
        Tab("by_degree", "By degree", study.degrees),
    )


def _alpha_slider() -> float:
    return slider("alpha", "Ridge alpha", 1e-4, 10, 0.1, log=True)


@dataclass(frozen=True)
class _Study:
    samples: Resampling
    at: int
    name: str
    count: int
    alpha: float

    @property
    def truth(self) -> float:
        return self.samples.simulation.coefficients[self.at]

    def estimates(self, alpha: float) -> Array:
        return self.samples.estimates(alpha)[self.at, : self.count]

    def parts(self, alpha: float) -> dict[str, float]:
        return error_parts(self.estimates(alpha), self.truth)

    def distribution(self) -> Chart:
        theory, estimates = (
            normal_curve(self.truth, self.samples.theory_spread(self.at)),
            self.estimates(self.alpha),
        )
        x = axis_over(f"Estimate for {self.name}", theory["x"], estimates)
        over = (
            Layer("line", theory, palette.FIT, "Least squares in theory"),
            upright_line(self.truth, palette.TRUTH),
        )
        return fans.distribution(
            "The sampling distribution",
            x,
            estimates,
            *over,
            upright_line(float(estimates.mean()), palette.GUESS, dashed=False),
        )

    def coverage(self) -> None:
        intervals = self.samples.intervals(self.at, self.count)
        show.text(
            f"{intervals.covers.sum():,} of {self.count:,} least-squares 95% intervals hold the true value: "
            f"{percent(intervals.covers.mean())}. While the assumptions hold, that tends to 95%."
        )
        layers = [
            Layer(
                "segments", {"x": part.index + 1, "y": part.low, "y2": part.high}, colour, label, size=width
            )
            for part, colour, label, width in (
                (intervals[intervals.covers], palette.FIT, "Holds the truth", 1),
                (intervals[~intervals.covers], palette.ALERT, "Misses it", 2),
            )
        ]
        layers.append(Layer("across", {"y": [self.truth]}, palette.TRUTH, "Truth", size=2, dashed=True))
        y = axis_over(f"Estimate for {self.name}", intervals.low, intervals.high, [self.truth])
        x = Axis("Sample", 0, max(self.count, 20) + 1, "whole")
        show.chart(Chart("Confidence intervals", x, y, layers, height=280))

    def tradeoff(self) -> None:
        alpha = self.alpha or 0.1
        fits = {"Least squares": self.parts(0), "Ridge": self.parts(alpha)}
        left, right = st.columns(2)
        with left:
            if self.alpha:
                _alpha_slider()
            squared, variances = (
                [fit["bias"] ** 2 for fit in fits.values()],
                [fit["variance"] for fit in fits.values()],
            )
            bars = [("Bias²", squared, palette.ALERT), ("Variance", variances, palette.FIT)]
            show.chart(categories.stacked("Bias² and variance", list(fits), bars, "Mean squared error"))
            show.bullets(
                f"{name}: {number(bias, 3)} + {number(variance, 3)} = {number(fits[name]['mse'], 3)}"
                for name, bias, variance in zip(fits, squared, variances, strict=True)
            )
            show.caption(
                f"Least squares is unbiased. Ridge, here with alpha {number(alpha)}, shrinks towards 0: "
                f"more bias, less variance."
            )
        curve = cached(Resampling.ridge_tradeoff, self.samples, self.at, self.count)
        lines = (
            ("Bias²", curve.bias**2, palette.ALERT),
            ("Variance", curve.variance, palette.FIT),
            ("MSE", curve.mse, palette.DATA),
        )
        layers = [
            Layer("line", {"x": curve.alpha, "y": values}, colour, label) for label, values, colour in lines
        ]
        axes = Axis("Ridge alpha", 1e-4, 10, "log"), axis_over("Squared error", [0, 2 * curve.mse[0]])
        with right:
            show.chart(
                Chart(
                    "The trade-off by alpha",
                    *axes,
                    [*layers, upright_line(alpha, palette.GUESS, dashed=False)],
                    height=260,
                )
            )

    def degrees(self) -> None:
        table = cached(Resampling.by_degree, self.samples, self.count)
        show.text(
            "The expected squared error of predicting a fresh y, by the degree of the fitted "
            "polynomial. Too low a degree leaves bias; each further one adds variance; the noise never goes. "
            "Try the simulation “A curve”."
        )
        bars = [
            ("Noise", table.noise, palette.DATA),
            ("Variance", table.variance, palette.FIT),
            ("Bias²", table["bias²"], palette.ALERT),
        ]
        chart = categories.stacked(
            "Prediction error by degree",
            [f"Degree {each}" for each in table.degree],
            bars,
            "Expected squared error",
        )
        left, right = st.columns([3, 2])
        with left:
            ceiling = 3 * (table.noise + table.variance + table["bias²"]).min()
            show.chart(replace(chart, x=Axis(chart.x.title, 0, min(chart.x.high, ceiling))))
        with right:
            headings = {name: name.capitalize() for name in table.columns} | tables.terms("variance")
            show.table("Prediction error by degree", tables.headed(table, headings), 3)

    def maths(self) -> None:
        parts, mean = self.parts(self.alpha), float(self.estimates(self.alpha).mean())
        step(
            f"Over these {self.count:,} samples, the bias is the average estimate minus the truth.",
            rf"\text{{bias}} = {tex(mean)} - {tex(self.truth)} = {tex(parts['bias'], 3)}",
        )
        step(
            "Split each error into the distance to that average and the average's own miss. "
            "The cross term sums to zero.",
            rf"MSE = \text{{bias}}^2 + \text{{variance}} = {tex(parts['bias'] ** 2, 4)} + "
            rf"{tex(parts['variance'], 4)} = {tex(parts['mse'], 4)}",
        )
        step(
            "In theory, while the assumptions hold, least squares has no bias and this variance:",
            rf"E[\hat\beta] = (X^\top X)^{{-1}} X^\top X\beta = \beta \qquad "
            rf"\operatorname{{Var}}(\hat\beta_j) = "
            rf"\sigma^2 (X^\top X)^{{-1}}_{{jj}} = {tex(self.samples.theory_spread(self.at) ** 2, 4)}",
        )
