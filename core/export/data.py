"""The data.csv that the scripts read, and the roles of a model's columns."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..characters import distinct
from ..data.writing import to_csv
from ..design.rows import Columns
from ..model.model import Model
from ..progress import step, tracked
from ..specs.terms import column_of

Kind = Literal["number", "date", "category"]


@dataclass(frozen=True)
class Field:
    """A column in one role. One that serves both as numbers and as categories is two fields."""

    column: str
    kind: Kind
    name: str


def fields_of(model: Model) -> list[Field]:
    spec, design = model.spec, model.design
    numbers = {*map(column_of, design.numbers), spec.weights, spec.exposure, spec.frequencies, spec.time}
    categories = {*design.levels, spec.cluster, spec.group}
    (categories if model.has_classes else numbers).add(column_of(spec.response))
    roles: list[tuple[str, Kind]] = []
    for column in spec.columns:
        if column in numbers:
            roles.append((column, "date" if model.matrix.rows.columns.is_date(column) else "number"))
        if column in categories:
            roles.append((column, "category"))
    names = distinct(str(column) or "unnamed" for column, _ in roles)
    return [Field(column, kind, name) for (column, kind), name in zip(roles, names, strict=True)]


@dataclass(frozen=True, eq=False)
class Source:
    """A table, and the lines in each language that take it to a model's rows and columns."""

    frame: pd.DataFrame
    r: Sequence[str] = ()
    python: Sequence[str] = ()


def written(texts: Sequence[str]) -> list[str]:
    """As data.csv spells them: with an apostrophe if one looks like a formula, and still distinct."""
    # R's reader cannot keep a carriage return or a NUL, and an empty cell is a missing value.
    readable = [text.replace("\r", "").replace("\0", "") or "(empty)" for text in texts]
    content = to_csv(pd.DataFrame({"text": pd.array(readable, "str")}), index=True).decode()
    return distinct([cells[1] for cells in csv.reader(io.StringIO(content, newline=""))][1:])


@dataclass(frozen=True, eq=False)
class ScriptData:
    """The offered table where the file can hold it as it is, and otherwise the rows that the model used."""

    model: Model
    offered: Source | None = None

    @cached_property
    def source(self) -> Source:
        if self.offered is not None and _is_written_as_is(self.offered.frame):
            return self.offered
        return Source(self.model.matrix.rows.frame(self.model.spec.columns))

    @property
    def is_as_imported(self) -> bool:
        return self.source is self.offered

    @property
    def has_unused_rows(self) -> bool:
        """Rows with a gap or a weight of zero, which a lag or a reshaping needs and the fit must drop."""
        rows = self.source.frame.index
        return self.is_as_imported and bool(self.model.row_notes) and not rows.equals(self.model.row_labels)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """Of the file's columns."""
        return {name: self._kind(self._columns, name) for name in self.source.frame.columns}

    @cached_property
    def _columns(self) -> Columns:
        return Columns(self.source.frame)

    @cached_property
    def _numbers(self) -> set[str]:
        return {field.column for field in fields_of(self.model) if field.kind != "category"}

    def _kind(self, columns: Columns, name: str) -> Kind:
        if columns.is_date(name):
            return "date"
        is_flag = columns.series(name).dtype.kind == "b"
        return "number" if columns.is_numeric(name) or (is_flag and name in self._numbers) else "category"

    @cached_property
    def header(self) -> list[str]:
        """The file's own, the row numbers first. It may differ from the columns' names."""
        names = written([str(name) for name in self.kinds])
        return [distinct([*names, "row"])[-1], *names]

    def levels(self, name: str) -> dict[str, str] | dict[str, float]:
        """Each level of one of the model's columns, as the script's table holds it."""
        columns = self.model.matrix.rows.columns
        codes, labels = columns.categories(name)
        if self._kind(columns, name) == "category":
            return dict(zip(labels, labels if self.is_as_imported else written(labels), strict=True))
        present, first = np.unique(codes, return_index=True)
        values = columns.numbers(name)[first].tolist()
        return {labels[code]: float(value) for code, value in zip(present, values, strict=True) if code >= 0}

    def csv(self) -> bytes:
        label, *names = self.header
        with step(stop=0.2):
            table = pd.DataFrame(dict(zip(names, map(self._cells, tracked(self.kinds)), strict=True)))
        table = table.set_axis(self.source.frame.index.to_flat_index().rename(label))
        with step(start=0.2):
            return to_csv(table, index=True)

    def _cells(self, name: str) -> Any:
        if self.kinds[name] == "category":
            codes, levels = self._columns.categories(name)
            return pd.Categorical.from_codes(codes, pd.Index(written(levels)))
        if self.kinds[name] == "date":
            return pd.to_datetime(self._columns.series(name), utc=True).array
        return self._columns.numbers(name).astype(np.float64)


def _is_written_as_is(frame: pd.DataFrame) -> bool:
    """Otherwise a formula would miss its level, or an infinite number would stay in."""
    columns = Columns(frame)
    for name in frame.columns:
        if columns.is_numeric(name):
            if np.isinf(columns.numbers(name)).any():
                return False
        elif list(levels := columns.categories(name)[1]) != written(levels):
            return False
    return bool(frame.index.is_unique)


def script_data(model: Model, source: Source | None = None) -> bytes:
    """The rows and columns that the scripts read, under the file's row numbers."""
    with step("Writing data.csv"):
        return ScriptData(model, source).csv()
