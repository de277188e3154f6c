"""A script that reads a workbook, SPSS or Stata file from standard input and pickles its cells, in pieces.

It runs as a process of its own, because the native readers can abort, loop or claim any amount of
memory on a damaged file. It imports nothing of Fitline's, so that it starts quickly.
"""

import contextlib
import gc
import io
import pickle
import re
import sys
import zipfile
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta
from math import nan
from typing import Any
from xml.etree import ElementTree

# The first rows stay text, so that the header is as it was written.
HEAD_ROWS, BATCH_CELLS = 300, 6_000
PIECE_BYTES, MESSAGE_CELLS = 2**22, 2**18
THREADS = 2
SHEET_DATA = re.compile(rb"<((?:\w+:)?)sheetData>")
Ranges = Iterable[tuple[tuple[int, int], tuple[int, int]]]
Message = dict[str, Any]


def send(done: float, message: Message | None = None) -> None:
    pickle.dump((done, message), sys.stdout.buffer)
    sys.stdout.buffer.flush()


def cell_text(value: object) -> str:
    if isinstance(value, float):
        text = repr(value)
        return text[:-2] if text.endswith(".0") else text if "e" in text or "n" in text else f"{text}e0"
    if isinstance(value, timedelta) and value.days < 0:
        return f"-{-value}"
    return str(value)


def compact(cells: Sequence[Any]) -> "list[str] | array[float]":
    """Numbers if all these cells are numbers or empty, otherwise text."""
    kinds = set(map(type, cells))
    if kinds <= {float, int}:
        return array("d", cells)
    if kinds == {str}:
        return list(cells)
    if kinds <= {float, int, str} and not any(cell for cell in cells if type(cell) is str):
        return array("d", [nan if cell == "" else cell for cell in cells])
    return list(map(cell_text, cells))


def columns_of(rows: list[list[Any]], top: int) -> list[list[tuple[int, Any]]]:
    """Each column as stretches of text or of numbers, with the position at which each starts."""
    columns: list[list[tuple[int, Any]]] = [[] for _ in rows[0]]
    start = top
    while start < top + len(rows):
        stop = HEAD_ROWS if start < HEAD_ROWS else start + max(50, BATCH_CELLS // len(columns))
        for column, cells in zip(columns, zip(*rows[start - top : stop - top], strict=True), strict=True):
            stretch: Any = list(map(cell_text, cells)) if start < HEAD_ROWS else compact(cells)
            if column and type(column[-1][1]) is type(stretch):
                column[-1][1].extend(stretch)
            else:
                column.append((start, stretch))
        start = stop
    return columns


def table_score(rows: list[list[Any]]) -> float:
    """Roughly how many cells hold data. Words count for little, and a row's only cell for less."""
    score = 0.0
    for row in rows[:200]:
        filled = [str(cell) for cell in row if cell != ""]
        score += sum(1 if text[0] in "-0123456789" else 0.2 if len(filled) > 1 else 0.01 for text in filled)
    return score * max(1, len(rows) / 200)


def ods_merged_ranges(content: bytes, name: str) -> Ranges:
    """calamine lists them for Excel's formats only."""
    if b"number-rows-spanned" not in content:
        return
    space = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
    row, current = 0, None
    for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
        if event == "start" and element.tag == f"{space}table":
            row, current = 0, element.get(f"{space}name")
        elif event == "end" and element.tag == f"{space}table-row":
            column = 0
            for cell in element if current == name else ():
                if (height := int(cell.get(f"{space}number-rows-spanned", 1))) > 1:
                    yield (row, column), (row + height - 1, column)
                column += int(cell.get(f"{space}number-columns-repeated", 1))
            row += int(element.get(f"{space}number-rows-repeated", 1))
            element.clear()


def sheet_pieces(archive: zipfile.ZipFile, name: str, count: int) -> Iterator[bytes]:
    """A sheet's XML as so many sheets, each with a share of its rows. The last lists the merged cells."""
    with archive.open(name) as member:
        text = member.read(2**20)
        opening = SHEET_DATA.search(text)
        assert opening
        head, text, prefix = text[: opening.end()], text[opening.end() :], opening[1]
        # Only a row that states its number can begin a piece. Without any, the last piece has all rows.
        numbered_row = b'<%srow r="' % prefix
        share = archive.getinfo(name).file_size // count if numbered_row in text else 0
        for _ in range(count - 1):
            text += member.read(share)
            cut = max(text.rfind(numbered_row), 0)
            yield b"".join([head, memoryview(text)[:cut], b"</%ssheetData></%sworksheet>" % (prefix, prefix)])
            text = text[cut:]
        yield head + text + member.read()


def workbook_pieces(archive: zipfile.ZipFile) -> Iterator[tuple[float, bytes]]:
    """A large xlsx file as several small ones, each with the fraction of the whole that it completes.

    calamine reads a sheet in one call, on one core, with all its cells in memory. Packing the archive anew
    also drops its extra fields, which calamine refuses if their time stamps disagree.
    """
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    sheets = [
        name for name in sizes if "worksheets/" in name and SHEET_DATA.search(archive.open(name).read(2**20))
    ]
    shared = {name: archive.read(name) for name in sizes if name not in sheets and "/media/" not in name}
    # Each piece has to read the shared strings again, so it must be much larger than they are.
    count = max(
        1, sum(map(sizes.__getitem__, sheets)) // max(PIECE_BYTES, 2 * sum(map(len, shared.values())))
    )
    if any(b"sheetData>" in content for content in shared.values()):
        count = 1  # a sheet that was not recognised would come again in each piece
    pieces = {name: sheet_pieces(archive, name, count) for name in sheets}
    for at in range(1, count + 1):
        with zipfile.ZipFile(file := io.BytesIO(), "w") as new:
            for name, content in shared.items():
                new.writestr(name, content)
            for name in sheets:
                new.writestr(name, next(pieces[name]))
        yield at / count, file.getvalue()


def read_piece(data: bytes, wanted: str | None, ods: bytes | None, *, is_last: bool) -> Iterator[Message]:
    """The names of all sheets, and then the cells of the one that is wanted, or of each that may be."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    listing = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in listing]
    visible = [sheet.name for sheet in listing if sheet.visible == SheetVisibleEnum.Visible]
    yield {"sheets": names}
    for name in (visible or names) if wanted is None else {wanted}.intersection(names):
        sheet = book.get_sheet_by_name(name, load_merged_cells=is_last and not ods)
        if is_last:
            merged = ods_merged_ranges(ods, name) if ods else sheet.merged_cell_ranges
            yield {"sheet": name, "merged": list(merged)}
        if sheet.start is None:
            continue
        (top, left), rows = sheet.start, sheet.to_python()
        yield {"sheet": name, "score": table_score(rows), "height": top + len(rows)}
        step = max(1, MESSAGE_CELLS // sheet.width)
        for at in range(0, len(rows), step):
            yield {"sheet": name, "left": left, "columns": columns_of(rows[at : at + step], top + at)}


def workbook(data: bytes, wanted: str | None) -> None:
    archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
    ods = archive.read("content.xml") if archive and "content.xml" in archive.namelist() else None
    pending: deque[tuple[float, Future[list[Message]]]] = deque()
    pool = ThreadPoolExecutor(THREADS)
    for done, piece in workbook_pieces(archive) if archive else [(1.0, data)]:
        pending.append((done, pool.submit(list, read_piece(piece, wanted, ods, is_last=done == 1))))
        while len(pending) > (THREADS if done < 1 else 0):
            reached, messages = pending.popleft()
            for message in messages.result():
                send(reached, message)


class WatchedFile(io.BytesIO):
    """Reading takes most of the time, and sending the rest."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.size = len(data)

    def readinto(self, buffer: Any) -> int:
        send(0.8 * self.tell() / self.size)
        return super().readinto(buffer)


def statistics_file(data: bytes, kind: str) -> None:
    import pyreadstat

    read: Any = pyreadstat.read_sav if kind == "SPSS" else pyreadstat.read_dta
    _, about = read(io.BytesIO(data), metadataonly=True, user_missing=True, output_format="dict")
    missing = about.missing_ranges
    # Fitline ends this process if the table is too large.
    send(0, {"rows": about.number_rows or 0, "types": about.readstat_variable_types})
    file = io.BufferedReader(WatchedFile(data), 2**20)
    columns, about = read(file, output_format="dict", disable_datetime_conversion=True)
    send(
        0.8,
        {
            "value_labels": about.variable_value_labels,
            "missing": {name: [[each["lo"], each["hi"]] for each in own] for name, own in missing.items()},
            "labels": about.column_names_to_labels,
            "formats": about.original_variable_types,
        },
    )
    for at, (name, cells) in enumerate(columns.items()):
        for start in range(0, len(cells), MESSAGE_CELLS):
            send(0.8 + 0.2 * at / len(columns), {"name": name, "cells": cells[start : start + MESSAGE_CELLS]})


def main() -> None:
    kind, data, sheet, most_memory = pickle.load(sys.stdin.buffer)
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows has no such cap; a lower one stays
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (most_memory, most_memory))
    gc.disable()  # millions of short-lived rows would each set it off
    if kind == "workbook":
        workbook(data, sheet)
    else:
        statistics_file(data, kind)


if __name__ == "__main__":
    main()
