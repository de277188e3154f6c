"""The chart and the tabs that explain maximum likelihood."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import streamlit as st

from core.arrays import Array
from core.formatting import number
from core.lessons import likelihood
from core.lessons.line import Line, LineSums
from core.model.model import Model

from ...charts import lines, palette
from ...charts.fits import Sample
from ...charts.plot import Chart, Layer, axis_over, level_line, marker, point_size, upright_line
from ...render import show
from ...render.markup import Figure
from ...state.simulation import simulation
from ...widgets.slider import whole_slider
from ..model import stage
from ..model.maths import step, tex
from . import guess

_SMALLEST_FLOAT = -323.3  # its log₁₀


@dataclass(frozen=True)
class Lessons:
    model: Model
    sums: LineSums
    line: Line
    sigma: float

    def densities(self, sample: Sample) -> Chart:
        response, (predictor,) = self.model.response, self.model.spec.predictors
        x, y = sample.axis(predictor), sample.axis(response, margin=0.2)
        xs, best_sigma = sample.numbers(predictor), likelihood.best_sigma(self.sums)
        # A point on the best line, under the best σ, has a share of 1.
        shares = np.exp(self._log_densities(sample)) * best_sigma * np.sqrt(2 * np.pi)
        sizes = point_size(len(xs)) * (0.1 + 2.2 * np.minimum(shares, 2))
        bells = likelihood.standing_densities(self.line, self.sigma, best_sigma, x.low, x.high)
        layers = [
            Layer("region", bells, palette.GUESS),
            replace(lines.across(x, self.sums.best, palette.FIT, "Most likely line"), size=1.5),
            *stage.truth(simulation(), response, predictor, np.linspace(*self.model.ranges[predictor], 40)),
            lines.across(x, self.line, palette.GUESS, "Your line"),
            sample.points(xs, sample.observed, size=sizes),
        ]
        return Chart("Densities along the line", x, y, layers, caption=sample.caption)

    def _log_densities(self, sample: Sample) -> Array:
        misses = sample.observed - self.line.at(sample.numbers(self.model.spec.predictors[0]))
        return likelihood.log_density(misses, self.sigma)

    def surfaces(self) -> None:
        sums, line = self.sums, self.line
        show.text(
            "The log-likelihood is a constant minus SSE / 2σ². So the two have the same contours, and the "
            "lowest point of one is the highest of the other, whatever σ is. Below each is its slice along "
            "the slope."
        )
        guess.repeated(sums, line)
        x = guess.plane_axes(sums)[0]
        slopes = np.append(np.linspace(x.low, x.high, 60), line.slope)
        sse, rings = sums.sse(slopes, line.height), sums.sse_levels()
        views = {"SSE": (sse, rings)}
        views["Log-likelihood"] = (
            likelihood.log_likelihood(sums.n, sse, self.sigma),
            likelihood.log_likelihood(sums.n, rings, self.sigma),
        )
        for column, (name, (values, levels)) in zip(st.columns(2), views.items(), strict=True):
            with column:
                caption = f"From the centre out: {', '.join(number(level, 3) for level in levels[:5])}, …"
                show.chart(replace(guess.surface(f"{name} surface", sums, line, caption=caption), height=270))
                layers = [
                    Layer("line", {"x": slopes[:-1], "y": values[:-1]}, palette.FIT),
                    marker(line.slope, values[-1], palette.GUESS),
                ]
                show.chart(Chart(f"{name} along the slope", x, axis_over(name, values), layers, height=180))

    def product(self, sample: Sample) -> None:
        log_densities = self._log_densities(sample)
        words, picture = st.columns([2, 3])
        with words:
            hint = "Past the rows drawn, the same rows are used again."
            count = whole_slider(
                "count", "Rows to multiply", 1, 2000, max(len(log_densities), 500), help=hint
            )
            running = likelihood.running_product(log_densities, count)
            with np.errstate(over="ignore"):
                product = np.prod(np.exp(np.resize(log_densities, count)))
            show.figures(
                Figure("Product", number(product)),
                Figure("Sum of logs", number(running["logs"][-1] * np.log(10), 6)),
            )
            show.text(
                "The likelihood of the data is the product of every row's. "
                "A float cannot go below 5e-324 or above "
                "2e308, so a long product ends as 0 or ∞, and every line looks alike. Logs just add up."
            )
            rows = {
                "File row": sample.identity["row"],
                "Likelihood": np.exp(log_densities),
                "Its log": log_densities,
            }
            show.table("Each row's likelihood", pd.DataFrame(rows).head(6))
        layers = [
            level_line(_SMALLEST_FLOAT, palette.GUIDE, "The smallest float"),
            Layer(
                "line",
                {"x": running["rows"], "y": running["product"]},
                palette.ALERT,
                "Multiplying",
                size=7,
                opacity=0.6,
            ),
            Layer("line", {"x": running["rows"], "y": running["logs"]}, palette.GUESS, "Adding logs"),
        ]
        axes = (
            axis_over("Rows", [0, count]),
            axis_over("log₁₀ of the likelihood", running["logs"], [0, _SMALLEST_FLOAT]),
        )
        with picture:
            show.chart(Chart("Product against sum of logs", *axes, layers))

    def at_the_maximum(self) -> None:
        sums, best_sigma = self.sums, likelihood.best_sigma(self.sums)
        flat, hessian = likelihood.derivatives(sums, sums.best, best_sigma)
        names = ["slope", guess.height_name(sums.best), "σ"]
        left, right = st.columns(2)
        with left:
            show.heading("Flat, and falling away on every side")
            gradient = {
                "Gradient in": names,
                "At your sliders": likelihood.derivatives(sums, self.line, self.sigma)[0],
            }
            show.table("Gradient", pd.DataFrame(gradient | {"At the top": flat.round(9) + 0}))
            show.table(
                "Hessian at the top",
                pd.DataFrame(hessian + 0, pd.Index(names, name="Hessian"), names).reset_index(),
            )
            values = ", ".join(map(number, likelihood.eigenvalues(hessian)))
            show.text(
                f"The Hessian's eigenvalues are {values}. All are negative: it is negative definite, "
                f"so this is a peak."
            )
        with right:
            unbiased = self.model.summary.sigma
            show.heading("Two estimates of σ²")
            show.figures(
                Figure("RSS / n", number(best_sigma**2), palette.FIT),
                Figure("RSS / (n − p)", number(unbiased**2), palette.GUIDE),
            )
            sigmas = best_sigma * np.linspace(0.7, 1.8, 60)
            heights = likelihood.log_likelihood(sums.n, sums.rss, sigmas)
            layers = [
                Layer("line", {"x": sigmas, "y": heights}, palette.FIT),
                upright_line(best_sigma, palette.FIT),
                upright_line(unbiased),
            ]
            caption = (
                "The likelihood peaks at RSS / n, which runs low: the line was fitted to these very "
                "rows. Dividing by n − p, here with p = 2, removes that bias."
            )
            show.chart(
                Chart(
                    "Log-likelihood in σ",
                    axis_over("σ", sigmas),
                    axis_over("Log-likelihood", heights),
                    layers,
                    height=220,
                    caption=caption,
                )
            )

    def maths(self) -> None:
        sums, sigma = self.sums, self.sigma
        sse = float(sums.sse(self.line.slope, self.line.height))
        step(
            "Suppose each y is normal around the line, with the same σ, independently of the others.",
            r"L = \prod_{i=1}^n \frac{1}{\sigma\sqrt{2\pi}} \exp\left(-\frac{(y_i - a - b "
            r"x_i)^2}{2\sigma^2}\right)",
        )
        step(
            "The logarithm turns the product into a sum. With your line and your σ:",
            rf"\ell = -n \ln(\sigma\sqrt{{2\pi}}) - \frac{{SSE}}{{2\sigma^2}} = -{sums.n} "
            rf"\ln({tex(sigma)}\sqrt{{2\pi}}) - "
            rf"\frac{{{tex(sse)}}}{{2 \times {tex(sigma)}^2}} = "
            rf"{tex(float(likelihood.log_likelihood(sums.n, sse, sigma)))}",
        )
        step(
            "The line enters only through SSE, so the most likely line is the least-squares line. Then the "
            "derivative in σ is zero at:",
            rf"\hat\sigma^2 = \frac{{RSS}}{{n}} = \frac{{{tex(sums.rss)}}}{{{sums.n}}} = "
            rf"{tex(sums.rss / sums.n)}"
            rf"\qquad \ell_{{\max}} = {tex(self.model.summary.log_likelihood)}",
        )
