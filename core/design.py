"""A design: which columns a spec's terms make, frozen so that any rows can be encoded alike.

The solvers see centred, well-conditioned columns Z. The user's columns X are plain powers and 0/1
indicators. Z = X·T, so the user's coefficients are T times the solver's.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from .basis import Basis, Style, basis_for, first_fastest, typical_value
from .messages import FitlineError, Note, listed, quoted
from .rows import Rows, level_label
from .solvers.blocks import Array
from .spec import Spec
from .terms import Factor, Poly, Term, Variable, column_of, parts_of, power_name, variable_of

MAX_WIDTH = 2_500
Units = Mapping[Variable, tuple[float, float]]
_Key = tuple[frozenset[tuple[Variable, int]], frozenset[tuple[str, str]]]
_CONSTANT: _Key = frozenset(), frozenset()
_ONE = np.longdouble(1)


@dataclass(frozen=True)
class Column:
    """One of the user's columns: a product of powers and of indicators of (column, level)."""

    name: str
    powers: tuple[tuple[Variable, int], ...] = ()
    levels: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class EncodedTerm:
    """A term's columns run through its powers first and then its cells, earlier parts fastest."""

    term: Term
    bases: tuple[Basis, ...]
    factors: tuple[tuple[str, tuple[str, ...]], ...]  # each column with the levels that get an indicator
    style: Style
    span: range
    shifts: tuple[float, ...] = ()  # taken off plain columns, so that they too are roughly centred

    @cached_property
    def variables(self) -> frozenset[Variable]:
        return frozenset(map(variable_of, parts_of(self.term)))

    @cached_property
    def cells(self) -> int:
        return math.prod(len(levels) for _, levels in self.factors)


@dataclass(frozen=True, eq=False)
class Design:
    spec: Spec
    terms: tuple[EncodedTerm, ...]
    columns: tuple[Column, ...]
    levels: Mapping[str, tuple[str, ...]]  # of each factor, baseline first
    expansion: tuple[Array, Array, Array]  # T's entries: rows, columns, values
    event: str | None
    non_event: str | None
    response_centre: float
    notes: tuple[Note, ...]

    @property
    def width(self) -> int:
        return len(self.columns)

    @cached_property
    def to_user(self) -> Array:
        """T as a matrix."""
        matrix = np.zeros((self.width, self.width))
        with np.errstate(over="ignore"):
            matrix[self.expansion[:2]] = self.expansion[2]
        return matrix

    def user_coefficients(self, coefficients: Array) -> Array:
        rows, columns, values = self.expansion
        mapped = np.zeros(self.width, np.longdouble)
        mapped[0] = self.response_centre
        np.add.at(mapped, rows, values * coefficients[columns])
        return mapped.astype(np.float64)


def build_design(spec: Spec, rows: Rows, units: Units | None = None) -> Design:
    """`units` gives an origin and a unit to report a variable in, as standardised coefficients need."""
    levels, notes = _levels(spec, rows)
    event, non_event = _classes(spec, rows) if spec.family == "binomial" else (None, None)
    if spec.family == "gaussian":
        _refuse_constant_response(spec, rows)

    columns = [Column("Intercept")] if spec.intercept else []
    known = {_CONSTANT: 0} if spec.intercept else {}
    entries = [(0, 0, _ONE)] if spec.intercept else []
    margins: set[frozenset[Variable]] = {frozenset()} if spec.intercept else set()
    terms = []
    for term in sorted(dict.fromkeys(spec.terms), key=lambda term: len(parts_of(term))):
        encoded = _lay_out(term, spec, rows, units or {}, levels, margins, len(columns))
        own = _columns(encoded)
        if encoded.style == "plain":  # the user's own columns, shifted
            entries += [(at, at, _ONE) for at in encoded.span]
            entries += [(0, at, -shift * _ONE) for at, shift in enumerate(encoded.shifts, len(columns))]
        else:
            keys = (_key(column.powers, column.levels) for column in own)
            places = dict(zip(keys, encoded.span, strict=True))
            pieces = _expand(encoded)
            if not all(key in places or key in known for key, _, _ in pieces):
                encoded = replace(encoded, style="anchored")
                pieces = _expand(encoded)
            entries += [
                (places[key] if key in places else known[key], at, value) for key, at, value in pieces
            ]
            known |= {key: at for key, at in places.items() if key not in known}
        margins.add(encoded.variables)
        if encoded.factors and not encoded.bases:
            margins.add(frozenset())  # a full set of indicators holds the constant
        columns += own
        terms.append(encoded)

    at_rows, at_columns, values = zip(*entries, strict=True)
    centred = spec.intercept and spec.family == "gaussian"
    return Design(
        spec,
        tuple(terms),
        tuple(columns),
        levels,
        (np.array(at_rows), np.array(at_columns), np.array(values, np.longdouble)),
        event,
        non_event,
        typical_value(rows, spec.response) if centred else 0.0,
        notes,
    )


def _lay_out(
    term: Term,
    spec: Spec,
    rows: Rows,
    units: Units,
    levels: Mapping[str, tuple[str, ...]],
    margins: set[frozenset[Variable]],
    start: int,
) -> EncodedTerm:
    variables = frozenset(map(variable_of, parts_of(term)))
    bases, factors = [], []
    for part in parts_of(term):
        variable = variable_of(part)
        if rows.columns.is_factor(part):
            # As in R: a factor gives up its baseline when the model holds the term without it.
            first = 1 if variables - {variable} in margins else 0
            factors.append((column_of(part), levels[column_of(part)][first:]))
        else:
            degree = part.degree if isinstance(part, Poly) else 1
            bases.append(basis_for(rows, variable, degree, *units.get(variable, ())))
    width = math.prod(basis.degree for basis in bases) * math.prod(len(coded) for _, coded in factors)
    if start + width > MAX_WIDTH:
        raise FitlineError(
            f"With {quoted(term)} the model would have {start + width:,} coefficients, and the limit is "
            f"{MAX_WIDTH:,}. Leave out a column with many levels, such as an ID, or an interaction."
        )
    span = range(start, start + width)
    if not spec.penalised:
        return EncodedTerm(term, tuple(bases), tuple(factors), "centred", span)
    shifts = tuple(
        math.prod(basis.centre**power for basis, power in zip(bases, powers, strict=True))
        for powers in first_fastest([range(1, basis.degree + 1) for basis in bases])
        if spec.intercept and not factors
    )
    return EncodedTerm(term, tuple(bases), tuple(factors), "plain", span, shifts)


def _columns(encoded: EncodedTerm) -> list[Column]:
    powers = [[(basis.variable, power) for power in range(1, basis.degree + 1)] for basis in encoded.bases]
    order = [variable_of(part) for part in parts_of(encoded.term)]
    columns = []
    for cell, monomial in product(_cells(encoded), first_fastest(powers)):
        names = {variable: power_name(variable, power) for variable, power in monomial}
        names |= {name: f"{name}[{level}]" for name, level in cell}
        columns.append(Column(" × ".join(names[variable] for variable in order), monomial, cell))
    return columns


def _expand(encoded: EncodedTerm) -> list[tuple[_Key, int, np.longdouble]]:
    """(user's column, solver's column, multiplier) for each of the term's entries in T."""
    expansions = first_fastest([basis.expansions(encoded.style) for basis in encoded.bases])
    pieces = []
    for at, (cell, chosen) in zip(encoded.span, product(_cells(encoded), expansions), strict=True):
        for picks in product(*(expansion.items() for expansion in chosen)):
            pairs = zip(encoded.bases, picks, strict=True)
            powers = tuple((basis.variable, power) for basis, (power, _) in pairs if power)
            pieces.append((_key(powers, cell), at, math.prod((value for _, value in picks), start=_ONE)))
    return pieces


def _cells(encoded: EncodedTerm) -> list[tuple[tuple[str, str], ...]]:
    return first_fastest([[(name, level) for level in levels] for name, levels in encoded.factors])


def _key(powers: tuple[tuple[Variable, int], ...], levels: tuple[tuple[str, str], ...]) -> _Key:
    return frozenset(powers), frozenset(levels)


def _levels(spec: Spec, rows: Rows) -> tuple[dict[str, tuple[str, ...]], tuple[Note, ...]]:
    """Each factor's levels among the rows used, baseline first."""
    parts = [part for term in spec.terms for part in parts_of(term) if rows.columns.is_factor(part)]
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


def _refuse_constant_response(spec: Spec, rows: Rows) -> None:
    values = rows.numbers(spec.response)
    if values.max() - values.min() <= 2 * np.spacing(abs(values[0])):
        scope = "has only one row" if rows.n == 1 else "is constant in the rows used"
        raise FitlineError(f"The response {quoted(spec.response)} {scope}, so there is nothing to explain.")
