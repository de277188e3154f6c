"""One predictor: the five sums that decide everything about a straight line."""

import math
import zlib
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..messages import FitlineError, quoted
from ..model.model import Model
from .surfaces import Table, ellipses

Ranges = tuple[tuple[float, float], tuple[float, float]]


def round_to(value: float, scale: float) -> float:
    """Round to the power of ten at or below `scale`."""
    return float(round(value, -math.floor(math.log10(scale))))


def anchor_for(mean: float, spread: float) -> float:
    """Where a line's height is set: at 0, unless that is so far away that a tilt would fling it off."""
    return 0.0 if abs(mean) < 4 * spread else round_to(mean, spread)


def guess_ranges(best: "Line", reach: tuple[float, float], mean_x: float) -> Ranges:
    """For a slope and a height, each with the answer well away from its middle and its ends.

    Where it lies is drawn from the predictor's mean, so it stays put while only the response changes.
    """
    random = np.random.default_rng(zlib.crc32(f"{mean_x:.6g}".encode()))
    shifts = random.choice([-1, 1], 2) * random.uniform(0.25, 0.55, 2)
    slopes, heights = (
        (float(answer + room * (shift - 1)), float(answer + room * (shift + 1)))
        for answer, room, shift in zip((best.slope, best.height), reach, shifts, strict=True)
    )
    return slopes, heights


@dataclass(frozen=True)
class Line:
    slope: float
    height: float
    anchor: float = 0.0
    is_dated: bool = False  # x counts days

    def at(self, x: Array) -> Array:
        return np.asarray(self.height + self.slope * (x - self.anchor))

    @property
    def intercept(self) -> float:
        return self.height - self.slope * self.anchor


@dataclass(frozen=True)
class LineSums:
    n: float
    mean_x: float
    mean_y: float
    sxx: float
    sxy: float
    rss: float
    is_dated: bool = False

    @property
    def tss(self) -> float:
        return self.rss + self.sxy * (self.sxy / self.sxx)

    @property
    def spread_x(self) -> float:
        return math.sqrt(self.sxx / self.n)

    @property
    def spread_y(self) -> float:
        return math.sqrt(self.tss / self.n)

    @property
    def anchor(self) -> float:
        return anchor_for(self.mean_x, self.spread_x)

    def through_means(self, slope: float) -> Line:
        return Line(slope, self.mean_y + slope * (self.anchor - self.mean_x), self.anchor, self.is_dated)

    @property
    def best(self) -> Line:
        return self.through_means(self.sxy / self.sxx)

    @property
    def ranges(self) -> Ranges:
        """The slopes and heights at which a guess is still worth drawing."""
        slope = 1.5 * self.spread_y / self.spread_x
        height = 1.5 * self.spread_y + slope * abs(self.mean_x - self.anchor)
        return guess_ranges(self.best, (slope, height), self.mean_x)

    @property
    def root(self) -> Array:
        """SSE = RSS + |root · (line - best)|², for a line given as (slope, height)."""
        return np.array(
            [[math.sqrt(self.sxx), 0], math.sqrt(self.n) * np.array([self.mean_x - self.anchor, 1])]
        )

    def sse(self, slope: float | Array, height: float) -> Array:
        """The sum of squared errors of any line, without the rows."""
        tilt = np.asarray(slope) - self.best.slope
        lift = height - self.best.height + tilt * (self.mean_x - self.anchor)
        return np.asarray(self.rss + self.sxx * tilt**2 + self.n * lift**2)

    def sse_levels(self) -> Array:
        return np.asarray(self.rss + self.tss * np.array([0.03, 0.15, 0.5, 1.2, 2.5, 5, 10]))

    def sse_contours(self) -> Table:
        return ellipses(
            np.array([self.best.slope, self.best.height]), self.root, self.sse_levels() - self.rss
        )


def line_sums(model: Model) -> LineSums:
    """Read off the triangular factor of a model with an intercept and one plain predictor."""
    factor, basis = model.solution.factor, model.design.terms[0].bases[0]
    if len(model.solution.kept) < 2 or factor is None:
        raise FitlineError(
            f"{quoted(basis.variable)} is constant in the rows used, so no line can be fitted."
        )
    means = factor[0, 1:] / factor[0, 0] + [basis.centre, model.design.response_centre]
    sxx, sxy = factor[1, 1] * factor[1, 1:]
    return LineSums(
        model.matrix.cases,
        float(means[0]),
        float(means[1]),
        float(sxx),
        float(sxy),
        model.summary.rss,
        model.is_date(model.spec.predictors[0]),
    )
