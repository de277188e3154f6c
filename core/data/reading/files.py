"""Any supported file to a Dataset, with a receipt of what was assumed."""

import os
from dataclasses import replace
from functools import partial
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import BinaryIO

from ...messages import FitlineError, Note, listed, quoted
from ...progress import step, stoppable
from ..dataset import Dataset
from ..questions import LayoutError, Question
from .cells import Table
from .conversion import convert
from .decoding import Content, contains, decode, set_aside, undecodable
from .delimited import first_lines, head_lines, read_delimited
from .kinds import file_kind
from .layout import locate_table
from .limits import MAX_FILE_BYTES, check_file_size, check_shape, require_room
from .options import ReadOptions
from .parquet import read_parquet
from .quoting import Quoting
from .separators import about_separator, find_separator
from .statistics_files import read_statistics_file
from .workbooks import read_workbook

Source = str | os.PathLike[str] | bytes | BinaryIO
_READ, _FOUND = 0.65, 0.7  # how much of the work is done when the cells are read, and the table is found


def read_table(
    source: Source,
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
        with step("Reading the file"):
            table, settled, sheets, quoting = _open(load_source(source), options)
            if not table.columns or not len(table.rows):
                raise FitlineError("The file is empty: it has no rows of data.")
            check_shape(len(table.rows), len(table.columns))
            with step("Finding each column's type", _FOUND):
                frame, notes, settled = convert(table, settled, quoting)
    except MemoryError:
        raise FitlineError(
            "The table does not fit in this computer's memory. Save fewer rows or columns."
        ) from None
    told = [*table.notes, *notes]
    return Dataset(
        name,
        frame,
        notes=tuple(each.note if isinstance(each, Question) else each for each in told),
        settled=settled,
        sheets=sheets,
        questions=tuple(each for each in told if isinstance(each, Question)),
        labels=table.labels,
        case_weight=table.case_weight,
    )


def load_source(source: Source) -> Content:
    content: Content
    if isinstance(source, str | os.PathLike):
        try:
            with open(source, "rb") as file:
                size = os.fstat(file.fileno()).st_size
                check_file_size(size)
                # Copying a large file into memory takes a third as long as parsing it.
                content = mmap(file.fileno(), 0, access=ACCESS_READ) if size > 2**24 else file.read(size)
        except OSError as error:
            raise FitlineError(f"Cannot open {quoted(source)}: {error.strerror}.") from None
    elif isinstance(source, bytes):
        content = source
    elif source.seekable():
        check_file_size(size := source.seek(0, os.SEEK_END))
        require_room(size)
        source.seek(0)
        content = source.read()
    else:
        content = source.read(MAX_FILE_BYTES + 1)
    if isinstance(content, str):
        raise FitlineError('Open the file in binary mode ("rb"), or pass its path.')
    check_file_size(len(content))
    if not len(content):
        raise FitlineError("The file is empty. Save or download it again.")
    return content


def _open(data: Content, options: ReadOptions) -> tuple[Table, ReadOptions, tuple[str, ...], Quoting | None]:
    kind = file_kind(data[:1024])
    if kind not in ("text", "workbook"):
        with step(stop=_FOUND):
            table = read_parquet(data) if kind == "Parquet" else read_statistics_file(data[:], kind)
        return table, options, (), None
    sheets: tuple[str, ...] = ()
    text: Content = b""
    has_quotes = False
    notes: list[Note | Question] = []
    try:
        if kind == "workbook":
            with step(stop=_READ):
                grid, sheet, sheets = read_workbook(data[:], options.sheet)
            options = replace(options, sheet=sheet, separator=None, encoding=None)
            if others := listed(quoted(other) for other in sheets if other != sheet):
                notes.append(Note("sheet", f"Read the sheet {quoted(sheet)}, not {others}."))
        else:
            text, encoding, about_encoding = decode(data, options.encoding)
            options = replace(options, sheet=None, encoding=encoding)
            head = head_lines(text)
            separator = options.separator or find_separator(head)
            notes += [about_encoding, about_separator(head, separator, is_chosen=bool(options.separator))]
            options = replace(options, separator=separator)
            # A column that the user makes a category needs its cells as they are written.
            parse_numbers = "category" not in dict(options.column_types).values()
            with step(stop=_READ):
                grid = read_delimited(text, options, parse_numbers=parse_numbers)
            has_quotes = contains(text, b'"')
            set_aside(text)
        with step("Finding the table", _READ, _FOUND):
            table, options = stoppable(partial(locate_table, grid, options))
    except UnicodeError:  # UTF-8 is checked only as it is parsed
        raise undecodable(data, "utf-8") from None
    except LayoutError as error:
        error.settled, error.sheets, error.lines = options, sheets, first_lines(text)
        raise
    quoting = Quoting(text, options) if has_quotes else None
    return replace(table, notes=notes + table.notes), options, sheets, quoting
