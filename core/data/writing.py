"""Tables to CSV and xlsx files that a spreadsheet opens safely."""

import codecs
import io
import math
import re
from datetime import datetime
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..characters import xml_safe
from ..memory import require_memory
from ..messages import FitlineError
from ..progress import on_threads, step, stoppable, tracked
from .reading.cells import Cells, matches

MOST_SHEET_ROWS, _LONGEST_CELL = 1_048_575, 32_767
_BATCH_CELLS = 20_000
# As a spreadsheet would show it again: no zero in front, no point as in 2.000, and at most 15 digits.
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}")


def to_csv(frame: pd.DataFrame, *, index: bool) -> bytes:
    """UTF-8 with the mark that Excel needs, every digit of each number, and no text as a formula."""
    named = _named_columns(frame, index=index)
    require_memory(40 * frame.size, "Writing the CSV file")
    with step("Writing the CSV file"):
        names = _inert(pa.array([name for name, _ in named], pa.string())).to_pylist()
        table = pa.table(stoppable(lambda: [_cells(column) for _, column in named]), names=names)
        height = max(25 * _BATCH_CELLS // max(len(named), 1), 1)

        def lines(start: int) -> pa.Buffer:
            sink = pa.BufferOutputStream()
            csv.write_csv(table.slice(start, height), sink, csv.WriteOptions(include_header=start == 0))
            return sink.getvalue()

        starts, file = range(0, max(len(table), 1), height), io.BytesIO()
        file.write(codecs.BOM_UTF8)
        with on_threads(lines, starts, pa.cpu_count()) as parts:
            file.writelines(next(parts) for _ in tracked(starts))
    return file.getvalue()


def to_xlsx(frame: pd.DataFrame, *, index: bool = True) -> bytes:
    """One sheet. Text that is a whole number becomes one, and other text is never a formula or a link."""
    import xlsxwriter

    if len(frame) > MOST_SHEET_ROWS:
        raise FitlineError(f"A sheet holds {MOST_SHEET_ROWS:,} rows at most. Download the table as CSV.")
    require_memory(60 * frame.size, "Writing the workbook")
    named = _named_columns(frame, index=index)
    book = xlsxwriter.Workbook(file := io.BytesIO(), {"constant_memory": True, "use_zip64": True})
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    day, moment = (book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))
    sheet.freeze_panes(1, 0)
    for at, (name, column) in enumerate(named):
        sheet.set_column(at, at, min(max(len(name) + 2, 20 if column.dtype.kind == "M" else 12), 40))
        sheet.write_string(0, at, name, bold)
    height = max(_BATCH_CELLS // max(len(named), 1), 1)
    with step("Writing the workbook"):
        for start in tracked(range(0, len(frame), height)):
            batch = [map(_sheet_value, column.iloc[start : start + height].tolist()) for _, column in named]
            for row, cells in enumerate(zip(*batch, strict=True), start + 1):
                for at, cell in enumerate(cells):
                    if isinstance(cell, str):
                        sheet.write_string(row, at, cell)
                    elif isinstance(cell, datetime):
                        sheet.write_datetime(
                            row, at, cell, day if cell.time() == datetime.min.time() else moment
                        )
                    elif cell is not None:
                        sheet.write(row, at, cell)
        stoppable(book.close)
    return file.getvalue()


def _sheet_value(cell: Any) -> Any:
    """What a sheet cannot hold exactly is written as text."""
    if pd.isna(cell):
        return None
    if isinstance(cell, datetime):
        return cell.replace(tzinfo=None) if cell.year > 1900 else str(cell).removesuffix(" 00:00:00")
    if (isinstance(cell, float) and math.isfinite(cell)) or isinstance(cell, bool):
        return cell
    text = str(cell)
    return float(text) if _WHOLE_NUMBER.fullmatch(text) else xml_safe(text)[:_LONGEST_CELL]


def _named_columns(frame: pd.DataFrame, *, index: bool) -> list[tuple[str, pd.Series]]:
    named = [(str(name), column) for name, column in frame.items()]
    label = str(frame.index.name or "row")
    while label in dict(named):
        label = f"file {label}"
    return [(label, frame.index.to_series()), *named] if index else named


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
