"""Fitting a logistic curve of one predictor by hand."""

import numpy as np

from core.formatting import number
from core.lessons.boundary import Sigmoid, sigmoid_of
from core.lessons.line import Line
from core.model.model import Model

from ...charts import classes, palette
from ...charts.plot import Chart, Layer
from ...render import show
from ...render.markup import Figure
from ...state.cache import cached
from ...state.data import roles
from ...state.models import drawn_rows
from ...state.slots import reset_on_change
from ...widgets.controls import segments
from . import guess


def applies_to(model: Model) -> bool:
    """One plain number that varies, and a finite fit."""
    spec = model.spec
    if not spec.intercept or len(spec.terms) != 1 or spec.terms[0] not in roles().numbers:
        return False
    low, high = model.ranges[spec.predictors[0]]
    return bool(low < high and np.isfinite(model.estimates).all())


def by_hand(model: Model, threshold: float) -> Chart:
    """Draws the user's own sliders, and returns the chart that they move."""
    sample, sigmoid, (name,) = drawn_rows(model), cached(sigmoid_of, model), model.spec.predictors
    reset_on_change((model.spec.columns, model.event), "slope", "height")
    best = sigmoid.best
    line = guess.guess_line(sigmoid, Line(best.slope / 3, best.height / 3, best.anchor))
    guess.snap_button(best)
    show.figures(Figure("Your log loss", number(cached(Sigmoid.log_loss, sigmoid, line), 3), palette.GUESS))
    x = sample.axis(name)
    if segments("view", "Scale", {"probability": "Probability", "log_odds": "Log-odds"}) == "log_odds":
        return classes.straightened(sigmoid, cached(Sigmoid.binned, sigmoid), x, line, threshold)
    xs = np.linspace(x.low, x.high, 120)
    yours = Layer("line", {"x": xs, "y": model.in_own_units(line.at(xs))}, palette.GUESS, "Your curve")
    return classes.probability_curve(
        sample, x, sample.numbers(name), xs, model.in_own_units(best.at(xs)), threshold, yours
    )
