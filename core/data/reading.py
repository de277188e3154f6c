"""Any supported file to a Dataset, with a receipt of what was assumed."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ..messages import FitlineError, Note, listed, quoted
from .cells import Table
from .containers import file_kind, read_parquet, read_statistics_file, read_workbook
from .conversion import convert
from .dataset import Dataset
from .delimited import read_delimited
from .layout import locate_table
from .limits import MAX_FILE_BYTES, check_file_size, check_shape
from .options import ReadOptions

_SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}


def read_table(
    source: str | os.PathLike[str] | bytes | BinaryIO,
    options: ReadOptions | None = None,
    *,
    name: str | None = None,
) -> Dataset:
    """Read delimited text, a workbook, Parquet, SPSS or Stata. A `str` is a path; pasted cells are bytes."""
    options = options or ReadOptions()
    if name is None:
        path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", "Table")
        name = Path(str(path)).name
    try:
        data = _load(source)
        with ThreadPoolExecutor(1) as pool:
            digest = pool.submit(hashlib.sha256, data)
            table, settled, sheets = _open(data, options)
            if not table.columns or not len(table.rows):
                raise FitlineError("The file is empty: it has no rows of data.")
            check_shape(len(table.rows), len(table.columns))
            frame, notes, settled = convert(table, settled)
    except MemoryError:
        raise FitlineError(
            "The table does not fit in this computer's memory. Save fewer rows or columns."
        ) from None
    key = hashlib.sha256(digest.result().digest() + ascii(options).encode()).hexdigest()
    return Dataset(name, key, frame, (*table.notes, *notes), settled=settled, sheets=sheets)


def _load(source: str | os.PathLike[str] | bytes | BinaryIO) -> bytes:
    if isinstance(source, str | os.PathLike):
        try:
            with open(source, "rb") as file:
                return _load(file)
        except (OSError, ValueError) as error:
            if isinstance(error, FitlineError):
                raise
            raise FitlineError(
                f"Cannot open {quoted(source)}: {getattr(error, 'strerror', error)}."
            ) from None
    if not isinstance(source, bytes):
        size = MAX_FILE_BYTES + 1
        if source.seekable():
            size = source.seek(0, os.SEEK_END)
            check_file_size(size)
            source.seek(0)
        source = source.read(size)
        if isinstance(source, str):
            raise FitlineError('Open the file in binary mode ("rb"), or pass its path.')
    check_file_size(len(source))
    if not source:
        raise FitlineError("The file is empty. Save or download it again.")
    return source


def _open(data: bytes, options: ReadOptions) -> tuple[Table, ReadOptions, tuple[str, ...]]:
    kind = file_kind(data)
    if kind not in ("text", "workbook"):
        return read_parquet(data) if kind == "Parquet" else read_statistics_file(data, kind), options, ()
    sheets: tuple[str, ...] = ()
    if kind == "workbook":
        grid, sheet, sheets = read_workbook(data, options.sheet)
        options = replace(options, sheet=sheet, separator=None, encoding=None)
        others = listed(quoted(other) for other in sheets if other != sheet)
        notes = [Note("sheet", f"Read the sheet {quoted(sheet)}, not {others}.")] if others else []
    else:
        grid, options = read_delimited(data, replace(options, sheet=None))
        separator = _SEPARATOR_NAMES.get(options.separator or "", quoted(options.separator))
        notes = [
            Note("encoding", f"Read the text as {str(options.encoding).upper()}."),
            Note("separator", f"Cells are separated by {separator}."),
        ]
    table, options = locate_table(grid, options)
    return replace(table, notes=notes + table.notes), options, sheets
