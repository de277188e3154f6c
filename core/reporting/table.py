"""The one table value behind the screen, the clipboard and every download."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.writing import to_csv
from ..formatting import MISSING
from .cells import Cell, Number
from .contents import Contents, Row
from .html import clipboard_html, standalone_html
from .latex import latex


@dataclass(frozen=True, repr=False)
class Table(Contents):
    @property
    def frame(self) -> pd.DataFrame:
        """Every cell's text, as it is printed."""
        texts = [list(map(str, row.cells)) for row in self.rows]
        are_distinct = len(set(self.headings)) == len(self.headings)
        return pd.DataFrame(texts, columns=self.headings if are_distinct else self.full_headings, dtype="str")

    def __repr__(self) -> str:
        return "\n".join([self.frame.to_string(index=False), *self.notes])

    def to_html(self) -> str:
        return standalone_html(self)

    _repr_html_ = to_html

    def to_latex(self) -> str:
        return latex(self)

    def to_docx(self) -> bytes:
        from .word import word_file  # python-docx is slow to import

        return word_file([self])

    def to_csv(self) -> bytes:
        """Numbers stand bare, so that a spreadsheet reads them; stars get a column of their own."""
        names, columns = [], []
        for at, heading in enumerate(self.full_headings):
            cells = self.column(at)
            if at == 0:
                cells = [row.description or row.cells[0] for row in self.rows]
            names.append(heading)
            columns.append(list(map(_in_a_file, cells)))
            if any(stars := [cell.stars if isinstance(cell, Number) else "" for cell in cells]):
                names.append(f"{heading}: stars")
                columns.append(stars)
        lines = [*zip(*columns, strict=True), *([note] + [""] * (len(names) - 1) for note in self.notes)]
        return to_csv(pd.DataFrame(lines, columns=names, dtype="str"), index=False)

    def to_clipboard(self) -> tuple[str, str]:
        """HTML for programs that take a table, and text with tabs for the others."""
        rows = csv.reader(io.StringIO(self.to_csv().decode("utf-8-sig"), newline=""))
        text = "\n".join("\t".join(" ".join(cell.split()) for cell in row) for row in rows)
        return clipboard_html(self), text


def _in_a_file(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if math.isfinite(cell.exact):
        return np.format_float_positional(cell.exact, trim="-")
    return "" if cell.digits == MISSING else cell.bare or cell.digits


def table_of(title: str, columns: Mapping[str, Sequence[Cell]], notes: Iterable[str] = ()) -> Table:
    rows = tuple(Row(cells) for cells in zip(*columns.values(), strict=True))
    return Table(title, tuple(columns), rows, tuple(notes))
