"""The data.csv that the scripts read. They take its columns by position, so a header's spelling is free."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..data.writing import to_csv
from ..model.model import Model
from ..specs.terms import column_of

Kind = Literal["number", "date", "category"]


@dataclass(frozen=True)
class Field:
    """A column in one role. One that serves both as numbers and as categories is two fields."""

    column: str
    kind: Kind
    name: str


def distinct(names: Iterable[str]) -> list[str]:
    """The same names, with a number after any repeat."""
    taken: dict[str, None] = {}
    for name in names:
        candidate, count = name, 1
        while candidate in taken:
            count += 1
            candidate = f"{name} ({count})"
        taken[candidate] = None
    return list(taken)


def fields_of(model: Model) -> list[Field]:
    spec, design = model.spec, model.design
    numbers = {*map(column_of, design.numbers), spec.weights, spec.exposure}
    categories = {*design.levels, spec.cluster}
    (categories if model.has_classes else numbers).add(column_of(spec.response))
    roles: list[tuple[str, Kind]] = []
    for column in spec.columns:
        if column in numbers:
            roles.append((column, "date" if model.matrix.rows.columns.is_date(column) else "number"))
        if column in categories:
            roles.append((column, "category"))
    names = distinct(str(column) or "unnamed" for column, _ in roles)
    return [Field(column, kind, name) for (column, kind), name in zip(roles, names, strict=True)]


def written_levels(model: Model, column: str) -> dict[str, str]:
    """Each level as data.csv spells it: with an apostrophe if it looks like a formula, and still distinct."""
    levels = model.matrix.rows.columns.categories(column)[1]
    # R's reader cannot keep a carriage return or a NUL.
    readable = [level.replace("\r", "").replace("\0", "") for level in levels]
    text = to_csv(pd.DataFrame({"level": readable}), index=True).decode()
    written = [cells[1] for cells in csv.reader(io.StringIO(text, newline=""))][1:]
    return dict(zip(levels, distinct(written), strict=True))


def script_data(model: Model) -> bytes:
    """The rows used, under their row numbers in the file, with the columns that the model reads."""
    table = pd.DataFrame({field.name: _values(model, field) for field in fields_of(model)})
    index = model.matrix.rows.index.to_flat_index()
    return to_csv(table.set_axis(index.rename(None)), index=True)


def _values(model: Model, field: Field) -> Any:
    rows = model.matrix.rows
    if field.kind == "category":
        written = np.array(list(written_levels(model, field.column).values()), object)
        return pd.Categorical.from_codes(
            rows.take(rows.columns.categories(field.column)[0]), pd.Index(written)
        )
    if field.kind == "date":
        return pd.to_datetime(rows.frame((field.column,))[field.column], utc=True).array
    return rows.numbers(field.column)
