"""Cells as a file holds them, before the table is found and its columns are typed."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...messages import Note, listed
from ..questions import Question

Cells: TypeAlias = Any  # a pyarrow array, chunked or not
Positions: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

SPREADSHEET_ERRORS = frozenset(
    {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"}
    | {"#nv", "#wert!", "#bezug!", "#zahl!", "#n/d", "#valeur!"}
)
# In lower case. Missing among numbers and dates; among words they are words.
MISSING_MARKS = SPREADSHEET_ERRORS | {
    *("", "?", "-", "--", "---", "–", "—", "−", ".", "..", "...", "…", ":", "*", "\\n"),
    *("na", "n/a", "n.a.", "n.a", "nan", "nat", "<na>", "null", "(null)", "none", "missing", "k.a."),
}
# A workbook's own numbers are written as 1.234e0, so that their point is never taken for a thousands mark.
WORKBOOK_NUMBER = r"^(-?\d+\.\d+)e0$"
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\u200b\u200e\u200f\ufeff]")


@dataclass(frozen=True)
class Column:
    """Text, which in a long file of plain decimals may go on as `numbers` that are already parsed."""

    text: Cells
    numbers: Cells = None

    def __len__(self) -> int:
        return len(self.text) + len(self.numbers or ())

    def take(self, positions: Positions) -> Cells:
        """Numbers if all these cells are, otherwise text. `positions` ascend."""
        split = np.searchsorted(positions, len(self.text))
        text = _take(self.text, positions[:split])
        if split == len(positions):
            return text
        numbers = _take(self.numbers, positions[split:] - len(self.text))
        try:
            return pa.chunked_array([*blanks_as_null(text).cast(pa.float64()).chunks, *numbers.chunks])
        except pa.ArrowInvalid:
            return pa.chunked_array([*text.chunks, *numbers.cast(pa.string()).chunks])


def _take(cells: Cells, positions: Positions) -> Cells:
    part = (
        cells.slice(positions[0], positions[-1] - positions[0] + 1) if len(positions) else cells.slice(0, 0)
    )
    if len(part) == len(positions):
        return part
    wanted = np.zeros(len(part), dtype=bool)
    wanted[positions - positions[0]] = True
    return part.filter(wanted)


@dataclass(frozen=True)
class Grid:
    """A sheet or text file. Position 0 is the file's row 1."""

    columns: list[Column]
    # Text files only: how many cells each row really has, and whether the last line was left unfinished.
    lengths: Positions | None = None
    open_ended: bool = False


@dataclass(frozen=True)
class Table:
    """Named columns, with the file's number for each row."""

    columns: dict[str, Cells]
    rows: Positions
    notes: list[Note | Question] = field(default_factory=list)
    value_labels: dict[str, dict[float, str]] = field(default_factory=dict)


def transposed(rows: Sequence[Sequence[str]]) -> list[Cells]:
    return [pa.array(column, pa.string()) for column in zip_longest(*rows, fillvalue="")]


def tidy(text: str) -> str:
    """One Unicode form, single spaces and nothing invisible."""
    text = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())
    return re.sub(WORKBOOK_NUMBER, r"\1", text) if text.endswith("e0") else text


def plain(cells: Cells) -> Cells:
    """Trimmed, with full-width digits and special spaces as ordinary ones."""
    cells = pc.utf8_trim_whitespace(cells)
    if pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        return cells
    # Without the caret, 10² would become 102.
    cells = pc.replace_substring_regex(cells, r"(\d)([²³¹⁰⁴-⁹¼-¾])", r"\1^\2")
    cells = pc.replace_substring_regex(cells, "[\u200b\u200e\u200f\ufeff]", "")
    return pa.array([unicodedata.normalize("NFKC", text) for text in cells.to_pylist()], pa.string())


def blanks_as_null(cells: Cells) -> Cells:
    return pc.if_else(pc.equal(cells, ""), pa.scalar(None, pa.string()), cells)


def matches(cells: Cells, pattern: str) -> Mask:
    return as_mask(pc.match_substring_regex(cells, pattern))


def has_byte(cells: Cells, byte: bytes) -> bool:
    """A quick look at the raw text. A slice also answers for the cells that were cut from it."""
    return any(byte in text.to_pybytes() for chunk in cells.chunks if (text := chunk.buffers()[2]))


def as_mask(flags: Cells) -> Mask:
    return np.asarray(flags.fill_null(False), dtype=bool)


def is_missing_mark(cells: Cells) -> Mask:
    return as_mask(pc.is_in(pc.utf8_lower(cells), pa.array(MISSING_MARKS)))


def spread(cells: Cells, most: int = 400) -> Cells:
    """Some cells from the start, middle and end."""
    if len(cells) <= most:
        return cells
    starts = np.linspace(0, len(cells) - most // 4, 4).astype(int)
    return pa.array(
        [cell for start in starts for cell in cells.slice(start, most // 4).to_pylist()], cells.type
    )


def named_rows(numbers: Sequence[int] | Positions) -> str:
    """ "row 3", "rows 3 and 7" or "rows 3 to 9"."""
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"rows {numbers[0]} to {numbers[-1]}"
    return f"row{'s' if len(numbers) > 1 else ''} {listed(numbers)}"
