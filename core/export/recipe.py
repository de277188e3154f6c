"""What both scripts share: from the table to the model's formula."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..data.formulas.spelling import literal
from ..design.basis import Power
from ..messages import quoted
from ..model.model import Model
from ..specs.methods import PLAIN
from .data import ScriptData, Source, fields_of
from .explicit import ExplicitColumns, Rescaling
from .formulas import Formula
from .model_formula import date_slope_units, formula_terms
from .names import Names
from .syntax import Syntax, comment

_MOST_CASES = 5_000_000
_NOT_REPEATED = (
    "The frequency weights are fractional, or too large to repeat the rows. So they enter as plain weights, "
    "and the standard errors are made to count cases rather than rows."
)


@dataclass(frozen=True)
class Fitting:
    """A method's part of a script: from the formula and `data` to `table` and, if it has any, `figures`."""

    needs: str | None
    lines: Sequence[str]
    imports: Sequence[str] = ()


class Recipe:
    def __init__(self, model: Model, syntax: Syntax, source: Source | None = None) -> None:
        self.model, self.syntax, self.data = model, syntax, ScriptData(model, source)
        self.names = names = Names(self.data, syntax)
        # With only an intercept there is nothing to shrink, which other programs refuse to try.
        has_slopes = len(model.solution.kept) > model.spec.intercept
        self.method = PLAIN if model.is_shrunk and not has_slopes else model.method
        self._event = names.new(f"{model.response}_{model.event}") if model.has_classes else None
        numbers = {field.column for field in fields_of(model) if field.kind != "category"}
        self._factors = {
            column: names.new(f"{column}_level") if column in numbers else names.of[column]
            for column in model.levels
        }
        spelled = {column: syntax.name(name) for column, name in self._factors.items()}
        self._terms = formula_terms(model, names, spelled)
        spec, counts = model.spec, model.frequencies
        self._repeats = counts is not None and not (counts % 1).any() and counts.sum() <= _MOST_CASES
        self._counts_as_weights = counts is not None and not self._repeats
        # The script's column of precision weights.
        self.weights = None if spec.weights is None else names.of[spec.weights]
        if self._counts_as_weights or spec.weight_power != 1:
            self.weights = names.new("weight")
        # Where no formula gives the model, its columns are one matrix by this name.
        self.matrix = names.new("X")
        self.explicit = ExplicitColumns(model, names, self.method.shrinks) if self._terms is None else None

    @property
    def response(self) -> str:
        """As a formula spells it."""
        if self._event is not None:
            return self.syntax.name(self._event)
        return self.names.in_formula(self.model.spec.response)

    def formula(self, *more: str) -> str:
        """With `more` terms, such as an offset."""
        terms = self._terms
        if terms is None:
            terms = [self.matrix] if len(self.model.solution.kept) > self.model.spec.intercept else []
        start = [] if self.model.spec.intercept else ["0"]
        return self.syntax.formula(self.response, [*([*start, *terms] or ["1"]), *more])

    @property
    def counts_cases(self) -> bool:
        """The fit's own errors would count rows, where they should count the cases that those stand for."""
        model = self.model
        return self._counts_as_weights and (model.has_sums_of_squares or model.spec.has_robust_errors)

    @property
    def corrects_clusters(self) -> bool:
        """Clustered errors allow for the number of coefficients, as vcovCL's do for least squares."""
        return self.model.spec.errors == "HC1" or self.model.has_sums_of_squares

    @property
    def rescalings(self) -> list[Rescaling]:
        return list(self.explicit.rescalings.values()) if self.explicit else []

    def undefined(self, column: str) -> list[int]:
        """Where the coefficient table has a blank, as positions among the script's columns."""
        return np.flatnonzero(self.model.coefficients[column].isna().iloc[self.model.solution.kept]).tolist()

    def header(self, needs: str, notes: Sequence[str]) -> list[str]:
        model = self.model
        texts = [
            f"Reproduces a {model.family.words.model} made with Fitline, from data.csv in the same folder.",
            f"Needs {needs}.",
            f"Response: {model.spec.response}. Rows: {model.matrix.n:,}.",
            *notes,
            *map(str, model.notes),
            *(
                f"{quoted(name)} counts days from 1970. As on screen, its slope is given per {unit}."
                for name, unit in date_slope_units(model).items()
            ),
        ]
        return [line for text in texts for line in comment(text)]

    def preparing(self) -> Iterator[str]:
        """Renames what a formula cannot name, and sets the event and each category's baseline."""
        model, syntax, names = self.model, self.syntax, self.names
        for old, new in names.of.items():
            if str(old) != new:
                yield syntax.rename.format(old=literal(str(old)), new=literal(new))
        yield from self._rows_and_weights()
        if self._event is not None:
            test = f"{names.field(model.response)} == {names.level(model.response, str(model.event))}"
            yield syntax.assign.format(syntax.field(self._event), syntax.as_number.format(test))
        for column, name in () if self.explicit else self._factors.items():
            factor = syntax.factor.format(field=names.field(column), levels=names.levels(column))
            yield syntax.assign.format(syntax.field(name), factor)

    def _rows_and_weights(self) -> Iterator[str]:
        spec, syntax, names = self.model.spec, self.syntax, self.names
        if spec.time is not None:
            yield syntax.sort.format(names.field(spec.time))
        factors = []
        if spec.weights is not None:
            power = Power(spec.weights, abs(spec.weight_power)).of(
                Formula(names.field(spec.weights), syntax.power_sign)
            )
            factors.append(str(power) if spec.weight_power > 0 else f"1 / {power}")
        if spec.frequencies is not None and self._repeats:
            yield "# Frequency weights: one row for each case."
            yield syntax.repeat.format(names.field(spec.frequencies))
        elif spec.frequencies is not None:
            yield from comment(_NOT_REPEATED)
            factors.append(names.field(spec.frequencies))
        if self.weights is not None and (self._counts_as_weights or spec.weight_power != 1):
            yield syntax.assign.format(syntax.field(self.weights), " * ".join(factors))
