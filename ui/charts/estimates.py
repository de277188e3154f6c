"""Charts of odds ratios, adjusted means and simple slopes."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pandas as pd

from core.formatting import percent
from core.inference import adjusted_means
from core.inference.slopes import Moderation
from core.inference.steps import Steps, per_step
from core.model.labels import with_labels
from core.model.model import Model
from core.reporting.notes import model_notes

from . import categories, palette
from .fits import coefficient_plot, curve_layers, response_title
from .plot import Axis, Chart, Layer, axis_over, category_axis, level_line, marker, upright_line

_MOST_AT_EACH_END = 50
_LARGEST_LOG = 230.0  # a ratio beyond 1e100 is drawn at the edge


def forest(model: Model, steps: Steps, level: float, height: int = 0) -> Chart:
    """On a log axis, where a halving is as far from 1 as a doubling."""
    table = per_step(model, steps, level).iloc[int(model.spec.intercept) :]
    name = model.words.ratio or "Ratio"
    logs = coefficient_plot(table.assign(term=table["label"]), name, height)

    def ratio(values: object) -> np.ndarray:
        return np.asarray(np.exp(np.clip(np.asarray(values, float), -_LARGEST_LOG, _LARGEST_LOG)))

    layers = [
        replace(
            layer, table={key: ratio(own) if key in ("x", "x2") else own for key, own in layer.table.items()}
        )
        for layer in logs.layers
    ]
    low, high = ratio([logs.x.low, logs.x.high])
    title = f"{name} ({percent(level)} CI)" if model.has_tests else name
    x, notes = Axis(title, low, high, "log"), " ".join(model_notes(model))
    return replace(logs, title=f"{name}s", x=x, layers=layers, conditions=notes)


def means_chart(model: Model, factor: str, level: float) -> Chart:
    means = adjusted_means(model, factor, level, "response")
    shown = means.head(categories.MOST_ROWS)
    x_title = f"{response_title(model)}, with {percent(level)} interval"
    chart = categories.intervals(
        f"Adjusted means by {model.codebook.label(factor)}", list(shown["level"]), shown, x_title, zero=False
    )
    caption = f"The first {len(shown)} of {len(means):,} levels." if len(shown) < len(means) else ""
    return replace(chart, caption=caption, height=max(chart.height, 200))


def ranked_groups(model: Model, level: float) -> Chart:
    """A random intercept's groups in order of their effects: a caterpillar plot."""
    ranked, caption = model.groups.sort_values("effect", kind="stable"), ""
    if len(ranked) > 2 * _MOST_AT_EACH_END:
        caption = (
            f"The {_MOST_AT_EACH_END} lowest and the {_MOST_AT_EACH_END} highest of {len(ranked):,} groups."
        )
        ranked = pd.concat([ranked.head(_MOST_AT_EACH_END), ranked.tail(_MOST_AT_EACH_END)])
    at, reach = np.arange(len(ranked)), NormalDist().inv_cdf((1 + level) / 2) * ranked.std_error
    low, high = ranked.effect - reach, ranked.effect + reach
    layers = [
        level_line(0),
        Layer("segments", {"x": at, "y": low, "y2": high}, palette.FIT, size=1.5),
        Layer("points", {"x": at, "y": ranked.effect}, palette.FIT, size=30, opacity=1),
    ]
    x = category_axis(list(ranked["group"]), model.codebook.title(str(model.spec.group)), downward=False)
    y = axis_over(f"Effect, with {percent(level)} interval", low, high, [0])
    return Chart("The groups in order", x, y, layers, height=380, caption=caption)


def slope_chart(moderation: Moderation, term: str, level: float) -> Chart:
    """Of one of its terms: along a number with the Johnson-Neyman limits, or else at each level."""
    model, by, title = moderation.model, moderation.by, "Simple slopes"
    [label], by_label = with_labels(model, pd.DataFrame({"term": [term]})).term, model.codebook.label(by)
    y_title = label if moderation.column in model.levels else f"Slope of {label}"
    if not moderation.is_continuous:
        slopes = moderation.slopes(None, level)
        shown = slopes[slopes["term"] == term].head(categories.MOST_ROWS)
        return categories.intervals(title, [f"{by_label} = {at}" for at in shown["at"]], shown, y_title)
    slopes = moderation.slopes(np.linspace(*model.ranges[by], 80), level)
    curve = slopes[slopes["term"] == term].rename(columns={"at": "x"})
    regions = moderation.regions(level)
    regions = regions[regions["term"] == term]
    x = axis_over(model.codebook.title(by), model.ranges[by], date=model.is_date(by), margin=0.02)
    y = axis_over(y_title, curve["conf_low"], curve["conf_high"], curve["estimate"], [0])
    clear = regions[regions["sign"] != 0]
    shade = {"x": clear["low"], "x2": clear["high"], "y": [y.low] * len(clear), "y2": [y.high] * len(clear)}
    layers = [
        Layer("boxes", shade, palette.GUIDE, opacity=0.16),
        level_line(0),
        *map(upright_line, regions["high"].iloc[:-1]),
        *curve_layers(curve, level),
    ]
    caption = "In the shaded part the interval leaves out zero (the Johnson-Neyman region)."
    return Chart(title, x, y, layers, height=300, caption=caption)


def with_chosen_slope(chart: Chart, slope: "pd.Series[float]") -> Chart:
    at = slope["at"]
    limits = Layer(
        "segments", {"x": [at], "y": [slope["conf_low"]], "y2": [slope["conf_high"]]}, palette.GUESS, size=2.5
    )
    return replace(chart, layers=[*chart.layers, limits, marker(at, slope["estimate"], palette.GUESS)])
