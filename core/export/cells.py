"""Writing to a worksheet so that text is never taken for anything else."""

import math
from collections.abc import Iterable
from typing import Any

import pandas as pd

from ..progress import checkpoint

EPOCH = 25_569  # Excel's number for 1 January 1970


def put(sheet: Any, row: int, column: int, value: object, style: Any = None) -> None:
    """A number that is not finite leaves the cell empty."""
    if not isinstance(value, str):
        if math.isfinite(number := float(value)):  # type: ignore[arg-type]
            sheet.write_number(row, column, number, style)
    elif value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would pass this on as markup
        sheet.write_rich_string(row, column, value[0], value[1], value[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, value, style)


def put_row(sheet: Any, row: int, values: Iterable[object], style: Any = None, first: int = 0) -> None:
    for column, value in enumerate(values, first):
        put(sheet, row, column, value, style)


def put_table(sheet: Any, table: pd.DataFrame, bold: Any) -> None:
    put_row(sheet, 0, table.columns, bold)
    for row, values in enumerate(table.itertuples(index=False), 1):
        checkpoint()
        put_row(sheet, row, values)
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, 0, 36)
    sheet.set_column(1, len(table.columns), 15)
