"""Average marginal effects: how far the prediction moves with each predictor, averaged over the rows."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.polynomial import chebyshev

from .. import progress
from ..arrays import Array
from ..design.matrix import DesignMatrix
from ..design.rows import Columns, Rows
from ..messages import FitlineError, listed, quoted
from ..model.model import Model
from ..solvers.blocks import Block, one_blas_thread, sum_blocks
from ..specs.terms import Log, Season, column_of
from .contrasts import contrast_tests
from .grid import Grid, case_shares
from .requirements import require_tests
from .response_scale import response_curvature, response_slope

_STEP = 1e-5  # of a central difference, as a share of the predictor's range
_FARTHEST_SHIFT = 15  # between two levels; beyond it the smallest ratios would lose their digits
_FEW_LEVELS = 60  # up to which each has a pass of its own


@one_blas_thread()
def marginal_effects(model: Model, level: float = 0.95) -> pd.DataFrame:
    """In the response's own units, with errors by the delta method, as R's marginaleffects::avg_slopes.

    A number's effect is a derivative. That of a level or a 0/1 column is the change from the baseline.
    Predictors that are made from one column cannot move alone, and have none.
    """
    require_tests(model, "marginal effects")
    if model.is_separated:
        raise FitlineError(
            "Separation leaves some estimates infinite, so marginal effects cannot be computed."
        )
    if model.inputs.tied and set(model.inputs.tied) == set(model.spec.predictors):
        raise FitlineError(tied_sentence(model))
    with progress.step("Averaging the effects"):
        effects = list(_Averages(model).effects())
    values = np.array([effect.values for effect in effects]).reshape(-1, model.design.width + 1)
    estimates, gradients = values[:, 0], values[:, 1:]
    terms = [effect.term for effect in effects]
    table = contrast_tests(model, terms, gradients, level, estimates - gradients @ model.internal)
    return table.assign(
        column=[each.column for each in effects], is_change=[each.is_change for each in effects]
    )


def tied_sentence(model: Model) -> str:
    names = listed(map(quoted, model.inputs.tied))
    return f"{names} are made from the same columns, so none can move alone: see the effect charts."


class _Effect(NamedTuple):
    term: str
    column: str
    values: Array
    is_change: bool = False  # between two values, where the others are slopes


class _Averages:
    """Each array holds an average over the rows, and then its gradient in the solver's coefficients."""

    def __init__(self, model: Model) -> None:
        self.model, self.rows = model, model.matrix.rows
        self.frame = self.rows.columns.frame[list(model.spec.columns)]
        shares = case_shares(model)
        self.shares = np.full(model.n, 1 / model.n) if shares is None else shares

    def effects(self) -> Iterator[_Effect]:
        model, held = self.model, Grid(self.model).held
        uses = Counter(column_of(part) for part in model.spec.parts if not isinstance(part, Season))
        seasonal = {season.variable for season in model.design.seasons}
        plain = {
            term.term: term.span[0]
            for term in model.design.terms
            if isinstance(term.term, str) and term.is_one_number and uses[term.term] == 1
        }
        slope = self._mean_slope() if plain else np.empty(0)
        for name in progress.tracked(
            [name for name in model.spec.predictors if name not in model.inputs.tied]
        ):
            if name in model.design.levels:
                baseline, *others = self._at_levels(name)
                for level, other in zip(model.design.levels[name][1:], others, strict=True):
                    yield _Effect(f"{name}[{level}]", name, other - baseline, True)
            elif held[name].tolist() == [0, 1]:
                yield _Effect(name, name, self._prediction(name, 1.0) - self._prediction(name, 0.0), True)
            elif name in plain:  # the commonest kind, which needs no pass of its own
                effect = model.internal[plain[name]] * slope
                effect[1 + plain[name]] += slope[0]
                yield _Effect(name, name, effect)
            elif name not in seasonal:  # a date cannot move while its season stays
                yield _Effect(name, name, self._derivative(name))

    def _mean_slope(self) -> Array:
        model = self.model

        def work(block: Block) -> tuple[Array]:
            linear, shares = model.linear[block.where], self.shares[block.where]
            gradient = block.transposed_times(shares * response_curvature(model, linear))
            return (np.append(shares @ response_slope(model, linear), gradient),)

        return np.asarray(sum_blocks(model.matrix, work)[0])

    def _at_levels(self, name: str) -> Array:
        model, levels = self.model, self.model.design.levels[name]
        term, *others = model.design.terms_of[name]
        only_shifts = not others and len(term.variables) == 1 and not model.ties_levels(name)
        if only_shifts and len(levels) > _FEW_LEVELS:
            keeps_digits = not model.family.multiplies or np.ptp(model.internal[term.span]) < _FARTHEST_SHIFT
            if keeps_digits:
                return self._at_shifts(term.span, len(levels))
        return np.array([self._at_level(name, level) for level in progress.tracked(levels)])

    def _at_shifts(self, span: range, count: int) -> Array:
        """A level only shifts every row's linear predictor, so a few shifts give all by interpolation."""
        model, own = self.model, slice(span.start, span.stop)
        shifts = np.append(np.zeros(count - len(span)), model.internal[own])  # a baseline has no column
        middle, reach = (shifts.max() + shifts.min()) / 2, max(float(np.ptp(shifts)) / 2, 1.0)
        points = chebyshev.chebpts1(16 + round(8 * min(reach, _FARTHEST_SHIFT)))
        nodes = middle + reach * points
        of_levels = np.zeros(model.design.width)
        of_levels[own] = model.internal[own]

        def work(block: Block) -> tuple[Array, Array, Array]:
            linear = (model.linear[block.where] - block.times(of_levels))[:, None] + nodes
            slopes = self.shares[block.where, None] * response_slope(model, linear)
            means = self.shares[block.where] @ model.family.in_own_units(linear)
            return means, slopes.sum(axis=0), block.transposed_times(slopes)

        at_nodes = np.vstack(sum_blocks(model.matrix, work)).T
        values = chebyshev.chebvander((shifts - middle) / reach, len(points) - 1) @ chebyshev.chebfit(
            points, at_nodes, len(points) - 1
        )
        means, slopes, gradients = values[:, 0], values[:, 1], values[:, 2:]
        gradients[:, own] = 0
        gradients[np.arange(count - len(span), count), span] = slopes[count - len(span) :]
        return np.column_stack([means, gradients])

    def _at_level(self, name: str, level: str) -> Array:
        codes = np.zeros(len(self.frame), np.int8)
        return self._prediction(name, pd.Categorical.from_codes(codes, pd.Index([level])))

    def _derivative(self, name: str) -> Array:
        values = self.rows.columns.numbers(name).astype(np.float64)
        low, high = self.model.ranges[name]
        step: Array = np.full(len(values), max(_STEP * (high - low), 1e-12 * abs(high)) or _STEP)
        if any(Log(name) in term.variables for term in self.model.design.terms_of[name]):
            step = np.minimum(step, _STEP * values)
        above, below = values + step, values - step
        shares = self.shares / (self.rows.take(above) - self.rows.take(below))
        return np.asarray(self._prediction(name, above, shares) - self._prediction(name, below, shares))

    def _prediction(self, name: str, values: Any, shares: Array | None = None) -> Array:
        """With one column replaced."""
        model, weights = self.model, self.shares if shares is None else shares
        frame = self.frame.copy(deep=False)
        frame[name] = values
        changed = DesignMatrix(model.design, Rows(Columns(frame), self.rows.positions), with_response=False)

        def work(block: Block) -> tuple[Array]:
            linear, own = block.times(model.internal) + model.design.response_centre, weights[block.where]
            if (offset := model.matrix.offset(block.where)) is not None:
                linear += offset
            gradient = block.transposed_times(own * response_slope(model, linear))
            return (np.append(own @ model.family.in_own_units(linear), gradient),)

        return np.asarray(sum_blocks(changed, work)[0])
