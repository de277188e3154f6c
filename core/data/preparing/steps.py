"""What was done to a table to prepare it. The table's own cells never change."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

from ..formulas.parsing import parse
from ..formulas.tree import Node, columns_in
from ..selection import Filter

Kind: TypeAlias = Literal["number", "category", "date"]
Summary: TypeAlias = Literal["mean", "sum", "count"]


@dataclass(frozen=True)
class Column:
    """A column of the table, or one made by a formula, with its edits. They apply in the order given here."""

    name: str
    source: str | None = None  # its name in the table, or None if it is made
    formula: str = ""  # as the user wrote it
    frozen: str = ""  # the same, with what it learned from the data written as constants
    missing: tuple[str, ...] = ()  # codes that stand for no value
    kind: Kind | None = None
    order: tuple[str, ...] = ()  # of the levels, before they are named. The first is the baseline.
    levels: tuple[tuple[str, str], ...] = ()  # a level, and the name that it is given
    label: str | None = None  # None leaves the label that the file gave
    unit: str = ""

    @property
    def is_made(self) -> bool:
        return self.source is None

    @property
    def is_edited(self) -> bool:
        """In anything but its label and unit."""
        return replace(self, label=None, unit="") != Column(self.name, self.name)

    @cached_property
    def tree(self) -> Node:
        return parse(self.frozen)

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return columns_in(self.tree) if self.is_made else ()


@dataclass(frozen=True)
class ToLong:
    """These columns are stacked: each of their cells gets a row, and the other columns are repeated."""

    columns: tuple[str, ...]
    names_to: str
    values_to: str


@dataclass(frozen=True)
class ToGroups:
    """One row for each combination of `by`, with a summary of each column and a count of the rows."""

    by: tuple[str, ...]
    summary: Summary
    columns: tuple[str, ...]
    count_to: str


@dataclass(frozen=True)
class Reshaping:
    """A table made from the rows that were in use, as they were then prepared."""

    shape: ToLong | ToGroups
    before: "Preparation"
    filters: tuple[Filter, ...] = ()
    excluded: tuple[int, ...] = ()


@dataclass(frozen=True)
class Preparation:
    """`columns` apply to the reshaped table. Its own come first, then the made ones, oldest first."""

    columns: tuple[Column, ...] = ()
    reshaping: Reshaping | None = None

    def __bool__(self) -> bool:
        return bool(self.columns or self.reshaping)

    def column(self, name: str) -> Column:
        return next((column for column in self.columns if column.name == name), Column(name, name))

    def name_of(self, source: str) -> str:
        """What a column of the table is called now."""
        return next((column.name for column in self.columns if column.source == source), source)

    def for_columns(self, names: Iterable[str]) -> "Preparation":
        """Only what decides the values of these columns, in a form that can be compared."""
        needed = lineage(self.columns, names)
        edited = (
            replace(each, label=None, unit="")
            for each in self.columns
            if each.name in needed and each.is_edited
        )
        return replace(
            self, columns=tuple(sorted(edited, key=lambda each: (each.is_made, each.source or "")))
        )


def lineage(columns: tuple[Column, ...], names: Iterable[str]) -> set[str]:
    """These columns, and all that they are made from."""
    found = set(names)
    for column in reversed(columns):
        if column.name in found:
            found.update(column.inputs)
    return found
