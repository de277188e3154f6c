"""A predictor's effect at chosen values of a moderator, and the values at which it is clear of zero."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations

import numpy as np
import pandas as pd

from ..arrays import Array
from ..data.calendar import DAYS_IN, Unit
from ..design.cases import standard_deviation
from ..design.rows import level_label
from ..messages import FitlineError, listed, quoted
from ..model.dates import slope_units
from ..model.model import Model
from ..progress import tracked
from ..solvers.blocks import one_blas_thread
from ..specs.terms import Log, Season, Variable, column_of, parts_of, variable_of
from .contrasts import contrast_tests
from .grid import Grid, case_shares
from .marginal import tied_sentence
from .requirements import require_tests

_SEARCHED_POINTS = 400
_STEP = 1e-5  # of a central difference, as a share of the predictor's range


@dataclass(frozen=True, eq=False)
class Moderation:
    """How the effect of `predictor` depends on the column `by`, on the model's scale.

    The effect of a number is its slope at its mean; that of a category, each level less the baseline.
    """

    model: Model
    predictor: Variable
    by: str

    def __post_init__(self) -> None:
        require_tests(self.model, "tests of simple slopes")
        known = self.model.spec.predictors
        for name in (self.column, self.by):
            if name not in known:
                raise FitlineError(
                    f"{quoted(name)} is not a predictor. The model has {listed(map(quoted, known))}."
                )
            if name in self.model.inputs.tied:
                raise FitlineError(tied_sentence(self.model))
        if self.column == self.by:
            raise FitlineError("The predictor and the moderator must be two different columns.")
        if isinstance(self.predictor, Log) and self.predictor not in self._variables:
            raise FitlineError(f"The model has no {quoted(self.predictor)}.")

    @property
    def column(self) -> str:
        return column_of(self.predictor)

    @property
    def _variables(self) -> tuple[Variable, ...]:
        return self.model.design.numbers

    @cached_property
    def _grid(self) -> Grid:
        return Grid(self.model)

    @property
    def is_continuous(self) -> bool:
        """Whether the moderator has values between its ends."""
        return self.by not in self.model.design.levels and len(self._grid.held[self.by]) == 1

    @property
    def is_straight(self) -> bool:
        """Whether the effect is the same at every value of the predictor itself."""
        bases = (basis for term in self.model.design.terms for basis in term.bases)
        own = (basis for basis in bases if column_of(basis.variable) == self.column)
        return all(basis.degree == 1 and basis.variable == self.predictor for basis in own)

    @cached_property
    def terms(self) -> list[str]:
        if self.column not in self.model.design.levels:
            return [f"{self.predictor} (per {self._period})" if self._period else str(self.predictor)]
        baseline, *others = self.model.design.levels[self.column]
        return [f"{other} - {baseline}" for other in others]

    @cached_property
    def _period(self) -> Unit | None:
        """What a slope along a date is told per."""
        return slope_units(self.model).get(self.column)

    @cached_property
    def usual_values(self) -> Array:
        """Each level, or the mean and one standard deviation either side."""
        if self.by in self.model.design.levels:
            return np.array(self.model.design.levels[self.by], object)
        if not self.is_continuous:
            return self._grid.held[self.by]
        values = _around_mean(self.model, self.by)
        if values[0] <= 0 and Log(self.by) in self._variables:
            return np.exp(_around_mean(self.model, Log(self.by)))
        return values

    @one_blas_thread()
    def slopes(self, at: Sequence[object] | Array | None = None, level: float = 0.95) -> pd.DataFrame:
        values = self.usual_values if at is None else self._checked(at)
        stacked = self._contrasts(values, np.arange(len(self.terms)))
        table = contrast_tests(self.model, np.repeat(self.terms, len(values)), stacked, level)
        table.insert(0, "at", np.tile(values, len(self.terms)))
        table["term"] = table.pop("term")
        return table

    def _checked(self, at: Sequence[object] | Array) -> Array:
        if (levels := self.model.design.levels.get(self.by)) is not None:
            labels = list(map(level_label, at))
            if unknown := [label for label in labels if label not in levels]:
                raise FitlineError(f"No row used has {quoted(self.by)} = {quoted(unknown[0])}.")
            return np.array(labels, object)
        values = np.asarray(pd.to_numeric(pd.Series(list(at)), errors="coerce"), np.float64)
        if not (len(values) and np.isfinite(values).all()):
            raise FitlineError(f"The values of {quoted(self.by)} must be numbers.")
        if Log(self.by) in self._variables and (values <= 0).any():
            raise FitlineError(
                f"The model takes the logarithm of {quoted(self.by)}, so it must be above zero."
            )
        return values

    def _contrasts(self, values: Array, which: Array) -> Array:
        """For some of the `terms`, each at all the values."""

        def rows(settings: Array) -> Array:
            return self._grid.rows(
                {self.by: np.tile(values, len(settings)), self.column: np.repeat(settings, len(values))}
            )

        if (levels := self.model.design.levels.get(self.column)) is not None:
            names = np.array(levels, object)
            return np.asarray(rows(names[which + 1]) - np.tile(rows(names[:1]), (len(which), 1)))
        middle = float(self._grid.held[self.column].mean())
        low, high = self.model.ranges[self.column]
        step = _STEP * (min(high - low, middle) if Log(self.column) in self._variables else high - low)
        step = max(step, 1e-12 * abs(middle)) or _STEP
        above, below = middle + step, middle - step
        run = np.log(above / below) if isinstance(self.predictor, Log) else above - below
        run /= DAYS_IN[self._period or "day"]
        return np.asarray((rows(np.array([above])) - rows(np.array([below]))) / run)

    @one_blas_thread()
    def regions(self, level: float = 0.95) -> pd.DataFrame:
        """Johnson and Neyman's: the moderator's observed range, cut where the interval touches zero."""
        from scipy.optimize import brentq

        if not self.is_continuous:
            raise FitlineError(f"{quoted(self.by)} has only levels, so it has no range to divide.")
        searched = np.linspace(*self.model.ranges[self.by], _SEARCHED_POINTS)
        observed, found = self.model.matrix.rows.numbers(self.by), []
        for which, term in enumerate(tracked(self.terms)):

            def limits(values: Array, which: int = which) -> Array:
                table = contrast_tests(self.model, values, self._contrasts(values, np.array([which])), level)
                return table[["conf_low", "conf_high"]].to_numpy()

            def limit(value: float, side: int, limits: Callable[[Array], Array] = limits) -> float:
                return float(limits(np.array([value]))[0, side])

            # Each limit is searched alone, since a steep slope can carry both past zero within one step.
            crossings = np.argwhere(np.abs(np.diff(np.sign(limits(searched)), axis=0)) > 0).tolist()
            cuts = [brentq(limit, searched[at], searched[at + 1], (side,), 1e-300) for at, side in crossings]
            for low, high in pairwise(sorted({searched[0], *cuts, searched[-1]})):
                lower, upper = limits(np.array([(low + high) / 2]))[0]
                share = float(
                    np.average((observed >= low) & (observed <= high), weights=case_shares(self.model))
                )
                found.append((low, high, 1 if lower > 0 else -1 if upper < 0 else 0, share, term))
        return pd.DataFrame(found, columns=["low", "high", "sign", "share", "term"])


def moderations(model: Model) -> dict[tuple[str, str], Variable]:
    """For each column and each that it interacts with: the predictor as it enters. Numbers come first."""
    crossed = (
        [variable_of(part) for part in parts_of(term) if not isinstance(part, Season)]
        for term in model.spec.terms
    )
    pairs = [(one, column_of(other)) for variables in crossed for one, other in permutations(variables, 2)]
    pairs.sort(key=lambda pair: pair[0] in model.levels)
    free = [(one, by) for one, by in pairs if {column_of(one), by}.isdisjoint(model.inputs.tied)]
    return {(column_of(one), by): one for one, by in free if column_of(one) != by}


def _around_mean(model: Model, variable: Variable) -> Array:
    values = model.matrix.rows.numbers(variable)
    spread = standard_deviation(values, model.matrix.frequencies())
    return np.asarray(np.average(values, weights=case_shares(model)) + spread * np.array([-1, 0, 1]))


def simple_slopes(
    model: Model, predictor: Variable, by: str, at: Sequence[object] | None = None, level: float = 0.95
) -> pd.DataFrame:
    """At the values `at` of the moderator: by default each level, or the mean and one SD either side."""
    return Moderation(model, predictor, by).slopes(at, level)


def johnson_neyman(model: Model, predictor: Variable, by: str, level: float = 0.95) -> pd.DataFrame:
    """Stretches of the moderator with `sign` 1 or -1 where the effect is clear of zero, and 0 elsewhere."""
    return Moderation(model, predictor, by).regions(level)
