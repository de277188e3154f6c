"""A design: which columns a spec's terms make, frozen so that any rows can be encoded alike.

The solvers see centred, well-conditioned columns Z. The user's columns X are plain powers and the
codes of categories. Z = X·T, so the user's coefficients are T times the solver's.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Array
from ..messages import FitlineError, Note, listed, quoted
from ..specs.families import Family
from ..specs.methods import Method
from ..specs.spec import Spec, family_of, method_of
from ..specs.terms import Factor, Part, Term, Variable, column_of, parts_of, variable_of
from .basis import Powers, basis_of, first_fastest, sample_medians
from .coding import Code, coding_of
from .columns import Column, EncodedTerm, Source
from .magnitudes import Magnitudes
from .pieces import Basis, Piece, Style
from .rows import Rows, level_label
from .seasons import SeasonBasis

MAX_WIDTH = 2_500
_MOST_DENSE_WIDTH = 100
Units = Mapping[Variable, tuple[float, float]]
_Key = tuple[frozenset[Piece], frozenset[Code]]
_CONSTANT: _Key = frozenset(), frozenset()
_MANY_DIGITS = Context(prec=40)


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
    def family(self) -> Family:
        return family_of(self.spec)

    @cached_property
    def method(self) -> Method:
        return method_of(self.spec)

    @cached_property
    def numbers(self) -> tuple[Variable, ...]:
        """The variables that enter as numbers."""
        return tuple(dict.fromkeys(basis.variable for term in self.terms for basis in term.bases))

    @cached_property
    def terms_of(self) -> dict[str, list[EncodedTerm]]:
        """For each predictor, the terms that use it."""
        found: dict[str, list[EncodedTerm]] = {}
        for term in self.terms:
            for name in set(map(column_of, term.variables)):
                found.setdefault(name, []).append(term)
        return found

    @cached_property
    def seasons(self) -> list[SeasonBasis]:
        return [basis for term in self.terms for basis in term.bases if isinstance(basis, SeasonBasis)]

    @cached_property
    def spare_factors(self) -> set[str]:
        """Those with one indicator more than the model needs."""
        return {coding.column for term in self.terms for coding in term.factors if coding.has_spare}

    @cached_property
    def baselines(self) -> dict[str, str]:
        """The level that each factor's others are compared with. A spare indicator is the last level's."""
        return {name: levels[-1 if name in self.spare_factors else 0] for name, levels in self.levels.items()}

    def solver_columns(self, source: Source) -> list[Any]:
        columns = [column for term in self.terms for column in term.solver_columns(source)]
        return [1, *columns] if self.spec.intercept else columns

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

    @cached_property
    def sparse_to_user(self) -> Any:
        """T to multiply by. A small one is quicker as a plain matrix."""
        if self.width <= _MOST_DENSE_WIDTH:
            return self.to_user
        rows, columns, values = self.expansion
        return sparse.csr_array((values, (rows, columns)), (self.width, self.width))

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
    family = family_of(spec)
    if family.has_classes:
        (event, non_event), extent = _classes(spec, rows), 1.0
    else:
        event, non_event, extent = None, None, family.extent(spec.response, rows.numbers(spec.response))
    magnitudes = Magnitudes(rows, spec.weights, extent)

    columns = [Column("Intercept")] if spec.intercept else []
    known = {_CONSTANT: 0} if spec.intercept else {}
    entries: list[tuple[int, int, float | Decimal]] = [(0, 0, 1.0)] if spec.intercept else []
    margins: set[frozenset[Variable]] = {frozenset()} if spec.intercept else set()
    terms = []
    for term in sorted(dict.fromkeys(spec.terms), key=lambda term: len(parts_of(term))):
        encoded = layout.of(term, margins, len(columns))
        own = encoded.user_columns()
        if encoded.style == "plain":  # the user's own columns, shifted
            for at in encoded.span:
                entries.append((at, at, 1.0))
            for at, shift in enumerate(encoded.shifts, len(columns)):
                entries.append((0, at, -shift))
        else:
            keys = (_key(column.pieces, column.codes) for column in own)
            places = dict(zip(keys, encoded.span, strict=True))
            parts = _expand(encoded)
            if not all(key in places or key in known for key, _, _ in parts):
                encoded = encoded._replace(style="anchored")
                parts = _expand(encoded)
            entries += [(places[key] if key in places else known[key], at, value) for key, at, value in parts]
            known |= {key: at for key, at in places.items() if key not in known}
        magnitudes.check(term, [basis for basis in encoded.bases if isinstance(basis, Powers)], encoded.style)
        margins.add(encoded.variables)
        if encoded.holds_constant:
            margins.add(frozenset())
        columns += own
        terms.append(encoded)

    centred = spec.intercept and family.is_quadratic
    return Design(
        spec,
        tuple(terms),
        tuple(columns),
        layout.levels,
        tuple(entries),
        event,
        non_event,
        sample_medians(rows, [spec.response])[spec.response] if centred else 0.0,
        layout.notes,
    )


class _Layout:
    """Which columns each of a spec's terms gets."""

    def __init__(self, spec: Spec, rows: Rows, units: Units) -> None:
        shrinks = method_of(spec).shrinks
        self.rows, self.units, self.codings, self.shifted = (
            rows,
            units,
            spec.codings,
            shrinks and spec.intercept,
        )
        self.style: Style = "plain" if shrinks else "centred"
        self.frequencies = None if spec.frequencies is None else rows.numbers(spec.frequencies)
        parts = spec.parts
        self.factors = dict.fromkeys(filter(rows.columns.is_factor, parts))
        self.levels, self.notes = _levels(list(self.factors), rows)
        self.medians = sample_medians(rows, [variable_of(part) for part in parts if part not in self.factors])

    def of(self, term: Term, margins: set[frozenset[Variable]], start: int) -> EncodedTerm:
        # A plain number takes the short way, since a model may have thousands.
        if isinstance(term, str) and term not in self.factors and start < MAX_WIDTH:
            basis, span = self._basis(term), range(start, start + 1)
            shifts: tuple[float, ...] = (basis.centre,) if self.shifted else ()
            return EncodedTerm(term, (basis,), (), self.style, span, frozenset((term,)), 1, shifts)
        variables = frozenset(map(variable_of, parts_of(term)))
        bases, factors = [], []
        for part in parts_of(term):
            if part in self.factors:
                name = column_of(part)
                kind, has_margin = self.codings.get(name, "dummy"), variables - {name} in margins
                factors.append(coding_of(name, self.levels[name], kind, has_margin=has_margin))
            else:
                bases.append(self._basis(part))
        cells = math.prod(len(coding.codes) for coding in factors)
        end = start + cells * math.prod(basis.degree for basis in bases)
        if end > MAX_WIDTH:
            raise FitlineError(
                f"With {quoted(term)} the model would have {end:,} coefficients, and the limit is "
                f"{MAX_WIDTH:,}. Leave out a column with many levels, such as an ID, or an interaction."
            )
        shifts = tuple(
            _at_centres(bases, pieces)
            for pieces in first_fastest([basis.pieces() for basis in bases])
            if self.shifted and not factors
        )
        return EncodedTerm(
            term, tuple(bases), tuple(factors), self.style, range(start, end), variables, cells, shifts
        )

    def _basis(self, part: Part) -> Basis:
        variable = variable_of(part)
        return basis_of(
            part, self.rows, self.frequencies, self.medians[variable], *self.units.get(variable, (0, 1))
        )


@np.errstate(over="ignore", invalid="ignore")  # Magnitudes refuses such a term
def _at_centres(bases: list[Basis], pieces: tuple[Piece, ...]) -> float:
    return float(
        math.prod(piece.of(np.float64(basis.centre)) for basis, piece in zip(bases, pieces, strict=True))
    )


def _expand(encoded: EncodedTerm) -> list[tuple[_Key, int, Decimal]]:
    """(user's column, solver's column, multiplier) for each of the term's entries in T."""
    parts = []
    with localcontext(_MANY_DIGITS):
        expansions = first_fastest([basis.expansions(encoded.style) for basis in encoded.bases])
        for at, (cell, chosen) in zip(encoded.span, product(encoded.cell_codes(), expansions), strict=True):
            for picks in product(*(expansion.items() for expansion in chosen)):
                own = tuple(piece for piece, _ in picks if piece is not None)
                multiplier = math.prod((value for _, value in picks), start=Decimal(1))
                parts.append((_key(own, cell), at, multiplier))
    return parts


def _key(pieces: tuple[Piece, ...], codes: tuple[Code, ...]) -> _Key:
    return frozenset(pieces), frozenset(codes)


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
            text = (
                f"No row used has {quoted(name)} = {quoted(baseline)}, "
                f"so the baseline is now {quoted(present[0])}."
            )
            notes.append(Note("baseline", text, (name,)))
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
