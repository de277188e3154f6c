"""A script that reads a workbook, SPSS or Stata file from standard input and pickles its cells.

It runs as a process of its own, because the native readers can abort, loop or claim any amount of
memory on a damaged file. It imports nothing of Fitline's, so that it starts quickly.
"""

import contextlib
import io
import pickle
import sys
from itertools import islice
from typing import Any


def cell_text(value: object) -> str:
    if isinstance(value, float):
        text = repr(value)
        return text[:-2] if text.endswith(".0") else text if "e" in text or "n" in text else f"{text}e0"
    return str(value)


def table_score(sheet: Any) -> float:
    """Roughly how many cells hold data. Words count for little, and a row's only cell for less."""
    rows = list(islice(sheet.iter_rows(), 200)) if sheet.height else []
    score = 0.0
    for row in rows:
        filled = [str(cell) for cell in row if cell != ""]
        score += sum(1 if text[0] in "-0123456789" else 0.2 if len(filled) > 1 else 0.01 for text in filled)
    return score * max(1, int(sheet.height) / 200)


def workbook(data: bytes, wanted: str | None, most_rows: int, most_columns: int) -> dict[str, Any]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    listing = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in listing]
    if wanted is None:
        visible = [sheet.name for sheet in listing if sheet.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(name) for name in visible or names]
        scores = [table_score(sheet) for sheet in sheets]
        sheet = next(sheet for sheet, score in zip(sheets, scores, strict=True) if score >= max(scores) / 2)
    elif wanted in names:
        sheet = book.get_sheet_by_name(wanted)
    else:
        return {"sheets": names, "sheet": None, "shape": (0, 0)}
    found = {"sheets": names, "sheet": sheet.name, "shape": (sheet.height, sheet.width)}
    if sheet.height > most_rows or sheet.width > most_columns:
        return found
    above = [""] * (sheet.start[0] if sheet.start else 0)
    columns = [above + list(map(cell_text, column)) for column in zip(*sheet.to_python(), strict=True)]
    return found | {"columns": columns}


def statistics_file(data: bytes, kind: str, most_rows: int, most_columns: int) -> dict[str, Any]:
    import pyreadstat

    read: Any = pyreadstat.read_sav if kind == "SPSS" else pyreadstat.read_dta
    _, about = read(io.BytesIO(data), metadataonly=True, output_format="dict")
    shape = (about.number_rows or 0, about.number_columns)
    if shape[0] > most_rows or shape[1] > most_columns:
        return {"shape": shape}
    columns, about = read(io.BytesIO(data), output_format="dict")
    return {"shape": shape, "columns": columns, "labels": about.variable_value_labels}


def main() -> None:
    kind, data, sheet, most_rows, most_columns, most_memory = pickle.load(sys.stdin.buffer)
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows has no such cap; a lower one stays
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (most_memory, most_memory))
    if kind == "workbook":
        found = workbook(data, sheet, most_rows, most_columns)
    else:
        found = statistics_file(data, kind, most_rows, most_columns)
    pickle.dump(found, sys.stdout.buffer)


if __name__ == "__main__":
    main()
