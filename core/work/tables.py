"""The large parts of a piece of work. Each is known by a digest of its content, and is written only once."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..data.dataset import Dataset
from ..data.formulas.spelling import Language
from ..data.moving import Move, with_move
from ..data.preparing.replay import prepared
from ..data.preparing.scripts import Script, preparation_script
from ..data.preparing.steps import Preparation
from ..data.preparing.telling import sentences
from ..data.reading.cells import named_rows
from ..data.reading.files import read_table
from ..data.reading.options import ReadOptions
from ..data.selection import Filter, select
from .packing import digest_of


@dataclass(frozen=True)
class File:
    """A file as the user brought it."""

    name: str
    content: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


@dataclass(frozen=True, eq=False)
class Table:
    """A table as it was read, so that a change in the reader cannot change saved numbers."""

    data: Dataset
    options: ReadOptions = field(default_factory=ReadOptions)
    source: File | None = None  # what other import choices are read from

    @cached_property
    def digest(self) -> str:
        return digest_of(self.data)

    @property
    def sheet(self) -> str:
        """Empty unless it is from a workbook."""
        return (self.data.settled or self.options).sheet or ""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Table) or self.options != other.options:
            return False
        return self.data is other.data or self.digest == other.digest

    def __hash__(self) -> int:
        return hash((self.data.frame.shape, self.options))


def import_table(file: File, options: ReadOptions | None = None) -> Table:
    options = options or ReadOptions()
    return Table(read_table(file.content, options, name=file.name), options, file)


@dataclass(frozen=True)
class Selection:
    """A table, how it is prepared, and which of its rows are used."""

    table: Table
    filters: tuple[Filter, ...] = ()
    excluded: tuple[int, ...] = ()  # the file's row numbers
    preparation: Preparation = field(default_factory=Preparation)
    move: Move | None = None  # of a page or a kept model. The document's own selection never has one.

    def prepared(self) -> Dataset:
        """Before filters and exclusions, which may use the made columns."""
        return prepared(self.table.data, self.preparation)

    def rows(self) -> Dataset:
        return with_move(select(self.prepared(), self.filters, self.excluded), self.move)

    def for_columns(self, names: Iterable[str]) -> "Selection":
        """To compare with another: without what has no bearing on these columns' values in the rows used."""
        return replace(self, preparation=self.preparation.for_columns(self._with_filtered(names)))

    def made(self, names: Iterable[str] | None = None) -> list[str]:
        """How these columns, or else all, were prepared."""
        return sentences(self.preparation, None if names is None else self._with_filtered(names))

    def script(self, names: Iterable[str], language: Language) -> Script:
        """From the table as it was read to these columns on the rows used."""
        wanted = tuple(names)
        script = preparation_script(
            self.table.data, self.preparation, self.filters, self.excluded, wanted, language
        )
        if self.move is None or not self.move.is_possible_in(self.rows().frame):
            return script
        return replace(script, lines=(*script.lines, *self.move.lines(wanted, language)))

    def _with_filtered(self, names: Iterable[str]) -> list[str]:
        return [*names, *(condition.column for condition in self.filters)]

    def without(self, rows: tuple[int, ...]) -> "Selection":
        return replace(self, excluded=tuple(sorted({*self.excluded, *rows})))

    def filtered(self) -> list[str]:
        return [f"Only rows where {' and '.join(map(str, self.filters))}."] if self.filters else []

    def moved(self) -> list[str]:
        return [] if self.move is None else [self.move.told(self.prepared().frame)]

    def in_brief(self) -> list[str]:
        excluded = [f"Excluded: {named_rows(self.excluded)}."] if self.excluded else []
        return [*self.filtered(), *excluded, *self.moved()]

    def left_out(self) -> list[str]:
        """In full, for whatever leaves the app."""
        return [*self.filtered(), *excluded_in_full(self.excluded), *self.moved()]


def excluded_in_full(rows: tuple[int, ...]) -> list[str]:
    return [f"Excluded file rows: {', '.join(map(str, rows))}."] if rows else []
