"""A file's cells as they are written, to give back to the user."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .dataset import Dataset
from .reading.cells import WORKBOOK_NUMBER, Cells, Grid, blanks_as_null, matches, tidy
from .reading.decoding import decode
from .reading.delimited import read_delimited
from .reading.kinds import file_kind
from .reading.names import unique_names
from .reading.options import ReadOptions
from .reading.parquet import read_parquet
from .reading.parsing import as_text
from .reading.statistics_files import read_statistics_file
from .reading.workbooks import read_workbook


def written_cells(source: bytes, table: Dataset) -> pd.DataFrame:
    """Every row below the header under its row number, also those that `table`, read from `source`, lacks."""
    options, kind = table.settled or ReadOptions(), file_kind(source[:1024])
    if kind == "text":
        text = decode(source, options.encoding)[0]
        grid = read_delimited(text, options, parse_numbers=False)
        return _below_header(_texts(grid), table, options)
    if kind == "workbook":
        texts = _texts(read_workbook(source, options.sheet)[0])
        return _below_header(
            [pc.replace_substring_regex(cells, WORKBOOK_NUMBER, r"\1") for cells in texts], table, options
        )
    stored = read_parquet(source) if kind == "Parquet" else read_statistics_file(source, kind)
    columns = {name: _array(cells) for name, cells in stored.columns.items()}
    return pd.DataFrame(columns, pd.Index(stored.rows, name="row"))


def _texts(grid: Grid) -> list[Cells]:
    return [as_text(column.take(np.arange(grid.height))).fill_null("") for column in grid.columns]


def _below_header(columns: list[Cells], table: Dataset, options: ReadOptions) -> pd.DataFrame:
    first = int(table.frame.index[0]) - 1
    top = options.header_row - 1 if options.header_row else first
    start = top + (options.header_depth or 1) if options.header_row else first
    filled = [matches(cells[top:], r"\S") for cells in columns]
    columns = [cells for cells, has in zip(columns, filled, strict=True) if has.any()]
    stop = top + int(np.flatnonzero(np.any(filled, axis=0))[-1]) + 1

    header = [cells[top].as_py() if options.header_row else "" for cells in columns]
    # The reader's names allow for a header that takes several rows, or is one name short.
    names = list(table.frame.columns) if table.frame.shape[1] == len(header) else unique_names(header)[0]
    spellings = {tidy(text): text for text in reversed(header)}
    below = {
        spellings.get(name, name): _array(blanks_as_null(cells[start:stop]))
        for name, cells in zip(names, columns, strict=True)
    }
    return pd.DataFrame(below, pd.RangeIndex(start + 1, stop + 1, name="row"))


def _array(cells: Cells) -> "pd.api.extensions.ExtensionArray":
    """Whole numbers stay whole, where a float would round a long id."""
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return pd.arrays.ArrowExtensionArray(cells)
    return pd.array(as_text(cells), dtype="str")
