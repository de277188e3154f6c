"""A workbook's sheet to a grid of cells."""

import io
import zipfile
from array import array

import numpy as np
import pyarrow as pa

from ...messages import FitlineError, listed, quoted
from .cells import Cells, Column, Grid
from .containers import damaged, unpack
from .limits import check_unpacked_size


def read_workbook(data: bytes, sheet: str | None) -> tuple[Grid, str, tuple[str, ...]]:
    """The cells of one sheet, its name, and the names of all."""
    if data.startswith(b"PK"):
        _check_archive(data)
    elif "EncryptedPackage".encode("utf-16-le") in data:
        raise FitlineError("The workbook is protected by a password. Save a copy without one.")
    found = unpack("workbook", data, sheet)
    if found["sheet"] is None:
        raise FitlineError(
            f"The workbook has no sheet {quoted(sheet)}. It has {listed(map(quoted, found['sheets']))}."
        )
    columns = [
        Column.joining((start, _cells(piece)) for start, piece in pieces) for pieces in found["columns"]
    ]
    return Grid(columns, found["shape"][0], merged=found["merged"]), found["sheet"], tuple(found["sheets"])


def _cells(piece: "list[str] | array[float]") -> Cells:
    if isinstance(piece, list):
        return pa.array(piece, pa.string())
    return pa.array(np.frombuffer(piece), from_pandas=True)


def _check_archive(data: bytes) -> None:
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise damaged("workbook") from None
    names = [member.filename.lower() for member in members]
    if not any(name.startswith("xl/") or name.endswith(("workbook.xml", "content.xml")) for name in names):
        raise FitlineError("The file is a zip archive or a document, not a workbook. Open the table itself.")
    check_unpacked_size(sum(member.file_size for member in members))
