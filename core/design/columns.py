"""A term's columns, written once in arithmetic that any kind of number can follow.

Arrays give their values, doubled numbers more digits, and formulas their spelling in a script or workbook.
"""

import operator
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import product
from typing import Any, NamedTuple, Protocol

from ..specs.terms import Term, Variable, parts_of, variable_of
from .basis import Power, Powers, first_fastest
from .coding import Code, Coding, Levels
from .pieces import Basis, Piece, Style


class Source(Levels, Protocol):
    """The predictors of some rows, as one kind of number."""

    def number(self, variable: Variable) -> Any: ...


class Column(NamedTuple):
    """One of the user's columns: a product of functions of numbers, and of the codes of categories."""

    name: str
    pieces: tuple[Piece, ...] = ()
    codes: tuple[Code, ...] = ()

    @property
    def is_intercept(self) -> bool:
        return not (self.pieces or self.codes)

    @property
    def powers(self) -> dict[Variable, int]:
        return {piece.variable: piece.power for piece in self.pieces if isinstance(piece, Power)}

    def value(self, source: Source) -> Any:
        numbers = [piece.of(source.number(piece.variable)) for piece in self.pieces]
        return multiplied([*numbers, *(code.of(source) for code in self.codes)])


class EncodedTerm(NamedTuple):
    """A term's columns run through its bases first and then its cells, earlier parts fastest."""

    term: Term
    bases: tuple[Basis, ...]
    factors: tuple[Coding, ...]
    style: Style
    span: range
    variables: frozenset[Variable]
    cells: int = 1
    shifts: tuple[float, ...] = ()  # taken off plain columns, so that they too are roughly centred

    @property
    def degree(self) -> int:
        return sum(basis.degree for basis in self.bases)

    @property
    def is_one_number(self) -> bool:
        return (
            len(self.span) == len(self.bases) == 1 and not self.factors and isinstance(self.bases[0], Powers)
        )

    @property
    def holds_constant(self) -> bool:
        """Its indicators add up to 1, with those of the terms inside it."""
        return not self.bases and not any(coding.is_stepped for coding in self.factors)

    def cell_codes(self) -> list[tuple[Code, ...]]:
        return first_fastest([coding.codes for coding in self.factors])

    def user_columns(self) -> list[Column]:
        if isinstance(self.term, str) and self.bases:
            return [Column(self.term, (Power(self.term, 1),))]
        order, columns = list(map(variable_of, parts_of(self.term))), []
        for codes, pieces in product(
            self.cell_codes(), first_fastest([each.pieces() for each in self.bases])
        ):
            names = {piece.variable: piece.name for piece in pieces} | {
                code.column: code.name for code in codes
            }
            columns.append(Column(" × ".join(names[variable] for variable in order), pieces, codes))
        return columns

    def products(self, numbers: Sequence[Any]) -> list[Any]:
        """The solver's columns within one cell, from the values of each basis's variable."""
        parts = [basis.values(x, self.style) for basis, x in zip(self.bases, numbers, strict=True)]
        products = list(map(multiplied, first_fastest(parts)))
        if self.shifts:
            return [each - shift for each, shift in zip(products, self.shifts, strict=True)]
        return products

    def solver_columns(self, source: Source) -> list[Any]:
        products = self.products([source.number(basis.variable) for basis in self.bases])
        if not self.factors:
            return products
        cells = [multiplied(code.of(source) for code in codes) for codes in self.cell_codes()]
        return [each * cell for cell in cells for each in products] if self.bases else cells


def multiplied(values: Iterable[Any]) -> Any:
    """Their product, with no leading 1 to cost a pass or to clutter a formula."""
    first, *rest = list(values) or [1]
    return reduce(operator.mul, rest, first)
