"""The columns that a prediction is made from, where some predictors are made from others."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..data.describing import is_yes_no
from ..data.preparing.codebook import Codebook, codebook_of
from ..data.preparing.replay import SETTINGS, completed
from ..messages import FitlineError, listed, quoted
from .solved import Solved

Ranges = dict[str, tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Inputs:
    solved: Solved
    fitted_ranges: Ranges

    @cached_property
    def codebook(self) -> Codebook:
        return codebook_of(self.solved.matrix.rows.columns.frame)

    @cached_property
    def _behind(self) -> dict[str, tuple[str, ...]]:
        spec = self.solved.spec
        return {name: self.codebook.inputs(name, spec.response_column) for name in spec.predictors}

    @cached_property
    def originals(self) -> tuple[str, ...]:
        """What must be known of a new row. The predictors follow from these."""
        return tuple(dict.fromkeys(name for names in self._behind.values() for name in names))

    @cached_property
    def tied(self) -> tuple[str, ...]:
        """The predictors that share an input with another, and so cannot be set apart."""
        uses = Counter(name for names in self._behind.values() for name in names)
        return tuple(each for each, names in self._behind.items() if any(uses[name] > 1 for name in names))

    @cached_property
    def varied_for(self) -> dict[str, tuple[str, ...]]:
        """By predictor, what a chart varies to move it.

        A ratio or sum whose parts serve nothing else is varied whole: one part alone, with the other at its
        median, would soon be far outside the data.
        """
        return {
            predictor: (predictor,) if len(names) > 1 and predictor not in self.tied else names
            for predictor, names in self._behind.items()
        }

    @cached_property
    def varied(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for names in self.varied_for.values() for name in names))

    @cached_property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """Of the predictors and inputs that are categories."""
        columns = self.solved.matrix.rows.columns
        others = (name for name in self._others if not columns.is_numeric(name))
        return {**self.solved.design.levels, **{name: tuple(self.level_counts(name)) for name in others}}

    def level_counts(self, name: str) -> dict[str, int]:
        rows = self.solved.matrix.rows
        present = rows.take(rows.columns.categories(name)[0]) >= 0
        return (rows if present.all() else rows.subset(np.flatnonzero(present))).level_counts(name)

    @cached_property
    def ranges(self) -> Ranges:
        """Of those that are numbers. An input may have gaps, where its formula fills them."""
        columns = (
            (name, self.solved.matrix.rows.numbers(name)) for name in self._others if name not in self.levels
        )
        others = {
            name: (float(np.fmin.reduce(cells)), float(np.fmax.reduce(cells))) for name, cells in columns
        }
        return self.fitted_ranges | others

    @cached_property
    def yes_or_no(self) -> frozenset[str]:
        """The numbers that are only 0 and 1, and so are two groups."""
        spanning = (name for name, ends in self.ranges.items() if ends == (0, 1))
        return frozenset(name for name in spanning if is_yes_no(self.solved.matrix.rows.numbers(name)))

    @cached_property
    def _others(self) -> list[str]:
        return [name for name in self.originals if name not in self._behind]

    def rows(self, new: pd.DataFrame) -> pd.DataFrame:
        """New rows with the edits replayed, and the predictors made."""
        if not self.codebook.columns or not isinstance(new, pd.DataFrame):
            return new
        spec, table = self.solved.spec, self.solved.matrix.rows.columns.frame
        made = [name for name in spec.columns if name != spec.response_column]
        if new.attrs.get(SETTINGS) and spec.group not in spec.predictors:
            # Values set by hand are of a typical group unless they name one, even if they could make one.
            made = [name for name in made if name != spec.group]
        rows = completed(new, table, made)
        absent = [name for name in spec.predictors if name not in rows.columns]
        lacking = dict.fromkeys(
            each for name in absent for each in self._behind[name] if each not in rows.columns
        )
        if lacking:
            raise FitlineError(f"The new rows lack {listed(map(quoted, lacking))}, which the model needs.")
        return rows
