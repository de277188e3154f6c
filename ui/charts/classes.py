"""Charts of a yes/no model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Array
from core.lessons.boundary import Field, Sigmoid, log_odds, probability_field
from core.lessons.line import Line
from core.model.classification import Confusion, Ranking
from core.model.curves import fitted_curve

from . import lines, palette
from .fits import Sample, effect_chart, jitter, response_title
from .plot import Axis, Chart, Layer, axis_over, level_line, marker

_CHANCE = Layer("line", {"x": [0, 1], "y": [0, 1]}, palette.GUIDE, size=1, dashed=True)


def _by_class(sample: Sample, chart: Chart) -> Chart:
    model = sample.model
    classes = str(model.non_event), str(model.event)
    return replace(chart, groups=classes, grouped_by=model.codebook.label(model.response))


def probability_curve(
    sample: Sample, x: Axis, at: Array, xs: Array, fitted: Array, threshold: float, *more: Layer
) -> Chart:
    fit = Layer("line", {"x": xs, "y": fitted}, palette.FIT, "Fit")
    return _among_classes(sample, x, at, threshold, fit, *more)


def _among_classes(sample: Sample, x: Axis, at: Array, threshold: float, *more: Layer) -> Chart:
    """The rows stand at 0 and 1, spread a little so that they do not hide one another."""
    points = sample.points(at, sample.observed + jitter(len(at), 0.035), group=sample.observed)
    layers = [
        level_line(threshold, palette.GUESS),
        replace(points, opacity=0.45),
        *more,
    ]
    y = Axis(response_title(sample.model), -0.07, 1.07)
    caption = f"Above the dashed threshold, a row is called an event. {sample.caption}"
    return _by_class(sample, Chart("Probabilities", x, y, layers, caption=caption))


def two_groups(sample: Sample, level: float, threshold: float) -> Chart:
    """Of a model whose one predictor is 0 or 1, and so has no curve between the two."""
    (name,) = sample.model.spec.predictors
    chart = effect_chart(sample.model, name, fitted_curve(sample.model, level))
    across = sample.numbers(name) + jitter(len(sample.positions), 0.25)[::-1]
    return _among_classes(sample, chart.x, across, threshold, *chart.layers)


def along_the_score(sample: Sample, threshold: float) -> Chart:
    # Separated rows have no finite log-odds, and would squeeze the others into a corner.
    furthest = 8 if sample.model.is_separated else 30
    scores = np.clip(sample.model.linear_predictor(sample.positions), -furthest, furthest)
    x = axis_over("The model's log-odds", scores, [-3, 3])
    # The curve is flat beyond ±7. It runs far out, since the screen may hold a wider axis still.
    xs = np.array([-100, *np.linspace(-7, 7, 120), 100])
    return probability_curve(sample, x, scores, xs, sample.model.in_own_units(xs), threshold)


def straightened(sigmoid: Sigmoid, binned: dict[str, Array], x: Axis, guess: Line, threshold: float) -> Chart:
    layers = [
        level_line(float(log_odds(np.array(threshold))), palette.GUESS),
        lines.across(x, sigmoid.best, palette.FIT, "Fit"),
        lines.across(x, guess, palette.GUESS, "Your curve"),
        Layer("points", binned, label="Observed, in ten bins", size=70),
    ]
    y = axis_over("Log-odds", binned["y"], [-4, 4], margin=0.2)
    return Chart("Log-odds", x, y, layers, caption="On this scale the S-curve is a straight line.")


def field_of(sample: Sample) -> tuple[Field, Chart]:
    across, up = sample.model.spec.predictors
    x, y = (replace(sample.axis(name), loose=False) for name in (across, up))
    field = probability_field(sample.model, (x.low, x.high), (y.low, y.high))
    layers = [
        Layer("boxes", field.cells(), opacity=0.24),
        sample.points(sample.numbers(across), sample.numbers(up), group=sample.observed),
    ]
    return field, _by_class(sample, Chart("The probability field", x, y, layers, caption=sample.caption))


def with_boundary(field: Field, chart: Chart, threshold: float) -> Chart:
    return replace(
        chart,
        layers=[
            *chart.layers,
            Layer("line", field.boundary(threshold), palette.FIT, "Decision boundary", size=3),
        ],
    )


def roc_curve(roc: pd.DataFrame, confusion: Confusion) -> Chart:
    layers = [
        _CHANCE,
        Layer("line", {"x": roc.false_positive_rate, "y": roc.recall}, palette.FIT, "ROC curve"),
        marker(confusion.false_positive_rate, confusion.recall, palette.GUESS, "Your threshold"),
    ]
    return Chart("ROC curve", Axis("False positive rate", -0.03, 1.03), Axis("Recall", -0.03, 1.03), layers)


def calibration(training: Ranking, held_out: Ranking) -> Chart:
    layers = [_CHANCE]
    for ranking, colour, label in (
        (training, palette.FIT, "Training"),
        (held_out, palette.ALERT, "Held out"),
    ):
        bins = ranking.calibration()
        table = {"x": bins.predicted, "y": bins.observed}
        sizes = 20 + 200 * bins.rows / bins.rows.max()
        layers += [
            Layer("line", table, colour, label, size=1.2),
            Layer("points", table | {"size": sizes}, colour),
        ]
    axes = Axis("Predicted probability", -0.03, 1.03), Axis("Share that were events", -0.03, 1.03)
    return Chart(
        "Calibration",
        *axes,
        layers,
        height=300,
        caption="On the diagonal, 30% means 30%. Larger points hold more rows.",
    )
