"""Changes to a preparation. Each is refused, with its cause, unless the whole can still be replayed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ...formatting import exact
from ...messages import FitlineError, listed, quoted
from ..dataset import Dataset
from ..formulas.evaluation import Result
from ..formulas.learning import learn
from ..formulas.parsing import parse
from ..formulas.tree import Call, Name, Node, Number, Text, level_positions, rewritten, written
from ..selection import DropLevels, Filter, KeepLevels
from .codebook import Codebook
from .replay import kind_of, with_columns
from .steps import Column

MOST_NAME = 200


def tidy_name(name: str) -> str:
    return " ".join(name.split())


@dataclass(frozen=True)
class Renaming:
    """A column's new name and its levels' new names, for all that refers to them."""

    old: str
    new: str
    levels: dict[str, dict[str, str]]  # by column, under its old name

    def name(self, name: str) -> str:
        return self.new if name == self.old else name

    def level(self, name: str, level: str) -> str:
        return self.levels.get(name, {}).get(level, level)

    def filter(self, condition: Filter) -> Filter:
        if isinstance(condition, KeepLevels | DropLevels):
            levels = tuple(self.level(condition.column, level) for level in condition.levels)
            condition = replace(condition, levels=levels)
        return replace(condition, column=self.name(condition.column))

    def formula(self, text: str) -> str:
        """Left as the user typed it, unless something in it changes."""
        tree = rewritten(rewritten(parse(text), self._with_levels), self._with_name)
        return text if tree == parse(text) else written(tree)

    def _with_name(self, node: Node) -> Node:
        return Name(self.new) if node == Name(self.old) else node

    def _with_levels(self, node: Node) -> Node:
        if not isinstance(node, Call):
            return node
        arguments = list(node.arguments)
        for own, at in level_positions(node):
            subject, literal = arguments[own], arguments[at]
            if isinstance(subject, Call) and subject.function == "category" and subject.arguments:
                subject = subject.arguments[0]
            if isinstance(subject, Name) and isinstance(literal, Text | Number):
                level = literal.value if isinstance(literal, Text) else exact(literal.value)
                if self.level(subject.column, level) != level:
                    arguments[at] = Text(self.level(subject.column, level))
        return replace(node, arguments=tuple(arguments))


@dataclass(frozen=True, eq=False)
class Editor:
    table: Dataset  # as `replay.shaped` gives it
    columns: tuple[Column, ...]
    in_use: "pd.Index[Any] | None" = None  # the rows that constants are learned from; None for all

    def column(self, name: str) -> Column:
        return Codebook(self.columns).column(name)

    def preview(self, formula: str, instead_of: str | None = None) -> tuple[str, Result]:
        """The frozen formula and its values. In place of a made column, it can use only the earlier ones."""
        names = [column.name for column in self.columns]
        return self._learned(formula, self.columns[: names.index(instead_of)] if instead_of else self.columns)

    def adding(self, name: str, formula: str) -> tuple[Column, ...]:
        name = self._checked_name(name, None)
        return (*self.columns, Column(name, None, formula.strip(), self.preview(formula)[0]))

    def removing(self, name: str) -> tuple[Column, ...]:
        """Takes away a made column, or returns one of the table's own to how it was read."""
        if users := [column.name for column in self.columns if name in column.inputs]:
            raise FitlineError(
                f"{quoted(name)} is used to make {listed(map(quoted, users))}. Remove those first."
            )
        return tuple(column for column in self.columns if column.name != name)

    def changing(self, name: str, wanted: Column) -> tuple[tuple[Column, ...], Renaming]:
        old = self.column(name)
        if wanted.name != name:
            wanted = replace(wanted, name=self._checked_name(wanted.name, old))
        wanted = replace(wanted, levels=tuple(pair for pair in wanted.levels if pair[0] != pair[1]))
        if wanted.formula != old.formula:
            wanted = replace(wanted, frozen=self.preview(wanted.formula, name)[0])
        before, after = dict(old.levels), dict(wanted.levels)
        moved = {before.get(level, level): after.get(level, level) for level in {**before, **after}}
        renaming = Renaming(name, wanted.name, {name: moved} if before != after else {})

        columns: list[Column] = []
        for column in self.columns if old in self.columns else (old, *self.columns):
            columns.append(wanted if column == old else self._following(column, renaming, tuple(columns)))
        if wanted.levels:
            self._check_levels(wanted, columns)
        if (old.formula, old.missing, old.kind) != (wanted.formula, wanted.missing, wanted.kind):
            columns = list(replace(self, columns=tuple(columns)).relearned([wanted.name]))
        result = tuple(column for column in columns if column != Column(column.name, column.name))
        values = with_columns(self.table, result).frame[wanted.name]
        if wanted.kind != old.kind and values.isna().all():
            raise FitlineError(f"No value of {quoted(name)} can be read as that type. Try “Import choices”.")
        return result, renaming

    def relearned(self, changed: Iterable[str]) -> tuple[Column, ...]:
        """With new constants in all that is made from these columns.

        A mean that took in -99 must not outlive the news that -99 is missing.
        """
        stale, columns = set(changed), list(self.columns)
        for at, column in enumerate(columns):
            if stale.intersection(column.inputs):
                stale.add(column.name)
                try:
                    columns[at] = replace(
                        column, frozen=self._learned(column.formula, tuple(columns[:at]))[0]
                    )
                except FitlineError as error:
                    raise FitlineError(f"{quoted(column.name)} could no longer be made. {error}") from None
        return tuple(columns)

    def plain_levels(self, column: Column) -> list[str]:
        """A column's levels before they are ordered and named, or none if it has no categories."""
        earlier = [each for each in self.columns if each.source != column.source or each.is_made]
        earlier = earlier[: next((at for at, each in enumerate(earlier) if each.name == column.name), None)]
        plain = replace(column, order=(), levels=())
        values = with_columns(self.table, (*earlier, plain) if column.is_made else (plain,)).frame[
            column.name
        ]
        if kind_of(values) != "category":
            return []
        return list(map(str, values.astype("category").cat.remove_unused_categories().cat.categories))

    def _following(self, column: Column, renaming: Renaming, earlier: tuple[Column, ...]) -> Column:
        """A made column under the new names. Levels that it only passes on join the renaming."""
        if not column.is_made:
            return column
        new = replace(
            column, formula=renaming.formula(column.formula), frozen=renaming.formula(column.frozen)
        )
        moved = {old: name for each in column.inputs for old, name in renaming.levels.get(each, {}).items()}
        if not moved:
            return new
        levels = replace(self, columns=earlier).plain_levels(new)
        passed = {old: name for old, name in moved.items() if old not in levels and name in levels}
        renaming.levels[column.name] = {old: passed[old] for old in passed if old not in dict(column.levels)}
        return replace(
            new,
            missing=tuple(passed.get(level, level) for level in new.missing),
            order=tuple(passed.get(level, level) for level in new.order),
            levels=tuple((passed.get(level, level), name) for level, name in new.levels),
        )

    def _learned(self, formula: str, earlier: tuple[Column, ...]) -> tuple[str, Result]:
        frame = with_columns(self.table, earlier).frame
        tree, result = learn(formula, frame, None if self.in_use is None else frame.index.isin(self.in_use))
        frozen = written(tree)
        parse(frozen)  # refuses constants that make it too long to read back
        return frozen, result

    def _checked_name(self, name: str, own: Column | None) -> str:
        name = tidy_name(name)
        if not 0 < len(name) <= MOST_NAME or not name.isprintable():
            raise FitlineError(f"A column needs a name, of at most {MOST_NAME} plain characters.")
        # The file's names stay taken, so that new rows can come under either set of names.
        taken = {*self.table.frame.columns, *(column.name for column in self.columns)}
        if name in taken and (own is None or name != own.source):
            raise FitlineError(f"The name {quoted(name)} is taken by another column. Choose another.")
        return name

    def _check_levels(self, column: Column, columns: list[Column]) -> None:
        levels = replace(self, columns=tuple(columns)).plain_levels(column)
        names = [name for _, name in column.levels]
        if not all(name.strip() for name in names):
            raise FitlineError("A level needs a name. To leave it out, give it as a missing code.")
        if taken := [name for name in names if names.count(name) > 1 or name in levels]:
            raise FitlineError(
                f"Another level of {quoted(column.name)} is called {quoted(taken[0])}. "
                "To merge or swap levels, make a new column with “Recode or merge levels”."
            )
