"""A model's residuals as the checks read and draw them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Array
from ..model.labels import variable_label
from ..model.model import Model
from ..specs.terms import Variable
from .results import CheckPlot
from .sampling import drawn_caption, drawn_positions, random_positions

# Enough to measure any fault of a size that matters.
SAMPLE = 50_000


@dataclass(frozen=True, eq=False)
class Residuals:
    model: Model

    @cached_property
    def raw(self) -> Array:
        return self.model.rows["residual"].to_numpy()

    @cached_property
    def pearson(self) -> Array:
        """Each residual over the standard deviation that the model gives its row."""
        model, weights = self.model, self.model.matrix.precisions()
        variance = model.family.pointwise(model.matrix.observed(), model.linear)[1] * model.dispersion
        scores = self.raw / model.family.residual_per_score(model.linear)
        return np.asarray(scores / np.sqrt(variance) * (1 if weights is None else np.sqrt(weights)))

    @cached_property
    def standardized(self) -> Array:
        """Zero in a row with leverage 1, which has no residual to speak of."""
        leverage = self.model.leverage
        return np.asarray(self.pearson / np.sqrt(np.where(leverage < 1, 1 - leverage, np.inf)))

    @cached_property
    def sample(self) -> Array:
        positions = np.sort(random_positions(self.model.matrix.n, SAMPLE))
        return np.asarray(positions[self.model.leverage[positions] < 1])

    @cached_property
    def drawn(self) -> Array:
        return drawn_positions(self.model)

    def axis(self, variable: Variable | None) -> tuple[Array, str]:
        """A predictor's values and their title, or for None the fitted values."""
        rows = self.model.matrix.rows
        if variable is None:
            return self.model.rows["fitted"].to_numpy(), "Fitted value"
        return rows.numbers(variable), variable_label(self.model.codebook, variable)

    def plot(
        self,
        x: Array,
        y: Array,
        x_title: str,
        y_title: str,
        guide: pd.DataFrame | float | None = None,
        along: Variable | None = None,
    ) -> CheckPlot:
        """From values for every used row. The default guide follows the mean of y."""
        rows, at = self.model.matrix.rows, self.drawn
        table = pd.DataFrame({"x": x[at], "y": y[at], "row": rows.subset(at).index})
        if guide is None:
            guide = _running_mean(x[self.sample], y[self.sample])
        is_dated = isinstance(along, str) and self.model.is_date(along)
        return CheckPlot("points", table, x_title, y_title, guide, drawn_caption(len(at), rows.n), is_dated)


def quantile_bins(values: Array, count: int) -> Array:
    """Codes of up to `count` groups of similar size. Equal values stay together."""
    ordered = np.sort(values)
    edges = np.unique(ordered[np.arange(1, count) * len(values) // count])
    # Where nearly all rows hold an end value, as in a lopsided 0/1 column, the others are the second group.
    if len(edges) == 1 and edges[0] in ordered[[0, -1]]:
        return np.asarray(values != edges[0], np.intp)
    codes = np.zeros(len(values), np.uint8)
    for edge in edges:  # several times as fast as a search among so few
        codes += values >= edge
    return codes.astype(np.intp)


def _running_mean(x: Array, y: Array) -> pd.DataFrame:
    bins = quantile_bins(x, int(np.clip(np.sqrt(len(x)) / 2, 3, 25)))
    if len(x) >= 500:  # a bend often shows only in the tails
        low, high = np.quantile(x, [0.015, 0.985])
        bins = bins + (x > high) - (x < low)
    return pd.DataFrame({"x": x, "y": y}).groupby(bins).mean().reset_index(drop=True)
