"""A model's columns spelled out one by one, for where no formula gives them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..characters import distinct
from ..data.formulas.spelling import literal
from ..design.basis import Power
from ..design.columns import Column
from ..model.dates import periods_of, slope_units
from ..model.model import Model
from ..progress import checkpoint, tracked
from ..specs.terms import Variable
from .formulas import COMPARISON, Formula
from .names import Names
from .syntax import comma_separated

_MOST_SPELLED_LEVELS = 6
# Beyond these, plain powers cost another library too many digits.
_MOST_CANCELLATION, _MOST_MAGNITUDE = 4, 7


@dataclass(frozen=True)
class Rescaling:
    """A variable fitted as (x - centre) / scale. Columns of one group differ only in its power."""

    name: str
    centre: float
    scale: float
    powers: list[int]
    groups: list[int]
    fragile: bool


@dataclass(frozen=True)
class ExplicitColumns:
    model: Model
    names: Names
    shrinks: bool

    @cached_property
    def columns(self) -> list[Column]:
        return [self.model.design.columns[at] for at in self.model.solution.kept]

    def number(self, variable: Variable) -> Formula:
        text = self.rescalings[variable].name if variable in self.rescalings else self.names.value(variable)
        return Formula(text, self.names.syntax.power_sign, functions=self.names.syntax.functions)

    def is_level(self, column: str, level: str) -> Formula:
        test = f"{self.names.field(column)} == {self.names.level(column, level)}"
        return Formula(test, self.names.syntax.power_sign, COMPARISON)

    def position(self, column: str) -> Formula:
        syntax = self.names.syntax
        text = syntax.position.format(field=self.names.field(column), levels=self.names.levels(column))
        return Formula(text, syntax.power_sign)

    def lines(self) -> Iterator[str]:
        syntax, names = self.names.syntax, self.names
        if self.rescalings:
            yield "# Rescaled, or rounding would spoil the fit. The table is converted back below."
        for variable, each in self.rescalings.items():
            if each.fragile:
                yield "# Without all lower terms this cannot be centred, so digits may differ from Fitline's."
            shifted = f"({names.value(variable)} - {each.centre!r})" if each.centre else names.value(variable)
            yield syntax.assign.format(each.name, f"{shifted} / {each.scale!r}")
        named = list(zip(self.columns, distinct(column.name for column in self.columns), strict=True))
        loops = {own[0]: own for own in self._long_factors(dict(named))}
        looped = {column for own in loops.values() for column in own}
        for column, name in tracked(named):
            if column in loops:
                factor = column.codes[0].column
                levels = comma_separated(literal(each.codes[0].levels[0]) for each in loops[column])
                yield syntax.loop.format(levels, literal(f"{factor}["), names.field(factor))
            elif column not in looped:
                yield syntax.column.format(literal(name), column.value(self))

    def date_slopes(self) -> Iterator[tuple[int, str, float]]:
        """Each one's place in the table, and the name and multiple that give it the screen's period."""
        units = slope_units(self.model)
        for at, column in enumerate(self.columns):
            periods, days = periods_of(column, units)
            if periods:
                yield at, f"{column.name} (per {periods})", float(days)

    def _long_factors(self, names: dict[Column, str]) -> Iterator[list[Column]]:
        """The indicators of each factor that is better written as a loop."""
        for term in self.model.design.terms:
            if len(term.variables) == 1 and term.factors:
                factor = term.factors[0].column
                own = [self.model.design.columns[at] for at in term.span]
                own = [column for column in own if column in names]
                plain = all(
                    names[c] == c.name and self.names.level(factor, level) == literal(level)
                    for c in own
                    for level in c.codes[0].levels
                )
                if plain and len(own) > _MOST_SPELLED_LEVELS:
                    yield own

    @cached_property
    def rescalings(self) -> dict[Variable, Rescaling]:
        """None under a penalty, which acts on the plain powers."""
        found: dict[Variable, Rescaling] = {}
        variables = dict.fromkeys(variable for column in self.columns for variable in column.powers)
        others = {
            piece.variable
            for column in self.columns
            for piece in column.pieces
            if not isinstance(piece, Power)
        }
        for variable in () if self.shrinks else [each for each in variables if each not in others]:
            checkpoint()
            values = self.model.matrix.rows.numbers(variable)
            low, high = float(values.min()), float(values.max())
            reach = max(-low, high) or 1.0
            half = (high - low) / 2 or reach
            powers = [column.powers.get(variable, 0) for column in self.columns]
            lost = max(powers) * np.log10([2 * reach / half, max(reach, 1 / reach)])
            if lost[0] < _MOST_CANCELLATION and lost[1] < _MOST_MAGNITUDE:
                continue
            rests = [
                (frozenset(column.pieces) - {Power(variable, power)}, frozenset(column.codes))
                for column, power in zip(self.columns, powers, strict=True)
            ]
            present = set(zip(rests, powers, strict=True))
            # Centring mixes in every lower power, so it keeps the model only if they are all in it.
            centred = all((rest, power - 1) in present for rest, power in present if power)
            scale = float(f"{half if centred else reach:.2g}")
            centre = round((low + high) / 2, 2 - int(np.log10(scale))) if centred else 0.0
            numbers = {rest: at for at, rest in enumerate(dict.fromkeys(rests))}
            groups, fragile = (
                [numbers[rest] for rest in rests],
                not centred and lost[0] > 2 * _MOST_CANCELLATION,
            )
            found[variable] = Rescaling(f"u{len(found) + 1}", centre, scale, powers, groups, fragile)
        return found
