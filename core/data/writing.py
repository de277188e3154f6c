"""Tables to CSV files that a spreadsheet opens safely."""

import codecs

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from .reading.cells import Cells, matches


def to_csv(frame: pd.DataFrame, *, index: bool) -> bytes:
    """UTF-8 with the mark that Excel needs, every digit of each number, and no text as a formula."""
    names = [str(name) for name in frame.columns]
    columns = [_cells(column) for _, column in frame.items()]
    if index:
        label = str(frame.index.name or "row")
        while label in names:
            label = f"file {label}"
        names, columns = [label, *names], [_cells(frame.index.to_series()), *columns]
    sink = pa.BufferOutputStream()
    sink.write(codecs.BOM_UTF8)
    csv.write_csv(pa.table(columns, names=_inert(pa.array(names, pa.string())).to_pylist()), sink)
    return bytes(sink.getvalue())


def _cells(column: pd.Series) -> Cells:
    if column.dtype.kind in "iufb":
        return pa.array(column)
    if column.dtype.kind == "M":
        # Excel shows a time with a fraction of a second as minutes only, so write no more than is there.
        stamps = pa.array(column.dt.tz_localize(None))
        for unit, narrow in (("day", pa.date32()), ("second", pa.timestamp("s"))):
            if pc.floor_temporal(stamps, unit=unit).equals(stamps):
                return stamps.cast(narrow)
        return stamps
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return _cells(column.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
    return _inert(pa.array(column.astype("str"), pa.string()))


def _inert(texts: Cells) -> Cells:
    """A leading apostrophe keeps a spreadsheet from calculating the cell. A plain number is harmless."""
    is_number = matches(texts, r"^[+-]([\d.,]+([eE][+-]?\d+)?%?)?$")
    risky = matches(texts, r"^([\t\r\n]|[\s\pZ]*[=+\-@＝＋－＠])") & ~is_number
    return pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts) if risky.any() else texts
