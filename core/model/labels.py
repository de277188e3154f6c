"""A model's terms and coefficients under the labels of their columns. The names themselves stay the ids."""

import pandas as pd

from ..data.preparing.codebook import Codebook, codebook_of
from ..design.columns import Column
from ..messages import quoted
from ..specs.terms import Term, Variable, column_of, parts_of, variable_of
from .solved import Solved


def variable_label(book: Codebook, variable: Variable) -> str:
    if isinstance(variable, str):
        return book.title(variable)
    return _relabelled(book, str(variable), variable)


def term_label(book: Codebook, term: Term) -> str:
    return " × ".join(_relabelled(book, str(part), variable_of(part)) for part in parts_of(term))


def quoted_label(solved: Solved, term: Term) -> str:
    """For a sentence."""
    return quoted(term_label(codebook_of(solved.matrix.rows.columns.frame), term))


def column_label(book: Codebook, column: Column) -> str:
    """Only a plain number has its unit, as only its coefficient is per that unit."""
    if column.powers == {column.name: 1}:
        return book.title(column.name)
    parts: dict[str, Variable] = {piece.name: piece.variable for piece in column.pieces}
    parts |= {code.name: code.column for code in column.codes}
    ordered = sorted(parts, key=lambda name: f" × {column.name} × ".find(f" × {name} × "))
    labels = [_relabelled(book, name, parts[name]) for name in ordered]
    return column.name if labels == ordered else " × ".join(labels)


def with_labels(solved: Solved, table: pd.DataFrame) -> pd.DataFrame:
    """Any table whose `term` column names coefficients or whole terms."""
    book = codebook_of(solved.matrix.rows.columns.frame)
    if not book.columns:
        return table
    labels = {str(term): term_label(book, term) for term in solved.spec.terms}
    labels |= {column.name: column_label(book, column) for column in solved.design.columns}
    return table.assign(term=[labels.get(name, name) for name in table["term"]])


def _relabelled(book: Codebook, name: str, variable: Variable) -> str:
    """The name of a power, spline or level starts with that of its variable."""
    own, column = str(variable), column_of(variable)
    before, _, after = own.rpartition(column)
    return before + book.label(column) + after + name.removeprefix(own) if name.startswith(own) else name
