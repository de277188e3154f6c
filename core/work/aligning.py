"""Models that were prepared differently, put on one set of names so that they can be compared."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import pandas as pd

from ..data.formulas.values import series_of, value_of, words
from ..data.preparing.codebook import CODEBOOK, Codebook, codebook_of
from ..data.preparing.definitions import definition, origin
from ..data.preparing.editing import Renaming
from ..data.preparing.steps import Column
from ..specs.spec import Spec
from .document import unused_name
from .preparing import renamed_spec

Fit = tuple[pd.DataFrame, Spec]


def aligned(fits: Sequence[Fit]) -> list[Fit]:
    """A column that was only renamed gets one name, the last model's. One that was changed gets two.

    The response is known by where it comes from, whatever its levels are called, so that it stays shared.
    """
    books = [codebook_of(frame) for frame, _ in fits]
    responses = [book.column(spec.response_column) for book, (_, spec) in zip(books, fits, strict=True)]
    are_coded_alike = len({(column.kind, column.levels) for column in responses}) == 1
    names: dict[Hashable, str] = {}
    taken = {name for frame, _ in fits for name in frame.columns}
    result = []
    for (frame, spec), book, response in reversed(list(zip(fits, books, responses, strict=True))):
        if spec.event is not None and not are_coded_alike:
            frame, spec = _with_plain_classes(frame, spec, response)
        moves = {}
        for name in spec.columns:
            key = origin(book, name) if name == spec.response_column else definition(book, name)
            if key not in names:
                names[key] = unused_name(name, {*taken, *names.values()}) if name in names.values() else name
            moves[name] = names[key]
        result.append(_moved(frame, spec, {old: new for old, new in moves.items() if old != new}))
    return result[::-1]


def _with_plain_classes(frame: pd.DataFrame, spec: Spec, response: Column) -> Fit:
    plain = {name: level for level, name in response.levels}
    classes = words(value_of(frame[response.name]))
    classes = classes.relabelled([plain.get(level, level) for level in classes.levels])
    frame = frame.copy(deep=False)
    frame[response.name] = series_of(classes, frame.index)
    return frame, replace(spec, event=plain.get(str(spec.event), str(spec.event)))


def _moved(frame: pd.DataFrame, spec: Spec, moves: dict[str, str]) -> Fit:
    if not moves:
        return frame, spec
    # A column that has to give up its name stays, since a formula may need it.
    taken = {*frame.columns, *moves.values()}
    displaced = [name for name in moves.values() if name in frame.columns and name not in moves]
    moves = moves | {name: unused_name(f"{name} (displaced)", taken) for name in displaced}
    # By way of names that no column has, so that two can change places.
    between = {old: unused_name(f"{old} (moving)", taken) for old in moves}
    columns = codebook_of(frame).columns
    for old, new in [*between.items(), *((between[old], new) for old, new in moves.items())]:
        renaming = Renaming(old, new, {})
        spec = renamed_spec(spec, renaming)
        columns = tuple(_renamed_column(column, renaming) for column in columns)
    frame = frame.rename(columns=moves)
    frame.attrs[CODEBOOK] = Codebook(columns).as_text()
    return frame, spec


def _renamed_column(column: Column, renaming: Renaming) -> Column:
    """Validation learns a made column's constants again from its formula."""
    if column.is_made:
        column = replace(
            column, formula=renaming.formula(column.formula), frozen=renaming.formula(column.frozen)
        )
    return replace(column, name=renaming.name(column.name))
