"""The prediction along one predictor, with the others held where the user has set them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from core.arrays import Array
from core.messages import quoted
from core.model.curves import Held, adjusted_points, effect_curve, held_frame, partners
from core.model.model import Model

from . import fits, palette
from .plot import Axis, Chart, Layer, axis_over, marker

_STRAIGHT_POINTS, _BENT_POINTS = 40, 150


def observed_rates(model: Model, varied: str, held: Held, seen: pd.DataFrame) -> tuple[Array, Array]:
    """The x and y of each group of rows in `seen`, on the scale of the curve at `held`."""
    xs = seen.x.to_numpy()
    expected = model.predict(held_frame(held, len(xs), {varied: xs})).estimate
    return xs, seen.ratio.to_numpy() * expected.to_numpy()


@dataclass(frozen=True, eq=False)
class Slice:
    model: Model
    varied: str
    held: Held
    level: float

    @cached_property
    def by(self) -> str | None:
        """A predictor that the varied one interacts with. It gets several lines."""
        return next(iter(partners(self.model, self.varied)), None)

    @cached_property
    def predicted(self) -> float:
        """At the held values."""
        return float(self.model.predict(held_frame(self.held, 1, {}), self.level).estimate.iloc[0])

    @property
    def can_adjust(self) -> bool:
        return len(self.held) > 1 and self.varied in self.model.inputs.ranges and self.by is None

    def among_rows(self, sample: fits.Sample, adjusted: bool) -> Chart:
        """`adjusted` moves each row to where it would be if its other predictors were as held."""
        curve, chart = self._fit
        if adjusted:
            moved = adjusted_points(self.model, self.varied, self.held, sample.positions)
            points = sample.points(sample.numbers(self.varied), moved)
        else:
            points = self._rows(sample, chart)
        layers = [points, *chart.layers, self._marker(chart.x)]
        y = sample.axis(self.model.response, curve.estimate, margin=0.12)
        return replace(chart, title="Prediction", y=y, layers=layers, caption=sample.caption)

    def among_rates(self, seen: pd.DataFrame) -> Chart:
        """`seen` is from `observed_over_expected`."""
        (curve, chart), (xs, y) = self._fit, observed_rates(self.model, self.varied, self.held, seen)
        if chart.x.labels:  # a little aside, clear of the fit's own points
            xs = np.array([fits.position_on(chart.x, x) + 0.15 for x in xs])
        points = Layer("points", {"x": xs, "y": y}, label="Observed, in groups of rows", size=55, opacity=0.9)
        tops = np.minimum(curve.conf_high, 3 * curve.estimate.max())
        return replace(
            chart,
            title="Expected count",
            y=axis_over(chart.y.title, [0], y, curve.estimate, tops),
            layers=[*chart.layers, points, self._marker(chart.x)],
            caption=self._adjustment(),
        )

    @cached_property
    def _fit(self) -> tuple[pd.DataFrame, Chart]:
        points = _STRAIGHT_POINTS if self.varied in self.model.spec.terms else _BENT_POINTS
        curve = effect_curve(self.model, self.varied, self.held, self.level, self.by, points)
        return curve, fits.effect_chart(self.model, self.varied, curve, self.by, height=340)

    def _marker(self, x: Axis) -> Layer:
        return marker(fits.position_on(x, self.held[self.varied]), self.predicted, palette.GUESS)

    def _rows(self, sample: fits.Sample, chart: Chart) -> Layer:
        """In the colour of their line, where each level of a category has one."""
        if chart.x.labels:
            at = sample.groups(self.varied, chart.x.labels)
            x = np.where(at < 0, np.nan, at + fits.jitter(len(at), 0.25))
        else:
            x = sample.numbers(self.varied)
        fields = {}
        if self.by is not None and self.by in self.model.inputs.levels:
            groups = sample.groups(self.by, chart.groups)
            fields = {"group": groups} if (groups >= 0).all() else {}
        return replace(sample.points(x, sample.observed, None, **fields), opacity=0.45)

    def _adjustment(self) -> str:
        if len(self.held) == 1:
            return ""
        if self.by is not None and isinstance(level := self.held.get(self.by), str):
            return f"The points are adjusted for the other predictors, as if all rows were {quoted(level)}."
        return "The points are adjusted for the other predictors."
