"""A design: which columns a spec's terms make, frozen so that any rows can be encoded alike.

The solvers see centred, well-conditioned columns Z. The user's columns X are plain powers and 0/1
indicators. Z = X·T, so the user's coefficients are T times the solver's.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..messages import FitlineError, Note, listed, quoted
from ..specs.spec import Spec
from ..specs.terms import Factor, Part, Poly, Term, Variable, column_of, parts_of, power_name, variable_of
from .basis import Basis, Style, curved_basis, first_fastest, typical_values
from .magnitudes import Magnitudes
from .rows import Rows, level_label

MAX_WIDTH = 2_500
Units = Mapping[Variable, tuple[float, float]]
_Key = tuple[frozenset[tuple[Variable, int]], frozenset[tuple[str, str]]]
_CONSTANT: _Key = frozenset(), frozenset()
_MANY_DIGITS = Context(prec=40)


class Column(NamedTuple):
    """One of the user's columns: a product of powers and of indicators of (column, level)."""

    name: str
    powers: tuple[tuple[Variable, int], ...] = ()
    levels: tuple[tuple[str, str], ...] = ()


class EncodedTerm(NamedTuple):
    """A term's columns run through its powers first and then its cells, earlier parts fastest."""

    term: Term
    bases: tuple[Basis, ...]
    factors: tuple[tuple[str, tuple[str, ...]], ...]  # each column with the levels that get an indicator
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
        return len(self.span) == len(self.bases) == 1 and not self.factors


@dataclass(frozen=True, eq=False)
class Design:
    spec: Spec
    terms: tuple[EncodedTerm, ...]
    columns: tuple[Column, ...]
    levels: Mapping[str, tuple[str, ...]]  # of each factor, baseline first
    entries: tuple[tuple[int, int, float | Decimal], ...]  # of T: row, column, unrounded value
    event: str | None
    non_event: str | None
    response_centre: float
    notes: tuple[Note, ...]

    @property
    def width(self) -> int:
        return len(self.columns)

    @cached_property
    def expansion(self) -> tuple[Array, Array, Array]:
        """T's entries as arrays: rows, columns, values."""
        rows, columns, values = zip(*self.entries, strict=True)
        return np.array(rows), np.array(columns), np.array(values, np.float64)

    @cached_property
    def to_user(self) -> Array:
        """T as a matrix."""
        matrix = np.zeros((self.width, self.width))
        matrix[self.expansion[:2]] = self.expansion[2]
        return matrix

    def user_coefficients(self, coefficients: Array, remainders: Array | None = None) -> Array:
        """T times the solver's coefficients. Given their further digits, the sums keep those too."""
        if remainders is None:
            rows, columns, values = self.expansion
            mapped = np.bincount(rows, values * coefficients[columns], self.width)
            mapped[0] += self.response_centre
            return mapped
        with localcontext(_MANY_DIGITS):
            parts = zip(coefficients.tolist(), remainders.tolist(), strict=True)
            whole = [Decimal(high) + Decimal(low) for high, low in parts]
            sums = [Decimal(self.response_centre)] + [Decimal(0)] * (self.width - 1)
            for row, column, value in self.entries:
                sums[row] += Decimal(value) * whole[column]
        return np.array(sums, np.float64)


def build_design(spec: Spec, rows: Rows, units: Units | None = None) -> Design:
    """`units` gives an origin and a unit to report a variable in, as standardised coefficients need."""
    layout = _Layout(spec, rows, units or {})
    event, non_event = _classes(spec, rows) if spec.family == "binomial" else (None, None)
    magnitudes = Magnitudes(rows, spec.weights, _response_range(spec, rows) if event is None else 1.0)

    columns = [Column("Intercept")] if spec.intercept else []
    known = {_CONSTANT: 0} if spec.intercept else {}
    entries: list[tuple[int, int, float | Decimal]] = [(0, 0, 1.0)] if spec.intercept else []
    margins: set[frozenset[Variable]] = {frozenset()} if spec.intercept else set()
    terms = []
    for term in sorted(dict.fromkeys(spec.terms), key=lambda term: len(parts_of(term))):
        encoded = layout.of(term, margins, len(columns))
        own = _columns(encoded)
        if encoded.style == "plain":  # the user's own columns, shifted
            for at in encoded.span:
                entries.append((at, at, 1.0))
            for at, shift in enumerate(encoded.shifts, len(columns)):
                entries.append((0, at, -shift))
        else:
            keys = (_key(column.powers, column.levels) for column in own)
            places = dict(zip(keys, encoded.span, strict=True))
            pieces = _expand(encoded)
            if not all(key in places or key in known for key, _, _ in pieces):
                encoded = encoded._replace(style="anchored")
                pieces = _expand(encoded)
            entries += [
                (places[key] if key in places else known[key], at, value) for key, at, value in pieces
            ]
            known |= {key: at for key, at in places.items() if key not in known}
        magnitudes.check(term, encoded.bases, encoded.style)
        margins.add(encoded.variables)
        if encoded.factors and not encoded.bases:
            margins.add(frozenset())  # a full set of indicators holds the constant
        columns += own
        terms.append(encoded)

    centred = spec.intercept and spec.family == "gaussian"
    return Design(
        spec,
        tuple(terms),
        tuple(columns),
        layout.levels,
        tuple(entries),
        event,
        non_event,
        typical_values(rows, [spec.response])[spec.response] if centred else 0.0,
        layout.notes,
    )


class _Layout:
    """Which columns each of a spec's terms gets."""

    def __init__(self, spec: Spec, rows: Rows, units: Units) -> None:
        self.rows, self.units, self.shifted = rows, units, spec.penalised and spec.intercept
        self.style: Style = "plain" if spec.penalised else "centred"
        parts = spec.parts
        self.factors = dict.fromkeys(filter(rows.columns.is_factor, parts))
        self.levels, self.notes = _levels(list(self.factors), rows)
        self.typical = typical_values(rows, [variable_of(part) for part in parts if part not in self.factors])

    def of(self, term: Term, margins: set[frozenset[Variable]], start: int) -> EncodedTerm:
        # A plain number takes the short way, since a model may have thousands.
        if isinstance(term, str) and term not in self.factors and start < MAX_WIDTH:
            basis, span = self._basis(term, 1), range(start, start + 1)
            return EncodedTerm(
                term, (basis,), (), self.style, span, frozenset((term,)), 1, (basis.centre,) * self.shifted
            )
        variables = frozenset(map(variable_of, parts_of(term)))
        bases, factors = [], []
        for part in parts_of(term):
            variable = variable_of(part)
            if part in self.factors:
                # As in R: a factor gives up its baseline when the model holds the term without it.
                first = 1 if variables - {variable} in margins else 0
                factors.append((column_of(part), self.levels[column_of(part)][first:]))
            else:
                bases.append(self._basis(variable, part.degree if isinstance(part, Poly) else 1))
        cells = math.prod(len(coded) for _, coded in factors)
        end = start + cells * math.prod(basis.degree for basis in bases)
        if end > MAX_WIDTH:
            raise FitlineError(
                f"With {quoted(term)} the model would have {end:,} coefficients, and the limit is "
                f"{MAX_WIDTH:,}. Leave out a column with many levels, such as an ID, or an interaction."
            )
        shifts = tuple(
            math.prod(basis.centre for basis, power in zip(bases, powers, strict=True) for _ in range(power))
            for powers in first_fastest([range(1, basis.degree + 1) for basis in bases])
            if self.shifted and not factors
        )
        return EncodedTerm(
            term, tuple(bases), tuple(factors), self.style, range(start, end), variables, cells, shifts
        )

    def _basis(self, variable: Variable, degree: int) -> Basis:
        origin, unit = self.units.get(variable, (0, 1))
        if degree == 1:
            return Basis(variable, 1, self.typical[variable], 1.0, origin, unit)
        return curved_basis(self.rows, variable, degree, origin, unit)


def _columns(encoded: EncodedTerm) -> list[Column]:
    if isinstance(encoded.term, str) and encoded.bases:
        return [Column(encoded.term, ((encoded.term, 1),))]
    powers = [[(basis.variable, power) for power in range(1, basis.degree + 1)] for basis in encoded.bases]
    order = [variable_of(part) for part in parts_of(encoded.term)]
    columns = []
    for cell, monomial in product(_cells(encoded), first_fastest(powers)):
        names = {variable: power_name(variable, power) for variable, power in monomial}
        names |= {name: f"{name}[{level}]" for name, level in cell}
        columns.append(Column(" × ".join(names[variable] for variable in order), monomial, cell))
    return columns


def _expand(encoded: EncodedTerm) -> list[tuple[_Key, int, Decimal]]:
    """(user's column, solver's column, multiplier) for each of the term's entries in T."""
    pieces = []
    with localcontext(_MANY_DIGITS):
        expansions = first_fastest([basis.expansions(encoded.style) for basis in encoded.bases])
        for at, (cell, chosen) in zip(encoded.span, product(_cells(encoded), expansions), strict=True):
            for picks in product(*(expansion.items() for expansion in chosen)):
                pairs = zip(encoded.bases, picks, strict=True)
                powers = tuple((basis.variable, power) for basis, (power, _) in pairs if power)
                multiplier = math.prod((value for _, value in picks), start=Decimal(1))
                pieces.append((_key(powers, cell), at, multiplier))
    return pieces


def _cells(encoded: EncodedTerm) -> list[tuple[tuple[str, str], ...]]:
    return first_fastest([[(name, level) for level in levels] for name, levels in encoded.factors])


def _key(powers: tuple[tuple[Variable, int], ...], levels: tuple[tuple[str, str], ...]) -> _Key:
    return frozenset(powers), frozenset(levels)


def _levels(parts: list[Part], rows: Rows) -> tuple[dict[str, tuple[str, ...]], tuple[Note, ...]]:
    """Each factor's levels among the rows used, baseline first."""
    wanted = {
        part.column: level_label(part.baseline)
        for part in reversed(parts)
        if isinstance(part, Factor) and part.baseline is not None
    }
    levels, notes = {}, []
    for name in dict.fromkeys(map(column_of, parts)):
        present = list(rows.level_counts(name))
        baseline = wanted.get(name, rows.columns.categories(name)[1][0])
        if baseline not in present:
            text = f"No row used has {quoted(name)} = {quoted(baseline)}, so the baseline is now "
            notes.append(Note("baseline", f"{text}{quoted(present[0])}.", (name,)))
        if len(present) == 1:
            text = f"{quoted(name)} is {quoted(present[0])} in every row used, so it explains nothing."
            notes.append(Note("redundant", text, (name,)))
        levels[name] = tuple(sorted(present, key=lambda level: level != baseline))
    return levels, tuple(notes)


def _classes(spec: Spec, rows: Rows) -> tuple[str, str]:
    """The event, and a name for everything else."""
    name = column_of(spec.response)
    present = list(rows.level_counts(name))
    if len(present) == 1:
        raise FitlineError(
            f"The response {quoted(name)} is {quoted(present[0])} in every row used. "
            "A logistic model needs rows of both kinds."
        )
    if spec.event is None and len(present) > 2 and rows.columns.is_numeric(name):
        raise FitlineError(
            f"The response {quoted(name)} has {len(present):,} different numbers. "
            "Choose a yes/no column, or name the value that counts as the event."
        )
    event = present[-1] if spec.event is None else level_label(spec.event)
    if event not in present:
        raise FitlineError(
            f"No row used has {quoted(name)} = {quoted(event)}. "
            f"Its values are {listed(map(quoted, present))}."
        )
    present.remove(event)
    return event, present[0] if len(present) == 1 else f"not {event}"


def _response_range(spec: Spec, rows: Rows) -> float:
    values = rows.numbers(spec.response)
    if (extent := float(values.max() - values.min())) <= 2 * np.spacing(abs(values[0])):
        scope = "has only one row" if rows.n == 1 else "is constant in the rows used"
        raise FitlineError(f"The response {quoted(spec.response)} {scope}, so there is nothing to explain.")
    return extent
