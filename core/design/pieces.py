"""What every kind of term that is made from a number must answer."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal, Protocol

from ..specs.terms import Variable

# "centred": x - centre, or Chebyshev polynomials T₁..T_d. These mix in a constant, so the model must
#     hold the term without this variable.
# "anchored": x·T₀..x·T_(d-1), which span just x..x^d.
# "plain": x..x^d themselves, for a penalty, which acts on exactly those columns.
Style = Literal["centred", "anchored", "plain"]


class Piece(Protocol):
    """A function of one variable that the user sees a coefficient for. It is a hashable value."""

    @property
    def variable(self) -> Variable: ...
    @property
    def name(self) -> str: ...
    def of(self, x: Any) -> Any: ...


class Basis(Protocol):
    """The columns that one variable gives a term. `x` is any kind of number: see columns.py."""

    @property
    def variable(self) -> Variable: ...
    @property
    def degree(self) -> int:
        """The number of columns."""

    @property
    def centre(self) -> float: ...
    @property
    def half_range(self) -> float: ...

    def pieces(self) -> Sequence[Piece]:
        """The user's columns."""

    def values(self, x: Any, style: Style) -> list[Any]:
        """The solver's columns."""

    def expansions(self, style: Style) -> Sequence[Mapping[Piece | None, Decimal]]:
        """Each of `values` as multiples of the pieces and of 1 (None), in many digits, as sums cancel."""
