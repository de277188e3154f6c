"""A script that reads a workbook, SPSS or Stata file from standard input and pickles its cells.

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
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import islice
from math import nan
from typing import IO, Any
from xml.etree import ElementTree

# The first rows stay text, so that the header is as it was written.
HEAD_ROWS, BATCH_CELLS = 300, 6_000
CHUNK_BYTES = 2**22
Ranges = Iterable[tuple[tuple[int, int], tuple[int, int]]]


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


def columns_of(sheet: Any) -> list[list[tuple[int, Any]]]:
    """Each column as stretches of text or of numbers, with the position at which each starts."""
    columns: list[list[tuple[int, Any]]] = [[] for _ in range(sheet.width)]
    rows, start = sheet.iter_rows() if sheet.height else iter(()), 0
    while batch := list(islice(rows, max(50, BATCH_CELLS // sheet.width) if start else HEAD_ROWS)):
        for column, cells in zip(columns, zip(*batch, strict=True), strict=True):
            piece: Any = compact(cells) if start else list(map(cell_text, cells))
            if column and type(column[-1][1]) is type(piece):
                column[-1][1].extend(piece)
            else:
                column.append((start, piece))
        start += len(batch)
    return columns


def merged_downwards(ranges: Ranges, first_column: int) -> dict[int, list[tuple[int, int]]]:
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in ranges:
        if bottom > top:
            merged.setdefault(left - first_column, []).append((top + 1, bottom + 1))
    return merged


def ods_content(data: bytes) -> bytes | None:
    if not data.startswith(b"PK"):
        return None
    archive = zipfile.ZipFile(io.BytesIO(data))
    return archive.read("content.xml") if "content.xml" in archive.namelist() else None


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


def repacked(data: bytes, *, keep_cells: bool) -> bytes:
    """Without the archive's extra fields, which calamine refuses if their time stamps disagree."""
    if not data.startswith(b"PK"):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            with old.open(name) as member:
                new.writestr(name, member.read() if keep_cells else without_cells(member))
    return file.getvalue()


def without_cells(member: IO[bytes]) -> bytes:
    """A sheet lists its merged cells after all the others, which calamine would parse a second time."""
    text = member.read(CHUNK_BYTES)
    if not (opening := re.search(rb"<((?:\w+:)?sheetData)>", text)):
        return text + member.read()
    closing = b"</" + opening[1]
    while (end := text.rfind(closing)) < 0 and (chunk := member.read(CHUNK_BYTES)):
        text = text[-len(closing) :] + chunk
    return opening.string[: opening.end()] + text[end:] + member.read()


def table_score(sheet: Any) -> float:
    """Roughly how many cells hold data. Words count for little, and a row's only cell for less."""
    rows = list(islice(sheet.iter_rows(), 200)) if sheet.height else []
    score = 0.0
    for row in rows:
        filled = [str(cell) for cell in row if cell != ""]
        score += sum(1 if text[0] in "-0123456789" else 0.2 if len(filled) > 1 else 0.01 for text in filled)
    return score * max(1, int(sheet.height) / 200)


def workbook(data: bytes, wanted: str | None, most_rows: int, most_columns: int) -> dict[str, Any]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except CalamineError:
        book = CalamineWorkbook.from_filelike(io.BytesIO(repacked(data, keep_cells=True)))
    outline = ThreadPoolExecutor(1).submit(repacked, data, keep_cells=False)
    listing = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in listing]
    if wanted is None:
        visible = [sheet.name for sheet in listing if sheet.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in visible or names]
        scores = [table_score(sheet) for sheet in sheets]
        sheet = next(sheet for sheet, score in zip(sheets, scores, strict=True) if score >= max(scores) / 2)
    elif wanted in names:
        sheet = book.get_sheet_by_name(wanted, load_merged_cells=False)
    else:
        return {"sheets": names, "sheet": None, "shape": (0, 0)}
    height = sheet.end[0] + 1 if sheet.end else 0
    found = {"sheets": names, "sheet": sheet.name, "shape": (height, sheet.width)}
    if height > most_rows or sheet.width > most_columns:
        return found
    found["columns"] = columns_of(sheet)
    if (content := ods_content(data)) is not None:
        ranges = ods_merged_ranges(content, sheet.name)
    else:
        book = CalamineWorkbook.from_filelike(io.BytesIO(outline.result()))
        ranges = book.get_sheet_by_name(sheet.name, load_merged_cells=True).merged_cell_ranges or []
    return found | {"merged": merged_downwards(ranges, sheet.start[1] if sheet.start else 0)}


def statistics_file(data: bytes, kind: str, most_rows: int, most_columns: int) -> dict[str, Any]:
    import pyreadstat

    read: Any = pyreadstat.read_sav if kind == "SPSS" else pyreadstat.read_dta
    _, about = read(io.BytesIO(data), metadataonly=True, output_format="dict")
    shape = (about.number_rows or 0, about.number_columns)
    if shape[0] > most_rows or shape[1] > most_columns:
        return {"shape": shape}
    columns, about = read(io.BytesIO(data), output_format="dict", disable_datetime_conversion=True)
    return {
        "shape": shape,
        "columns": columns,
        "value_labels": about.variable_value_labels,
        "labels": about.column_names_to_labels,
        "formats": about.original_variable_types,
        "types": about.readstat_variable_types,
    }


def main() -> None:
    kind, data, sheet, most_rows, most_columns, most_memory = pickle.load(sys.stdin.buffer)
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows has no such cap; a lower one stays
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (most_memory, most_memory))
    gc.disable()  # millions of short-lived rows would each set it off
    if kind == "workbook":
        found = workbook(data, sheet, most_rows, most_columns)
    else:
        found = statistics_file(data, kind, most_rows, most_columns)
    pickle.dump(found, sys.stdout.buffer)


if __name__ == "__main__":
    main()
