"""How a factor's levels become numbers. Each level has a number in at most one of the factor's columns."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol


class Levels(Protocol):
    """The categories of some rows, as one kind of number."""

    def is_level(self, column: str, level: str) -> Any:
        """1 or 0."""

    def position(self, column: str) -> Any:
        """Among the design's levels, where the baseline is 0."""


class Code(NamedTuple):
    """One column for a factor: 1 in each of `levels` or, if `is_stepped`, 1, 2, 3 … along them."""

    column: str
    name: str
    levels: tuple[str, ...]
    is_stepped: bool = False
    omitted: str = ""  # where it has several levels, the only other one

    @property
    def numbers(self) -> dict[str, int]:
        return {level: at if self.is_stepped else 1 for at, level in enumerate(self.levels, 1)}

    def at(self, level: str) -> int:
        return self.numbers.get(level, 0)

    def of(self, source: Levels) -> Any:
        if len(self.levels) == 1:
            return source.is_level(self.column, self.levels[0])
        return (
            source.position(self.column)
            if self.is_stepped
            else 1 - source.is_level(self.column, self.omitted)
        )


class Coding(NamedTuple):
    """A factor's columns within one term."""

    column: str
    levels: tuple[str, ...]  # baseline first
    codes: tuple[Code, ...]
    # Every level has a column although the model holds the term without this factor, so one is redundant.
    has_spare: bool = False

    @property
    def is_stepped(self) -> bool:
        return any(code.is_stepped for code in self.codes)

    @property
    def ties_levels(self) -> bool:
        """Whether some levels share a column, so that they cannot each have their own estimate."""
        return any(len(code.levels) > 1 for code in self.codes)

    @property
    def compares(self) -> bool:
        """Whether its coefficients are gaps between levels, rather than each level's own."""
        return self.has_spare or not self.codes or self.codes[0].levels[0] != self.levels[0]


def coding_of(column: str, levels: Sequence[str], kind: str, *, has_margin: bool) -> Coding:
    """As in R, the baseline gives up its column when the model holds the term without this factor."""
    baseline, others = levels[0], tuple(levels[1:])
    codes = [Code(column, f"{column}[{level}]", (level,)) for level in levels]
    if kind == "one_hot":
        return Coding(column, tuple(levels), tuple(codes), has_margin)
    if kind == "integer":
        codes = [Code(column, f"{column} code", others, True, baseline)] if others else []
        return Coding(column, tuple(levels), tuple(codes))
    if kind == "binary" and len(others) > 1:
        codes[1:] = [Code(column, f"{column}[not {baseline}]", others, False, baseline)]
    return Coding(column, tuple(levels), tuple(codes[1:] if has_margin else codes))
