"""Guessing the least-squares line, with each error drawn as a square."""

from core.formatting import number
from core.lessons.line import Line, line_sums
from core.model.curves import fitted_curve
from core.model.model import Model

from ...charts import lines, palette
from ...charts.fits import curve_layers
from ...charts.plot import Chart
from ...render import show
from ...render.markup import defined
from ...state.cache import cached
from ...state.models import drawn_rows
from ...state.simulation import simulation
from ...widgets.controls import switch
from ..model import stage
from . import guess


def play(model: Model, level: float) -> Line | None:
    """Gives the user's line, or None while they keep the answer hidden."""
    response, (predictor,) = model.response, model.spec.predictors
    sums, sample = line_sums(model), drawn_rows(model)
    top, controls, main, side = stage.stage()
    with controls:
        line = guess.guess_line(sums, sums.through_means(0.6 * sums.best.slope))
        guess.snap_button(sums.best)
        squares = switch("squares", "Your errors as squares", True)
        revealed = switch("best", "The best line", True)
        bands = revealed and switch("bands", "Prediction band", help="Where a new row will probably lie.")
    yours = defined("your_sse", number(float(sums.sse(line.slope, line.height))), palette.GUESS)
    if revealed:
        stage.headline(top, model, yours, defined("best_sse", number(sums.rss), palette.FIT))
    else:
        stage.announce(top, f"Your line: {_equation(response, predictor, line)}", [yours])

    x, axes = sample.numbers(predictor), (sample.axis(predictor), sample.axis(response, margin=0.1))
    layers = [lines.squares(x, sample.observed, line.at(x), palette.GUESS)] if squares else []
    if revealed:
        curve = cached(fitted_curve, model, level)
        layers += curve_layers(curve, level, bands)
        layers += stage.truth(simulation(), response, predictor, curve.x)
    layers += [lines.across(axes[0], line, palette.GUESS, "Your line"), sample.points(x, sample.observed)]
    caption = sample.caption + lines.squares_caption(len(x)) if squares else sample.caption
    with main:
        show.chart(Chart("Points and lines", *axes, layers, caption=caption), selectable=True)
    with side:
        if not revealed:
            show.caption("Switch on “The best line” to see the answer, this chart and the tabs.")
            return None
        show.chart(guess.surface("Lines of equal SSE", sums, line))
    return line


def _equation(response: str, predictor: str, line: Line) -> str:
    sign = "−" if line.slope < 0 else "+"
    return f"{response} = {number(line.intercept)} {sign} {number(abs(line.slope))} × {predictor}"
