"""The reference grid of R's emmeans, on which means, slopes and their differences are all taken.

Each number stands at its mean, or at both of its values if it has only two. Levels count equally, and so
do the parts of a season.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from ..arrays import Array
from ..design.columns import EncodedTerm
from ..design.seasons import SeasonBasis
from ..design.sources import Setting
from ..model.model import Model
from ..specs.terms import Log, Variable, column_of

# For some predictors, a value in each row of the grid: numbers in the column's own units, or levels.
Settings = Mapping[str, Array]


def case_shares(model: Model) -> Array | None:
    """Each row's part in an average over the cases. None where all count alike."""
    frequencies = model.matrix.frequencies()
    return None if frequencies is None else frequencies / frequencies.sum()


@dataclass(frozen=True, eq=False)
class Grid:
    model: Model

    @cached_property
    def held(self) -> dict[str, Array]:
        """The one or two values of each number."""
        return {name: self._held(name) for name in map(column_of, self.model.design.numbers)}

    def _held(self, name: str) -> Array:
        values, (low, high) = self.model.matrix.rows.numbers(name), self.model.ranges[name]
        if low < high and ((values == low) | (values == high)).all():
            return np.array([low, high])
        return np.array([self.mean(name)])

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
        design = self.model.design
        shares: dict[str, dict[str, float | Array]] = {
            name: {
                level: (settings[name] == level).astype(float) if name in settings else 1 / len(levels)
                for level in levels
            }
            for name, levels in design.levels.items()
        }
        rows = np.ones((max(map(len, settings.values()), default=1), design.width))
        for term in filter(lambda term: term.span, design.terms):
            points = [Setting(design, numbers, shares) for numbers in self._numbers(term, settings)]
            columns = (np.stack(np.broadcast_arrays(*term.solver_columns(each)), axis=-1) for each in points)
            rows[:, term.span.start : term.span.stop] = sum(columns) / len(points)
        return rows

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
