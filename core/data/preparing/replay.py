"""A preparation applied to a table, or to new rows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from ...memory import require_memory
from ...messages import FitlineError, Note, listed, quoted
from ...progress import step, stoppable, tracked
from ..dataset import UNSETTLED, Dataset
from ..formulas.evaluation import WORKING_BYTES, Result, evaluate, is_rowwise
from ..formulas.operations import as_date, as_number
from ..formulas.tree import MistakeError, Name, Node, call
from ..formulas.values import Dates, is_blank, series_of, value_of, words
from ..selection import select
from .codebook import CODEBOOK, Codebook, codebook_of
from .reshaping import reshaped
from .steps import Column, Kind, Preparation

# In `attrs`, marks rows whose values were set on controls. They need no edits, and their dates are days.
SETTINGS = "fitline_settings"
_PREPARING = "Preparing the table"
_CONVERSIONS = {"number": as_number, "date": as_date}


def kind_of(values: "pd.Series[Any]") -> Kind:
    return "date" if values.dtype.kind == "M" else "number" if values.dtype.kind in "iufm" else "category"


def prepared(table: Dataset, preparation: Preparation) -> Dataset:
    if not preparation:
        return with_columns(table, ())
    middle = 0.8 if preparation.reshaping else 0.0
    with step(_PREPARING):
        with step(stop=middle):
            table = shaped(table, preparation)
        with step(start=middle):
            return with_columns(table, preparation.columns)


def shaped(table: Dataset, preparation: Preparation) -> Dataset:
    """The table that the preparation's `columns` apply to."""
    if (reshaping := preparation.reshaping) is None:
        return table
    with step(_PREPARING):
        with step(stop=0.3):
            table = select(prepared(table, reshaping.before), reshaping.filters, reshaping.excluded)
        with step(start=0.3):
            return reshaped(table, reshaping.shape)


def with_columns(table: Dataset, columns: tuple[Column, ...]) -> Dataset:
    if not columns and not table.labels:
        return table
    # An edit of a column that this table lacks is harmless, unless something else needs the column.
    columns = tuple(column for column in columns if column.is_made or column.source in table.frame.columns)
    names = {column.source: column.name for column in columns if column.source is not None}
    frame, notes = _renamed(table.frame, names), list(table.notes)
    every = pd.Index([*frame.columns, *(column.name for column in columns if column.is_made)])
    if every.has_duplicates:
        raise FitlineError(f"Two columns would be named {quoted(every[every.duplicated()][0])}. Rename one.")
    changed = [column for column in columns if column.is_edited]
    if changed:
        require_memory((8 * len(changed) + WORKING_BYTES) * len(frame), "Preparing the table")
    with step(_PREPARING):
        for column in tracked(changed):
            notes += stoppable(partial(_apply, frame, column, make=column.is_made))

    labels = {names.get(name, name): label for name, label in table.labels.items()}
    labels |= {column.name: column.label for column in columns if column.label is not None}
    units = {names.get(name, name): unit for name, unit in table.units.items()}
    units |= {column.name: column.unit for column in columns}
    edited = {column.name for column in columns}
    untouched = [Column(name, name) for name in {**labels, **units} if name not in edited]
    described = (
        replace(each, label=labels.get(each.name), unit=units.get(each.name, ""))
        for each in (*untouched, *columns)
    )
    frame.attrs[CODEBOOK] = Codebook(tuple(described)).as_text()
    weight = table.case_weight and names.get(table.case_weight, table.case_weight)
    return replace(table, frame=frame, notes=tuple(notes), labels=labels, units=units, case_weight=weight)


def completed(new: pd.DataFrame, fitted: pd.DataFrame, wanted: Iterable[str]) -> pd.DataFrame:
    """New rows with the `wanted` columns as the `fitted` rows have them, as far as the new ones allow.

    They may be named and coded as in the file, or as prepared: no edit changes its own result.
    """
    book = codebook_of(fitted)
    needed = book.lineage(wanted)
    made = [column for column in book.columns if column.is_made and column.name in needed]
    inputs = {name for column in made for name in column.inputs}
    own = (column for column in map(book.column, sorted(needed)) if not column.is_made)
    columns = [*(column for column in own if column.is_edited or column.name in inputs), *made]
    if not columns or not new.columns.is_unique:
        return new
    frame, are_settings = new.copy(deep=False), SETTINGS in new.attrs
    for column in columns:
        if column.source and column.source in frame.columns and column.name not in frame.columns:
            frame = _renamed(frame, {column.source: column.name})
        given = column.name in frame.columns
        can_make = column.is_made and all(name in frame.columns for name in column.inputs)
        # A lag that comes with the rows may know of earlier rows that they lack.
        if can_make and (not given or (is_rowwise(column.tree) and column.inputs)):
            _apply(frame, column, make=True)
        elif given and not are_settings:
            _apply(frame, replace(column, kind=kind_of(fitted[column.name])), make=False)
        elif given and column.name in inputs:
            frame[column.name] = _as_setting(frame[column.name], kind_of(fitted[column.name]))
    return frame


def _as_setting(values: "pd.Series[Any]", kind: Kind) -> "pd.Series[Any]":
    if kind == "category" or kind_of(values) == kind:
        return values
    cells = as_number(value_of(values))
    return series_of(Dates(cells) if kind == "date" else cells, values.index)


def _renamed(frame: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    frame = frame.rename(columns=names)
    if unsettled := frame.attrs.get(UNSETTLED):
        frame.attrs[UNSETTLED] = {names.get(name, name): question for name, question in unsettled.items()}
    return frame


def edits_as_formula(column: Column, kind: Kind) -> Node:
    """All edits but the order of levels, for values of this kind."""
    tree: Node = Name(column.name)
    if codes := _codes(column, kind):
        tree = call("if", call("oneof", tree, *codes), call("missing"), tree)
    if column.kind not in (None, kind):
        tree = call(column.kind, tree)
    if column.levels and (column.kind or kind) == "category":
        tree = call("recode", tree, *(text for pair in column.levels for text in pair))
    return tree


def _codes(column: Column, kind: Kind) -> list[Node | float | str]:
    if kind == "category":
        return list(column.missing)
    found: list[Node | float | str] = []
    for code in column.missing:
        read = _CONVERSIONS[kind](value_of(pd.Series([code])))  # type: ignore[operator]
        if not is_blank(read):
            found.append(call("date", code) if kind == "date" else float(code))
    return found


def _apply(frame: pd.DataFrame, column: Column, *, make: bool) -> list[Note]:
    results: list[Result] = []
    try:
        if make:
            if absent := [name for name in column.inputs if name not in frame.columns]:
                raise MistakeError(f"The table lacks {listed(map(quoted, absent))}.")
            results.append(evaluate(column.tree, frame))
            frame[column.name] = results[-1].values
        tree = edits_as_formula(replace(column, levels=()), kind_of(frame[column.name]))
        if not isinstance(tree, Name):
            results.append(evaluate(tree, frame))
            frame[column.name] = results[-1].values
    except MistakeError as mistake:
        raise FitlineError(f"{quoted(column.name)} cannot be made. {mistake.problem}") from None
    # Not by recode(), which would put the named levels first and so change the baseline.
    if (column.order or column.levels) and kind_of(frame[column.name]) == "category":
        named, levels = dict(column.levels), words(value_of(frame[column.name]))
        first, names = ([named.get(level, level) for level in each] for each in (column.order, levels.levels))
        frame[column.name] = series_of(levels.relabelled(names, first), frame.index)
    notes = (note for result in results for note in result.notes)
    return [Note(note.kind, f"{quoted(column.name)}: {note}", (column.name,)) for note in notes]
