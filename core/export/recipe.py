"""What both scripts share: the model's columns, spelled out one by one.

Formula languages differ in how they code and order interactions; explicit columns match the screen exactly.
"""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..design.basis import Power
from ..design.columns import Column
from ..model.model import Model
from ..specs.methods import PLAIN, Method
from ..specs.terms import Log, Variable, column_of
from .data import distinct, fields_of, written_levels
from .formulas import COMPARISON, Formula

_WIDTH = 100
_MOST_SPELLED_LEVELS = 6
# Beyond these, plain powers cost another library too many digits.
_MOST_CANCELLATION, _MOST_MAGNITUDE = 4, 7


def literal(text: str, *, ascii_only: bool = False) -> str:
    """A string that Python and R read alike. R cannot mix escapes with other characters in every locale."""
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\0": "\\ufffd"}
    readable = text.isprintable() and not ascii_only

    def spelled(character: str) -> str:
        if readable or " " <= character <= "~":
            return character
        code = ord(character)
        return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"

    return '"' + "".join(escapes.get(character) or spelled(character) for character in text) + '"'


def comment(text: str) -> list[str]:
    printable = "".join(c if c.isprintable() else " " for c in text)
    return textwrap.wrap(printable, _WIDTH, initial_indent="# ", subsequent_indent="#   ")


def comma_separated(items: Iterable[object]) -> str:
    """With commas, over several lines if long."""
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(str(item)) > _WIDTH - 25:
            lines.append("")
        lines[-1] += f"{item}, "
    return "\n    ".join(line.rstrip() for line in lines).removesuffix(",")


@dataclass(frozen=True)
class Syntax:
    """Format strings, one set per language."""

    field: str
    log: str
    power_sign: str
    position: str  # of a {field} among {levels}, from 0
    as_number: str
    assign: str
    column: str
    loop: str
    # Outside a UTF-8 locale, R matches a script's text with the data's only if it is spelled in escapes.
    ascii_levels: bool = False


@dataclass(frozen=True)
class Fitting:
    """A method's part of a script: from the columns and the response to `table`."""

    needs: str | None
    lines: Sequence[str]
    imports: Sequence[str] = ()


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
class Recipe:
    model: Model
    syntax: Syntax

    @cached_property
    def columns(self) -> list[Column]:
        return [self.model.design.columns[at] for at in self.model.solution.kept]

    @cached_property
    def method(self) -> Method:
        """With only an intercept there is nothing to shrink, which other programs refuse to try."""
        has_slopes = len(self.columns) > self.model.spec.intercept
        return PLAIN if self.model.is_shrunk and not has_slopes else self.model.method

    @cached_property
    def _names(self) -> dict[tuple[str, bool], str]:
        return {(field.column, field.kind == "category"): field.name for field in fields_of(self.model)}

    @cached_property
    def _written(self) -> dict[str, dict[str, str]]:
        model = self.model
        names = [*model.levels, model.response] if model.has_classes else model.levels
        return {name: written_levels(model, name) for name in names}

    def field(self, column: str, *, category: bool = False) -> str:
        return self.syntax.field.format(literal(self._names[column, category]))

    def _level(self, text: str) -> str:
        return literal(text, ascii_only=self.syntax.ascii_levels)

    def value(self, variable: Variable) -> str:
        field = self.field(column_of(variable))
        return self.syntax.log.format(field) if isinstance(variable, Log) else field

    def number(self, variable: Variable) -> Formula:
        text = self.rescalings[variable].name if variable in self.rescalings else self.value(variable)
        return Formula(text, self.syntax.power_sign)

    def is_level(self, column: str, level: str) -> Formula:
        test = f"{self.field(column, category=True)} == {self._level(self._written[column][level])}"
        return Formula(test, self.syntax.power_sign, COMPARISON)

    def position(self, column: str) -> Formula:
        levels = comma_separated(
            self._level(self._written[column][level]) for level in self.model.levels[column]
        )
        text = self.syntax.position.format(field=self.field(column, category=True), levels=levels)
        return Formula(text, self.syntax.power_sign)

    @property
    def response(self) -> str:
        model = self.model
        if model.has_classes:
            return self.syntax.as_number.format(self.is_level(model.response, str(model.event)))
        return self.value(model.spec.response)

    def undefined(self, column: str) -> list[int]:
        """Where the coefficient table has a blank, as positions among `columns`."""
        return np.flatnonzero(self.model.coefficients[column].isna().iloc[self.model.solution.kept]).tolist()

    def header(self, needs: str, notes: Sequence[str]) -> list[str]:
        model = self.model
        texts = [
            f"Reproduces a {model.family.words.model} made with Fitline, from data.csv in the same folder.",
            f"Needs {needs}.",
            f"Response: {model.spec.response}. Rows: {model.matrix.n:,}.",
            *notes,
            *map(str, model.notes),
        ]
        return [line for text in texts for line in comment(text)]

    def column_lines(self) -> Iterator[str]:
        syntax = self.syntax
        if self.rescalings:
            yield "# Rescaled, or rounding would spoil the fit. The table is converted back below."
        for variable, each in self.rescalings.items():
            if each.fragile:
                yield "# Without all lower terms this cannot be centred, so digits may differ from Fitline's."
            shifted = f"({self.value(variable)} - {each.centre!r})" if each.centre else self.value(variable)
            yield syntax.assign.format(each.name, f"{shifted} / {each.scale!r}")
        named = list(zip(self.columns, distinct(column.name for column in self.columns), strict=True))
        loops = {own[0]: own for own in self._long_factors(dict(named))}
        looped = {column for own in loops.values() for column in own}
        for column, name in named:
            if column in loops:
                factor = column.codes[0].column
                levels = comma_separated(self._level(each.codes[0].levels[0]) for each in loops[column])
                yield syntax.loop.format(levels, self._level(f"{factor}["), self.field(factor, category=True))
            elif column not in looped:
                yield syntax.column.format(literal(name), column.value(self))

    def _long_factors(self, names: dict[Column, str]) -> Iterator[list[Column]]:
        """The indicators of each factor that is better written as a loop."""
        for term in self.model.design.terms:
            if len(term.variables) == 1 and term.factors:
                written = self._written[term.factors[0].column]
                own = [self.model.design.columns[at] for at in term.span]
                own = [column for column in own if column in names]
                plain = all(
                    names[c] == c.name and written[level] == level for c in own for level in c.codes[0].levels
                )
                if plain and len(own) > _MOST_SPELLED_LEVELS:
                    yield own

    @cached_property
    def rescalings(self) -> dict[Variable, Rescaling]:
        """None under a penalty, which acts on the plain powers."""
        found: dict[Variable, Rescaling] = {}
        variables = dict.fromkeys(variable for column in self.columns for variable in column.powers)
        for variable in () if self.method.shrinks else variables:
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
