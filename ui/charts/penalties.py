"""Coefficients and held-out error along a penalty's path."""

from dataclasses import replace

import numpy as np

from core.path import PenaltyPath

from . import palette
from .plot import Axis, Chart, Layer, axis_over, upright_line

_MOST_NAMED, _MOST_DRAWN = 8, 60


def coefficient_paths(path: PenaltyPath) -> Chart:
    spec = path.spec
    standardised = spec.penalty is not None and spec.penalty.standardize
    values = (path.coefficients.to_numpy() * (path.scales.to_numpy() if standardised else 1)).T[
        spec.intercept :
    ]
    names = path.coefficients.columns[spec.intercept :]
    by_size = np.argsort(-np.abs(values).sum(axis=1))
    named, others = np.sort(by_size[:_MOST_NAMED]), by_size[_MOST_NAMED:_MOST_DRAWN]

    def lines(chosen: np.ndarray, field: str, size: float) -> Layer:
        which = np.repeat(np.arange(len(chosen)), len(path.alphas))
        return Layer(
            "line",
            {"x": np.tile(path.alphas, len(chosen)), "y": values[chosen].ravel(), field: which},
            size=size,
        )

    y = axis_over("Coefficient, per SD" if standardised else "Coefficient", values, [0])
    caption = "The smaller ones are grey." if len(others) else ""
    if len(values) > _MOST_DRAWN:
        caption += f" The {_MOST_DRAWN} largest are drawn."
    layers = [lines(others, "series", 0.8), lines(named, "group", 2)]
    return Chart("Coefficient paths", _alpha_axis(path), y, layers, tuple(names[named]), caption=caption)


def validation_curve(path: PenaltyPath) -> Chart:
    errors = path.errors
    low, high = errors.error - errors.std_error, errors.error + errors.std_error

    def mark(alpha: float, label: str, colour: str) -> Layer:
        return Layer(
            "points", {"x": [alpha], "y": errors.error[errors.alpha == alpha][:1]}, colour, label, 120, 1
        )

    layers = [
        Layer("band", {"x": errors.alpha, "y": low, "y2": high}, palette.ALERT),
        Layer("line", {"x": errors.alpha, "y": errors.error}, palette.ALERT),
        mark(path.best_alpha, "Best", palette.ALERT),
        mark(path.one_se_alpha, "One SE", palette.DATA),
    ]
    y = axis_over(f"Held-out {path.loss.mean_label}", low, np.minimum(high, 2 * high[0]))
    return Chart("Cross-validation", _alpha_axis(path), y, layers)


def at_alpha(chart: Chart, alpha: float) -> Chart:
    return replace(chart, layers=[*chart.layers, upright_line(alpha, palette.GUESS, dashed=False)])


def _alpha_axis(path: PenaltyPath) -> Axis:
    return Axis("Alpha", path.alphas[-1] / 1.1, path.alphas[0] * 1.1, "log")
