"""Charts of a fitted model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Array
from core.checks import Check, drawn_caption, drawn_positions
from core.comparison import Comparison
from core.design.rows import level_label
from core.formatting import number, percent
from core.model.curves import Held, effect_curve, partners, profile, typical_values
from core.model.model import Model
from core.wording.equation import predicted_amount

from . import categories, palette
from .plot import Axis, Chart, Layer, axis_over, category_axis, level_line, point_size, upright_line

_TWO_GROUPS = ("0", "1")


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows that a model's charts draw."""

    model: Model
    positions: Array
    observed: Array
    identity: dict[str, Any]  # each one's row number and label

    @property
    def caption(self) -> str:
        return drawn_caption(len(self.positions), self.model.n)

    def numbers(self, name: str) -> Array:
        return self.model.numbers(name, self.positions)

    def groups(self, name: str, levels: Sequence[str]) -> Array:
        return self.model.level_positions(name, levels, self.positions)

    def points(self, x: Array, y: Array, label: str | None = None, **fields: Array) -> Layer:
        return Layer(
            "points", {"x": x, "y": y, **self.identity, **fields}, label=label, size=point_size(len(x))
        )

    def axis(self, name: str, *also: Any, margin: float = 0.05) -> Axis:
        inputs, title = self.model.inputs, self.model.codebook.title(name)
        if name in inputs.yes_or_no:
            return category_axis(_TWO_GROUPS, title, downward=False)
        span = inputs.ranges.get(name, self.observed)
        return axis_over(title, span, *also, date=self.model.is_date(name), margin=margin)


def sample_of(model: Model, label: str | None) -> Sample:
    positions = drawn_positions(model)
    identity: dict[str, Any] = {"row": model.row_labels[positions].to_numpy()}
    if label is not None:
        identity["name"] = row_names(model.cells([label], positions)[label])
    return Sample(model, positions, model.observed(positions), identity)


def row_names(labels: "pd.Series[Any]") -> list[str]:
    return ["" if pd.isna(label) else level_label(label) for label in labels]


def response_title(model: Model) -> str:
    amount = predicted_amount(model) if model.spec.exposure else model.codebook.title(model.response)
    return model.words.estimate_axis.format(response=amount, event=model.event)


def curve_layers(curve: pd.DataFrame, level: float | None = None, prediction: bool = False) -> list[Layer]:
    """A fitted curve over its bands. With a level, they are named in the legend."""
    shared = {"x": curve.x.to_numpy()}
    if "group" in curve:
        shared["group"] = pd.factorize(curve.group)[0]
    fit = None
    if level is not None and "group" not in curve:
        fit = f"Fit, with {percent(level)} bands" if prediction else f"Fit, with {percent(level)} band"

    def band(kind: str, opacity: float) -> Layer:
        ends = {"y": curve[f"{kind}_low"].to_numpy(), "y2": curve[f"{kind}_high"].to_numpy()}
        return Layer("band", shared | ends, palette.FIT, opacity=opacity)

    line = Layer("line", shared | {"y": curve.estimate.to_numpy()}, palette.FIT, fit)
    return [*([band("pred", 0.08)] if prediction else []), band("conf", 0.2), line]


def group_names(curve: pd.DataFrame, by: str | None) -> tuple[str, ...]:
    groups = curve.group.unique() if by is not None else ()
    return tuple(group if isinstance(group, str) else f"{by} = {number(group)}" for group in groups)


def position_on(axis: Axis, value: float | str) -> float:
    """NaN for a level that the axis has no room for."""
    if not isinstance(value, str):
        return value
    return axis.labels.index(value) if value in axis.labels else np.nan


def effect_chart(
    model: Model, name: str, curve: pd.DataFrame, by: str | None = None, height: int = 240
) -> Chart:
    estimate, low, high = (curve[name].to_numpy() for name in ("estimate", "conf_low", "conf_high"))
    y = axis_over(response_title(model), estimate, low, high)
    book = model.codebook
    title, groups = f"Effect of {book.label(name)}", group_names(curve, by and book.label(by))
    # The name of a number's group already holds its column.
    grouped_by = book.label(by) if by and any(isinstance(each, str) for each in curve.group[:1]) else ""
    if name in model.inputs.ranges and name not in model.inputs.yes_or_no:
        x = axis_over(book.title(name), model.inputs.ranges[name], date=model.is_date(name), margin=0.02)
        return Chart(title, x, y, curve_layers(curve), groups, height, grouped_by=grouped_by)
    at, levels = pd.factorize(curve.x.map(level_label))
    shared: dict[str, Any] = {"x": at}
    if groups:
        group = pd.factorize(curve.group)[0]
        shared = {"x": at + 0.4 * (group - group.mean()) / len(groups), "group": group}
    layers = [
        Layer("segments", shared | {"y": low, "y2": high}, palette.FIT, size=2.5),
        *([Layer("line", shared | {"y": estimate}, size=1)] if groups else []),
        Layer("points", shared | {"y": estimate}, palette.FIT, size=60, opacity=1),
    ]
    x = category_axis(list(levels), book.title(name), downward=False)
    return Chart(title, x, y, layers, groups, height, grouped_by=grouped_by)


def typical_effect(model: Model, name: str, level: float) -> Chart:
    """With the others at typical values, and separate lines for one that it interacts with."""
    held = typical_values(model, model.inputs.varied if name in model.inputs.varied else None)
    return _effect_at(model, name, held, level)


def _effect_at(model: Model, name: str, held: Held, level: float, curve: pd.DataFrame | None = None) -> Chart:
    by = next(iter(partners(model, name)), None)
    curve = effect_curve(model, name, held, level, by) if curve is None else curve
    others = (
        "The other predictors are at their median or commonest value." if held.keys() - {name, by} else ""
    )
    return replace(effect_chart(model, name, curve, by), conditions=others)


def typical_effects(model: Model, names: Sequence[str], level: float) -> list[Chart]:
    """Of some of `model.inputs.varied`. On one vertical axis, so that a steeper line is a stronger effect."""
    held = typical_values(model, model.inputs.varied)
    # A prediction costs by the call, and these need only the few points that one call gives them all.
    plain = [name for name in names if name in model.spec.terms and not partners(model, name)]
    curves = dict(zip(plain, profile(model, plain, held, level)[1:], strict=True))
    charts = [_effect_at(model, name, held, level, curves.get(name)) for name in names]
    ends = [end for chart in charts if not chart.is_empty for end in (chart.y.low, chart.y.high)]
    return [replace(chart, y=axis_over(chart.y.title, ends, margin=0)) for chart in charts]


def comparison_chart(comparison: Comparison) -> Chart:
    table = comparison.table.sort_values("cv_error", kind="stable")
    error, spread = table.cv_error, table.cv_std_error
    ends = pd.DataFrame({"estimate": error, "conf_low": error - spread, "conf_high": error + spread})
    title = f"Held-out {comparison.measure} ± one standard error (lower is better)"
    return categories.intervals("Held-out error", list(table.model), ends, title, zero=False)


def coefficient_plot(table: pd.DataFrame, x_title: str, height: int = 0) -> Chart:
    """Of a coefficient table without its intercept; of a long one, the largest."""
    most = (height - 60) // 16 if height else categories.MOST_ROWS
    shown = (
        table if len(table) <= most else table.loc[table.estimate.abs().nlargest(most).index.sort_values()]
    )
    chart = categories.intervals("Coefficients", list(shown.term), shown, x_title, height=height)
    if len(shown) < len(table):
        return replace(chart, caption=f"The {len(shown)} largest of {len(table):,}. ")
    return chart


def actual_against_predicted(sample: Sample) -> Chart:
    model = sample.model
    predicted, name = model.predicted(sample.positions), model.response
    if model.has_classes:
        classes = category_axis([model.non_event, model.event], model.codebook.title(name), downward=False)
        points = sample.points(predicted, sample.observed + jitter(len(predicted), 0.3))
        return Chart(
            "Actual against predicted",
            Axis(response_title(model), -0.02, 1.02),
            classes,
            [points],
            caption=sample.caption,
        )
    both = sample.axis(name, predicted)
    diagonal = Layer(
        "line", {"x": [both.low, both.high], "y": [both.low, both.high]}, palette.FIT, "Perfect prediction"
    )
    layers = [diagonal, sample.points(predicted, sample.observed)]
    return Chart(
        "Actual against predicted",
        replace(both, title=f"Predicted {both.title}"),
        both,
        layers,
        caption=sample.caption,
    )


def jitter(count: int, reach: float) -> Array:
    return np.random.default_rng(0).uniform(-reach, reach, count)


def check_chart(check: Check, labels: "pd.Series[Any] | None" = None) -> Chart:
    plot, table = check.plot, check.plot.table
    colour = palette.FIT if check.verdict == "ok" else palette.ALERT
    if plot.kind == "bars":
        chart = categories.bars(check.title, list(table.label), table.value, plot.y_title, palette.DATA)
        limit = [] if isinstance(plot.guide, pd.DataFrame) else [plot.guide]
        layers = [*chart.layers, *(upright_line(value, colour) for value in limit)]
        x = axis_over(plot.y_title, table.value, [0], limit, margin=0.02)
        return replace(chart, x=x, layers=layers, caption=plot.caption)
    fields: dict[str, Any] = {name: table[name] for name in ("x", "y", "row")}
    if labels is not None:
        fields["name"] = row_names(labels.loc[table.row])
    if isinstance(plot.guide, pd.DataFrame):
        guide = Layer("line", {"x": plot.guide.x, "y": plot.guide.y}, colour)
    else:
        guide = level_line(plot.guide, colour)
    layers = [Layer("points", fields, size=0.7 * point_size(len(table))), guide]
    x, y = (
        axis_over(plot.x_title, table.x, date=plot.is_dated),
        axis_over(plot.y_title, table.y, guide.table["y"]),
    )
    return Chart(check.title, x, y, layers, height=220, caption=plot.caption)
