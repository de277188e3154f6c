"""A preparation applied to a table, or to new rows."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from ...messages import FitlineError, Note, listed, quoted
from ..dataset import UNSETTLED, Dataset
from ..formulas.evaluation import Result, evaluate, is_rowwise
from ..formulas.operations import as_date, as_number
from ..formulas.tree import MistakeError, Name, Node, call
from ..formulas.values import is_blank, series_of, value_of, words
from ..selection import select
from .codebook import CODEBOOK, Codebook
from .reshaping import reshaped
from .steps import Column, Kind, Preparation

_CONVERSIONS = {"number": as_number, "date": as_date}


def kind_of(values: "pd.Series[Any]") -> Kind:
    return "date" if values.dtype.kind == "M" else "number" if values.dtype.kind in "iufm" else "category"


def prepared(table: Dataset, preparation: Preparation) -> Dataset:
    return with_columns(shaped(table, preparation), preparation.columns)


def shaped(table: Dataset, preparation: Preparation) -> Dataset:
    """The table that the preparation's `columns` apply to."""
    if (step := preparation.reshaping) is None:
        return table
    return reshaped(select(prepared(table, step.before), step.filters, step.excluded), step.shape)


def with_columns(table: Dataset, columns: tuple[Column, ...]) -> Dataset:
    if not columns and not table.labels:
        return table
    # An edit of a column that this table lacks is harmless, unless something else needs the column.
    columns = tuple(column for column in columns if column.is_made or column.source in table.frame.columns)
    names = {column.source: column.name for column in columns if column.source is not None}
    frame, notes = table.frame.rename(columns=names), list(table.notes)
    every = pd.Index([*frame.columns, *(column.name for column in columns if column.is_made)])
    if every.has_duplicates:
        raise FitlineError(f"Two columns would be named {quoted(every[every.duplicated()][0])}. Rename one.")
    if unsettled := frame.attrs.get(UNSETTLED):
        frame.attrs[UNSETTLED] = {names.get(name, name): question for name, question in unsettled.items()}
    for column in columns:
        notes += _apply(frame, column, make=column.is_made)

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


def completed(new: pd.DataFrame, codebook: Codebook, wanted: Iterable[str]) -> pd.DataFrame:
    """New rows with the `wanted` columns as the fitted rows had them, as far as the rows allow.

    They may be named and coded as in the file, or as prepared: no edit changes its own result.
    """
    needed = codebook.lineage(wanted)
    columns = [column for column in codebook.columns if column.name in needed]
    if not columns or not new.columns.is_unique:
        return new
    frame = new.copy(deep=False)
    unsettled = dict(frame.attrs.get(UNSETTLED, {}))
    for column in columns:
        if column.source in frame.columns and column.name not in frame.columns:
            frame[column.name] = frame[column.source]
            if column.source in unsettled:
                frame.attrs[UNSETTLED] = unsettled = {**unsettled, column.name: unsettled[column.source]}
        given = column.name in frame.columns
        can_make = column.is_made and all(name in frame.columns for name in column.inputs)
        # A lag that comes with the rows may know of earlier rows that they lack.
        make = can_make and (not given or (is_rowwise(column.tree) and bool(column.inputs)))
        if make or given:
            _apply(frame, column, make=make)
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
        tree = edits_as_formula(column, kind_of(frame[column.name]))
        if not isinstance(tree, Name):
            results.append(evaluate(tree, frame))
            frame[column.name] = results[-1].values
    except MistakeError as mistake:
        raise FitlineError(f"{quoted(column.name)} cannot be made. {mistake.problem}") from None
    if column.order and kind_of(frame[column.name]) == "category":
        named, levels = dict(column.levels), words(value_of(frame[column.name]))
        first = (named.get(level, level) for level in column.order)
        frame[column.name] = series_of(levels.relabelled(levels.levels, first), frame.index)
    notes = (note for result in results for note in result.notes)
    return [Note(note.kind, f"{quoted(column.name)}: {note}", (column.name,)) for note in notes]
