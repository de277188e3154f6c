"""Gradient descent, seen four ways. Axes ignore the path, so that a diverging one leaves the picture."""

from dataclasses import replace

import numpy as np

from core.arrays import Array
from core.lessons.descent import STEPS, Landscape
from core.lessons.line import Line

from . import palette
from .fits import Sample
from .lines import across
from .plot import Axis, Chart, Layer, axis_over, level_line, marker

_STEP_AXIS = Axis("Step", 0, STEPS)
_MOST_LINES = 12


def path_on_contours(land: Landscape, path: Array, at: int) -> Chart:
    (intercept, slope), walked = land.best, {"x": path[: at + 1, 1], "y": path[: at + 1, 0]}
    standardised = bool(land.origins.any())
    reach = np.abs(land.best) + 0.25 * np.linalg.norm(land.target) / np.linalg.norm(land.root, axis=0)
    reach = np.full(2, reach.max()) if standardised else reach
    x = axis_over(
        "Slope, per SD" if standardised else "Slope",
        [slope - 1.5 * reach[1], slope + 1.5 * reach[1]],
        margin=0,
    )
    y = axis_over(
        "Height at the mean" if standardised else "Intercept", [intercept - reach[0], intercept + reach[0]]
    )
    layers = [
        Layer("region", land.contours(), palette.FIT),
        marker(slope, intercept, palette.FIT, "The formula's answer"),
        Layer("line", walked, palette.GUESS, "Descent", size=1.5),
        Layer("points", walked, palette.GUESS, size=12),
        marker(path[at, 1], path[at, 0], palette.GUESS),
    ]
    return Chart("The path on the loss contours", x, y, layers)


def moving_line(land: Landscape, sample: Sample, weights: Array) -> Chart:
    response, predictor = land.model.spec.columns
    x = sample.axis(predictor)

    def line(of: Array, colour: str) -> Layer:
        intercept, slope = land.in_user_units(of)
        return across(x, Line(slope, intercept), colour)

    points = sample.points(sample.numbers(predictor), sample.observed)
    layers = [replace(points, size=12), line(land.best, palette.FIT), line(weights, palette.GUESS)]
    return Chart(
        "The line at this step", x, sample.axis(response, [0]), layers, height=165, caption=sample.caption
    )


def loss_curve(land: Landscape, losses: Array, at: int, height: int) -> Chart:
    floor = max(land.least, 1e-12 * losses[0])
    steps, shown = np.arange(len(losses)), np.maximum(losses, floor)
    layers = [
        level_line(floor, palette.FIT),
        Layer("line", {"x": steps, "y": shown}, palette.GUESS, size=1, opacity=0.35),
        Layer("line", {"x": steps[: at + 1], "y": shown[: at + 1]}, palette.GUESS),
        marker(at, shown[at], palette.GUESS),
    ]
    return Chart(
        "Loss by step", _STEP_AXIS, Axis("Loss", floor / 2, 20 * losses[0], "log"), layers, height=height
    )


def convergence(land: Landscape, path: Array, at: int) -> Chart:
    """The largest coefficients, per SD of their predictor so that they share an axis."""
    spreads = np.linalg.norm(land.root[1:, 1:], axis=0)
    targets = land.best[1:] * spreads
    shown = np.sort(np.argsort(-np.abs(targets))[:_MOST_LINES])
    groups, weights = np.arange(len(shown)), (path[:, 1:] * spreads)[:, shown]

    def lines(steps: int) -> dict[str, Array]:
        x, y = np.tile(np.arange(steps), len(shown)), weights[:steps].T.ravel()
        return {"x": x, "y": y, "group": np.repeat(groups, steps)}

    layers = [
        Layer("across", {"y": targets[shown], "group": groups}, size=1, dashed=True),
        Layer("line", lines(len(path)), size=0.5),
        Layer("line", lines(at + 1), size=2.5),
    ]
    names = tuple(land.model.spec.predictors[position] for position in shown)
    y = axis_over("Coefficient, per SD", targets, [0], margin=0.2)
    return Chart(
        "Coefficients by step",
        _STEP_AXIS,
        y,
        layers,
        names,
        caption="Thin lines are still to come; dashed ones are the formula's answers.",
    )
