"""A workbook's sheet to a grid of cells."""

import io
import zipfile
from array import array
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from ...messages import FitlineError, listed, quoted
from ...progress import checkpoint
from .cells import Cells, Column, Grid, Merged
from .kinds import damaged
from .limits import check_shape, check_unpacked_size, require_room
from .unpacking import Message, unpacked


@dataclass
class _Sheet:
    stretches: dict[int, list[tuple[int, Cells]]] = field(default_factory=lambda: defaultdict(list))
    merged: list[tuple[tuple[int, int], tuple[int, int]]] = field(default_factory=list)
    height: int = 0
    size: int = 0  # in bytes
    score: float = 0.0  # roughly how many cells hold data

    def receive(self, message: Message) -> None:
        self.merged += message.get("merged", [])
        self.height = max(self.height, message.get("height", 0))
        self.score += message.get("score", 0)
        for at, stretches in enumerate(message.get("columns", []), message.get("left", 0)):
            for start, stretch in stretches:
                self.stretches[at].append((start, cells := _cells(stretch)))
                self.size += cells.nbytes

    def grid(self) -> Grid:
        used = range(min(self.stretches, default=0), max(self.stretches, default=-1) + 1)
        check_shape(self.height, len(used))
        # Cells that lie far apart are few in the file, and many in the table.
        require_room(12 * self.height * len(used))
        merged: Merged = {}
        for (top, left), (bottom, _) in self.merged:
            if bottom > top:
                merged.setdefault(left - used.start, []).append((top + 1, bottom + 1))
        return Grid([Column.joining(self.stretches[at]) for at in used], self.height, merged=merged)


def read_workbook(data: bytes, wanted: str | None) -> tuple[Grid, str, tuple[str, ...]]:
    """The cells of one sheet, its name, and the names of all."""
    if data.startswith(b"PK"):
        require_room(_peak_bytes(_members(data)))
    elif "EncryptedPackage".encode("utf-16-le") in data:
        raise FitlineError("The workbook is protected by a password. Save a copy without one.")
    else:
        require_room(16 * len(data))  # an xls file may spend only six bytes on a number
    announced = 0
    names: tuple[str, ...] = ()
    sheets: dict[str, _Sheet] = defaultdict(_Sheet)
    with unpacked("workbook", data, wanted) as messages:
        for message in messages:
            if "sheets" in message:
                names = tuple(message["sheets"])
                continue
            sheets[message["sheet"]].receive(message)
            # One long text that many cells share is small in the file, even unpacked.
            check_unpacked_size(size := sum(sheet.size for sheet in sheets.values()))
            if size > 2 * announced:
                require_room(announced := size)
    if not names:
        raise damaged("workbook")
    if not sheets:
        raise FitlineError(
            f"The workbook has no sheet {quoted(wanted)}. It has {listed(map(quoted, names))}."
        )
    best = max(sheet.score for sheet in sheets.values())
    name = next(name for name in names if name in sheets and sheets[name].score >= best / 2)
    return sheets[name].grid(), name, names


def _cells(stretch: "list[str] | array[float]") -> Cells:
    checkpoint()
    if isinstance(stretch, list):
        return pa.array(stretch, pa.string())
    return pa.array(np.frombuffer(stretch), from_pandas=True)


def _members(data: bytes) -> dict[str, int]:
    """The unpacked size of each file in the archive. No more than this is ever read from one."""
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise damaged("workbook") from None
    sizes = {member.filename.lower(): member.file_size for member in members}
    if not any(name.startswith("xl/") or name.endswith(("workbook.xml", "content.xml")) for name in sizes):
        raise FitlineError("The file is a zip archive or a document, not a workbook. Open the table itself.")
    check_unpacked_size(sum(member.file_size for member in members))
    return sizes


def _peak_bytes(sizes: dict[str, int]) -> float:
    """Of both processes. An xlsx sheet is read in pieces, and all else is in memory whole, several times."""
    sheets = sum(size for name, size in sizes.items() if "worksheets/" in name and name.endswith(".xml"))
    rest = sum(size for name, size in sizes.items() if "/media/" not in name) - sheets
    return 0.7 * sheets + 5 * min(sheets, 2**25) + (20 if sheets else 6) * rest
