"""The reference grid of R's emmeans, on which means, slopes and their differences are all taken.

Each number stands at its mean, or at both of its values if it has only two. Levels count equally, and so
do the parts of a season. Predictors that are made from the same columns follow from those columns.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from ..arrays import Array
from ..data.preparing.replay import completed
from ..design.columns import EncodedTerm
from ..design.rows import Columns, Rows
from ..design.seasons import SeasonBasis
from ..design.sources import Setting
from ..memory import require_memory
from ..messages import FitlineError, listed, quoted
from ..model.curves import held_frame
from ..model.model import Model
from ..progress import checkpoint
from ..specs.terms import Log, Variable, column_of

# For some predictors, a value in each row of the grid: numbers in the column's own units, or levels.
Settings = Mapping[str, Array]
_MOST_CELLS = 2_000_000  # of the settings × the combinations of tied columns


def case_shares(model: Model) -> Array | None:
    """Each row's part in an average over the cases. None where all count alike."""
    frequencies = model.matrix.frequencies()
    return None if frequencies is None else frequencies / frequencies.sum()


@dataclass(frozen=True, eq=False)
class Grid:
    model: Model

    @cached_property
    def held(self) -> dict[str, Array]:
        """The values of each number: one or two, unless it follows from other columns."""
        names = dict.fromkeys(map(column_of, self.model.design.numbers))
        following = {name: values for name, values in self._tied({}).items() if name in self.followers}
        return {name: np.unique(following[name]) if name in following else self._held(name) for name in names}

    @cached_property
    def followers(self) -> tuple[str, ...]:
        """The predictors that are worked out from the columns that they share with others."""
        inputs = self.model.inputs
        return tuple(name for name in inputs.tied if inputs.varied_for[name] != (name,))

    def _held(self, name: str) -> Array:
        values, (low, high) = self.model.matrix.rows.numbers(name), self.model.inputs.ranges[name]
        known = ~np.isnan(values)  # a formula can fill the gaps of its input
        if low < high and ((values == low) | (values == high) | ~known).all():
            return np.array([low, high])
        shares = case_shares(self.model)
        return np.array([np.average(values[known], weights=None if shares is None else shares[known])])

    def _tied(self, settings: Settings) -> dict[str, Array]:
        """The tied predictors that are not set, as [combination of their inputs, setting]."""
        model, inputs = self.model, self.model.inputs
        if not self.followers:
            return {}
        names = list(dict.fromkeys(name for each in inputs.tied for name in inputs.varied_for[each]))
        choices = {
            name: np.array(inputs.levels[name], object) if name in inputs.levels else self._held(name)
            for name in names
            if name not in settings
        }
        given = {name: settings[name] for name in names if name in settings}
        shape = math.prod(map(len, choices.values())), max(map(len, given.values()), default=1)
        if math.prod(shape) > _MOST_CELLS:
            raise FitlineError(f"{listed(map(quoted, names))} have too many combinations to average over.")
        crossed = zip(choices, np.meshgrid(*choices.values(), indexing="ij"), strict=True)
        cells = {name: np.repeat(values, shape[1]) for name, values in crossed}
        cells |= {name: np.tile(values, shape[0]) for name, values in given.items()}
        frame = completed(
            held_frame(dict.fromkeys(names, 0), math.prod(shape), cells), model.table, inputs.tied
        )
        rows = Rows(Columns(frame))

        def values_of(name: str) -> Array:
            if name not in model.levels:
                return rows.numbers(name)
            codes, labels = rows.columns.categories(name)
            return np.asarray(np.array([*labels, None], object)[codes])

        return {name: values_of(name).reshape(shape) for name in inputs.tied if name not in settings}

    @cached_property
    def _seasons(self) -> dict[SeasonBasis, Array]:
        return {each: each.even_days(self.model.numbers(each.variable)) for each in self.model.design.seasons}

    def mean(self, variable: Variable) -> float:
        return float(np.average(self.model.matrix.rows.numbers(variable), weights=case_shares(self.model)))

    @property
    def constant(self) -> float:
        """What the linear predictor has beside the solver's columns. An offset stands at its mean."""
        offset = self.model.spec.offset
        return self.model.design.response_centre + (0 if offset is None else self.mean(offset))

    def rows(self, settings: Settings) -> Array:
        """The solver's columns at each setting, averaged over the rest of the grid."""
        design, tied = self.model.design, self._tied(settings)
        count = max(map(len, settings.values()), default=1)
        require_memory(6 * 8 * count * design.width, "Comparing so many levels")
        rows = np.ones((count, design.width))
        for term in filter(lambda term: term.span, design.terms):
            own = {name: tied[name] for name in map(column_of, term.variables) if name in tied}
            combinations = [
                dict(zip(own, values, strict=True)) for values in zip(*own.values(), strict=True)
            ] or [{}]
            total = sum(self._columns(term, {**settings, **each}) for each in combinations)
            rows[:, term.span.start : term.span.stop] = total / len(combinations)
        return rows

    def _columns(self, term: EncodedTerm, settings: Settings) -> Array:
        checkpoint()
        shares = {
            coding.column: _shares(coding.levels, settings.get(coding.column)) for coding in term.factors
        }
        points = [Setting(self.model.design, numbers, shares) for numbers in self._numbers(term, settings)]
        columns = (np.array(np.broadcast_arrays(*term.solver_columns(each))).T for each in points)
        return np.asarray(sum(columns) / len(points))

    def _numbers(self, term: EncodedTerm, settings: Settings) -> list[dict[str | Log, Array]]:
        variables = [basis.variable for basis in term.bases]
        names = list(dict.fromkeys(map(column_of, variables)))
        values = {
            name: [settings[name].astype(float)] if name in settings else self.held[name] for name in names
        }
        values |= {
            basis.variable: self._seasons[basis] for basis in term.bases if isinstance(basis, SeasonBasis)
        }
        points = (dict(zip(names, picks, strict=True)) for picks in product(*values.values()))
        return [
            {each: np.log(at[each.column]) if isinstance(each, Log) else at[each] for each in variables}
            for at in points
        ]


def _shares(levels: tuple[str, ...], chosen: Array | None) -> Mapping[str, float | Array]:
    """Of each level, in each setting. A level that no fitted row has leaves them unknown."""
    if chosen is None:
        return dict.fromkeys(levels, 1 / len(levels))
    places = pd.Index(levels).get_indexer(pd.Index(chosen))
    indicators = np.where(places < 0, np.nan, places == np.arange(len(levels))[:, None])
    return dict(zip(levels, indicators, strict=True))
