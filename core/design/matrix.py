"""A design applied to some rows: the matrix that the solvers walk, one block at a time."""

import math
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..arrays import Array
from ..solvers.blocks import Block
from ..specs.terms import column_of
from .columns import EncodedTerm
from .layout import Design
from .rows import Rows

# A term with more cells than this stays as codes, one stored number a row.
_MOST_DENSE_CELLS = 12


class _Lookup(NamedTuple):
    stored: Array  # the frame's code for each row, which indexes the other two
    cells: Array  # what the level adds to the cell's number
    numbers: Array


@cache
def _precision(stored: np.dtype[Any]) -> float:
    return float(np.finfo(stored if stored.kind == "f" else np.float64).eps)


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """Without `with_response`, as for new rows, a block has a response of zero, no weights, no offset."""

    design: Design
    rows: Rows
    with_response: bool = True

    @property
    def n(self) -> int:
        return self.rows.n

    @cached_property
    def cases(self) -> float:
        """How many observations the rows stand for."""
        if (frequencies := self.frequencies()) is None:
            return self.n
        total = float(frequencies.sum())
        return int(total) if total.is_integer() else total

    @property
    def width(self) -> int:
        return self.design.width

    @cached_property
    def stored_width(self) -> int:
        return len(self._places[0]) + sum(4 * len(term.span) // term.cells for term in self._coded_terms)

    @cached_property
    def absorbed(self) -> range:
        """Among the coded columns, those of the widest term that has one column for each of its cells."""
        starts = accumulate((len(term.span) for term in self._coded_terms), initial=0)
        spans = (
            range(start, start + term.cells)
            for start, term in zip(starts, self._coded_terms, strict=False)
            if term.cells == len(term.span)
        )
        return max(spans, key=len, default=range(0))

    def subset(self, positions: Array) -> "DesignMatrix":
        return DesignMatrix(self.design, self.rows.subset(positions), self.with_response)

    def observed(self, where: slice = slice(None)) -> Array:
        """The response on the model's scale: its logarithm if logged, 1 for the event and 0 otherwise."""
        response = self.design.spec.response
        if not self.design.family.has_classes:
            return self.rows.numbers(response, where)
        codes, levels = self.rows.columns.categories(column_of(response))
        return np.asarray(self.rows.take(codes, where) == levels.index(self.design.event), np.float64)

    def in_own_units(self) -> Array:
        """The response before any logarithm."""
        design = self.design
        return (
            self.observed() if design.family.has_classes else self.rows.numbers(design.spec.response_column)
        )

    def weights(self, where: slice = slice(None)) -> Array | None:
        """How much each row counts in a sum over the rows."""
        precisions, frequencies = self.precisions(where), self.frequencies(where)
        if precisions is None or frequencies is None:
            return frequencies if precisions is None else precisions
        return np.asarray(precisions * frequencies)

    def precisions(self, where: slice = slice(None)) -> Array | None:
        """The weight of one case."""
        spec = self.design.spec
        if spec.weights is None or not self.with_response:
            return None
        values = self.rows.numbers(spec.weights, where)
        return values if spec.weight_power == 1 else values**spec.weight_power

    def frequencies(self, where: slice = slice(None)) -> Array | None:
        name = self.design.spec.frequencies
        return None if name is None or not self.with_response else self.rows.numbers(name, where)

    def copies(self, where: slice = slice(None)) -> Array | float:
        """Leverage and influence are those of one of a row's cases, or of the whole row if it is less."""
        frequencies = self.frequencies(where)
        return 1.0 if frequencies is None else np.maximum(frequencies, 1)

    def offset(self, where: slice = slice(None)) -> Array | None:
        variable = self.design.spec.offset
        return None if variable is None or not self.with_response else self.rows.numbers(variable, where)

    def exposures(self) -> Array | None:
        name = self.design.spec.exposure
        return None if name is None else self.rows.numbers(name)

    def rounding(self, norms: Array) -> Array:
        """Stored numbers are rounded relative to their size before centring, and to their own type."""
        rounding = np.finfo(np.float64).eps * norms
        for term in self.design.terms:
            if len(term.bases) == 1 and not term.factors:
                basis, at = term.bases[0], term.span[0]
                stored = self.rows.columns.numbers(basis.variable).dtype
                offset = norms[0] * basis.centre / basis.half_range if self.design.spec.intercept else 0
                rounding[at] = _precision(stored) * math.hypot(norms[at], offset)
        return rounding

    def block(self, where: slice) -> Block:
        dense_at, coded_at = self._places
        size = where.stop - where.start
        dense: Array = np.empty((len(dense_at), size))
        filled = 1 if self.design.spec.intercept else 0
        dense[:filled] = 1
        strips = []
        for term, plain in zip(self.design.terms, self._plain_numbers, strict=True):
            if plain is not None:
                np.subtract(self.rows.take(plain[0], where), plain[1], out=dense[filled], dtype=np.float64)
                filled += 1
            elif term.cells > _MOST_DENSE_CELLS:
                strips.append(self._strip(term, where))
            elif term.span:
                self._fill(term, where, dense[filled : filled + len(term.span)])
                filled += len(term.span)
        response = self.observed(where) if self.with_response else self.design.response_centre
        np.subtract(response, self.design.response_centre, out=dense[-1])
        coded = sparse.hstack(strips, format="csr") if len(strips) > 1 else next(iter(strips), None)
        weights, offset = self.weights(where), self.offset(where)
        return Block(where, dense, dense_at, coded, coded_at, weights, offset, self.absorbed)

    @cached_property
    def _plain_numbers(self) -> list[tuple[Array, float] | None]:
        """For each term of the commonest kind by far: its stored column, and what is taken off that."""
        numbers = self.rows.columns.numbers
        return [
            (
                numbers(term.bases[0].variable),
                term.bases[0].centre if term.style == "centred" else sum(term.shifts),
            )
            if term.is_one_number and term.style != "anchored"
            else None
            for term in self.design.terms
        ]

    def _fill(self, term: EncodedTerm, where: slice, out: Array) -> None:
        products = self._products(term, where)
        if term.factors:
            cells = self.cell_values(term, where)
            np.multiply(cells[:, None], products, out=out.reshape(term.cells, *products.shape))
        else:
            out[:] = products

    def cell_values(self, term: EncodedTerm, where: slice) -> Array:
        """The product of each row's codes in each of the term's cells, one array row per cell."""
        return self._stepped(term, where, self._cell_codes(term, where) == np.arange(term.cells)[:, None])

    def _stepped(self, term: EncodedTerm, where: slice, values: Array) -> Array:
        """Times each row's number under any integer coding. Every other code is 1 in the row's own cell."""
        for coding, lookup in zip(term.factors, self._lookups[term.span.start], strict=True):
            if coding.is_stepped:
                values = values * lookup.numbers.take(self.rows.take(lookup.stored, where))
        return values

    def _strip(self, term: EncodedTerm, where: slice) -> Any:
        cells, products = self._cell_codes(term, where), self._products(term, where)
        count = len(products)
        places = np.maximum(cells, 0)[:, None] * count + np.arange(count, dtype=np.int32)
        starts = np.arange(0, products.size + 1, count, dtype=np.int32)
        values = (products * self._stepped(term, where, cells >= 0)).T.ravel()
        return sparse.csr_array((values, places.ravel(), starts), shape=(len(cells), len(term.span)))

    def _products(self, term: EncodedTerm, where: slice) -> Array:
        """The products of the term's numeric parts, one array row each."""
        if not term.bases:
            return np.ones((1, where.stop - where.start))
        with np.errstate(over="ignore", invalid="ignore"):
            return np.array(term.products([self.rows.numbers(basis.variable, where) for basis in term.bases]))

    def _cell_codes(self, term: EncodedTerm, where: slice) -> Array:
        """Which of the term's cells each row is in; negative for a baseline."""
        lookups = self._lookups[term.span.start]
        return reduce(np.add, (each.cells.take(self.rows.take(each.stored, where)) for each in lookups))

    @cached_property
    def _lookups(self) -> dict[int, list[_Lookup]]:
        """Per term, by its first column, and per factor."""
        lookups: dict[int, list[_Lookup]] = {}
        for term in filter(lambda term: term.span, self.design.terms):
            stride = 1
            for coding in term.factors:
                stored, levels = self.rows.columns.categories(coding.column)
                found = {
                    level: (at * stride, number)
                    for at, code in enumerate(coding.codes)
                    for level, number in code.numbers.items()
                }
                table = np.array([found.get(level, (-term.cells, 0)) for level in levels], np.int32)
                lookups.setdefault(term.span.start, []).append(
                    _Lookup(stored, *table.reshape(-1, 2).T.copy())
                )
                stride *= len(coding.codes)
        return lookups

    @cached_property
    def _coded_terms(self) -> list[EncodedTerm]:
        return [term for term in self.design.terms if term.cells > _MOST_DENSE_CELLS]

    @cached_property
    def _places(self) -> tuple[Array, Array]:
        is_coded = np.zeros(self.width + 1, bool)
        for term in self._coded_terms:
            is_coded[term.span.start : term.span.stop] = True
        return np.flatnonzero(~is_coded), np.flatnonzero(is_coded)
