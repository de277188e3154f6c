"""Cells as a file holds them, before the table is found and its columns are typed."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...messages import Note, listed
from ...progress import checkpoint
from ..questions import Question

T = TypeVar("T")
Cells: TypeAlias = Any  # a pyarrow array, chunked or not
Positions: TypeAlias = NDArray[np.intp]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
# By a column's position: the first and last row number of each cell that is merged downwards.
Merged: TypeAlias = dict[int, list[tuple[int, int]]]

SPREADSHEET_ERRORS = frozenset(
    {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"}
    | {"#nv", "#wert!", "#bezug!", "#zahl!", "#n/d", "#valeur!"}
)
# In lower case. Missing among numbers and dates; among words they are words.
MISSING_MARKS = SPREADSHEET_ERRORS | {
    *("", "?", "-", "--", "---", "–", "—", "−", ".", "..", "...", "…", ":", "*", "\\n"),
    *("na", "n/a", "n.a.", "n.a", "nan", "nat", "<na>", "null", "(null)", "none", "missing", "k.a."),
    # What a program prints where a number is withheld, or does not fit its column.
    *(sign * count for sign in "*#?-_" for count in range(2, 25)),
}
# Numbers that came parsed are written as 1.234e0, so that their point is never taken for a thousands mark.
WORKBOOK_NUMBER = r"^(-?\d+\.\d+)e0$"
_MOST_SLICES, _BATCH = 20, 10_000
_CONTENT = r"[^\s,;\x00\x{a0}\x{3000}]"
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\u200b\u200e\u200f\ufeff]")


@dataclass(frozen=True)
class Column:
    """Stretches of text, or of numbers that are already parsed, by the position at which each starts.

    Cells outside the stretches are empty, so that one wide line costs no memory in the other rows.
    """

    parts: dict[int, Cells]

    @classmethod
    def joining(cls, pieces: Iterable[tuple[int, Cells]]) -> "Column":
        chunks: dict[int, list[Cells]] = {}
        first, end, kind = 0, 0, None
        for start, cells in pieces:
            if (start, cells.type) != (end, kind):
                first, kind = start, cells.type
            chunks.setdefault(first, []).extend(getattr(cells, "chunks", [cells]))
            end = start + len(cells)
        return cls({start: pa.chunked_array(each) for start, each in chunks.items()})

    def stretches(self, positions: Positions) -> Iterator[tuple[slice, Cells]]:
        """The cells at these ascending positions that lie in each part, and which positions those are."""
        for start, cells in self.parts.items():
            low, high = np.searchsorted(positions, [start, start + len(cells)])
            if low < high:
                yield slice(low, high), taken(cells, start, positions[low:high])

    def take(self, positions: Positions) -> Cells:
        """Numbers if some of these cells are parsed and the others can be, otherwise text."""
        pieces, done = [], 0
        for where, cells in self.stretches(positions):
            pieces += [*_empty_cells(where.start - done), cells]
            done = where.stop
        pieces += _empty_cells(len(positions) - done)
        if len(pieces) == 1:
            return pieces[0]
        if any(pa.types.is_floating(cells.type) for cells in pieces):
            with suppress(pa.ArrowInvalid):
                numbers = [blanks_as_null(each) if pa.types.is_string(each.type) else each for each in pieces]
                return _concatenated(numbers, pa.float64())
        return _concatenated([_as_written(each) for each in pieces], pa.string())

    def filled(self, positions: Positions) -> Positions:
        """Those of these positions whose cells hold something."""
        found = [positions[where][has_content(cells)] for where, cells in self.stretches(positions)]
        return np.concatenate([positions[:0], *found])

    def reading(self, text: str, positions: Positions) -> Positions:
        """Those of these positions whose cells are this text."""
        words = Column(
            {start: cells for start, cells in self.parts.items() if pa.types.is_string(cells.type)}
        )
        found = [
            positions[where][as_mask(pc.equal(cells, text))] for where, cells in words.stretches(positions)
        ]
        return np.concatenate([positions[:0], *found])


def _empty_cells(count: int) -> list[Cells]:
    return [pa.chunked_array([pa.nulls(count, pa.string())])] if count else []


def _as_written(cells: Cells) -> Cells:
    if pa.types.is_string(cells.type):
        return cells
    return pc.replace_substring_regex(cells.cast(pa.string()), r"^-?\d{1,3}\.\d{3}$", r"\0e0")


def _concatenated(pieces: list[Cells], kind: Any) -> Cells:
    return pa.chunked_array(
        [chunk for each in pieces for chunk in each.cast(kind).chunks if len(chunk)], kind
    )


def taken(cells: Cells, start: int, positions: Positions) -> Cells:
    """The cells at these ascending positions, where the first cell has the position `start`."""
    checkpoint()
    if not len(positions):
        return cells.slice(0, 0)
    part = cells.slice(positions[0] - start, positions[-1] - positions[0] + 1)
    if len(part) == len(positions):
        return part
    breaks = np.flatnonzero(np.diff(positions) > 1) + 1
    if len(breaks) < _MOST_SLICES:  # slices copy nothing
        runs = np.split(positions, breaks)
        return _concatenated([cells.slice(run[0] - start, len(run)) for run in runs], cells.type)
    wanted = np.zeros(len(part), dtype=bool)
    wanted[positions - positions[0]] = True
    return part.filter(wanted)


@dataclass(frozen=True)
class Grid:
    """A sheet or text file. Position 0 is the file's row 1."""

    columns: list[Column]
    height: int
    # Text files only: how many cells each row really has, and whether the last line was left unfinished.
    lengths: Positions | None = None
    open_ended: bool = False
    merged: Merged = field(default_factory=dict)

    def rows(self, positions: Positions) -> list[list[str]]:
        columns = [each.take(positions).cast(pa.string()).fill_null("").to_pylist() for each in self.columns]
        return [list(row) for row in zip(*columns, strict=True)]


@dataclass(frozen=True)
class Table:
    """Named columns, with the file's number for each row."""

    columns: dict[str, Cells]
    rows: Positions
    notes: list[Note | Question] = field(default_factory=list)
    value_labels: dict[str, dict[float, str]] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    case_weight: str | None = None
    is_typed: bool = False  # whether the file declares each column's type
    places: dict[str, int] = field(default_factory=dict)  # each column's position in the grid
    merged: Merged = field(default_factory=dict)


def transposed(rows: Sequence[Sequence[str]]) -> list[Cells]:
    return [pa.array(column, pa.string()) for column in zip_longest(*rows, fillvalue="")]


def tidy(text: str) -> str:
    """One Unicode form, single spaces and nothing invisible."""
    return as_shown(" ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split()))


def as_shown(text: str) -> str:
    return re.sub(WORKBOOK_NUMBER, r"\1", text) if text.endswith("e0") else text


def plain(cells: Cells) -> Cells:
    """Trimmed, with full-width digits and special spaces as ordinary ones."""
    cells = pc.utf8_trim_whitespace(cells)
    if pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        return cells
    # Without the caret, 10² would become 102.
    cells = pc.replace_substring_regex(cells, r"(\d)([²³¹⁰⁴-⁹¼-¾])", r"\1^\2")
    cells = pc.replace_substring_regex(cells, "[\u200b\u200e\u200f\ufeff]", "")
    cells = pc.replace_substring_regex(cells, "[\u00a0\u202f]", " ")
    # Arrow's NFKC does not put letters together again, but it can tell which cells are left to change.
    odd = as_mask(pc.not_equal(pc.utf8_normalize(cells, "NFKD"), cells)) | matches(
        cells, "[\\pM\u1100-\u11ff]"
    )
    texts = [unicodedata.normalize("NFKC", text) for text in each_text(cells.filter(odd))]
    return pc.replace_with_mask(cells, odd, pa.array(texts, pa.string()))


def paced(items: Sequence[T]) -> Iterator[T]:
    """For a long loop, so that it can be stopped."""
    for start in range(0, len(items), _BATCH):
        checkpoint()
        yield from items[start : start + _BATCH]


def each_text(cells: Cells) -> Iterator[str]:
    """A few at a time, so that a loop over them can be stopped and does not hold up other threads."""
    for start in range(0, len(cells), _BATCH):
        checkpoint()
        yield from cells.slice(start, _BATCH).to_pylist()


def blanks_as_null(cells: Cells) -> Cells:
    return pc.if_else(pc.equal(cells, ""), pa.scalar(None, pa.string()), cells)


def matches(cells: Cells, pattern: str) -> Mask:
    checkpoint()
    return as_mask(pc.match_substring_regex(cells, pattern))


def has_content(cells: Cells) -> Mask:
    return matches(cells, _CONTENT) if pa.types.is_string(cells.type) else as_mask(cells.is_valid())


def has_byte(cells: Cells, byte: bytes) -> bool:
    """A quick look at the raw text. A slice also answers for the cells that were cut from it."""
    return any(byte in text.to_pybytes() for chunk in cells.chunks if (text := chunk.buffers()[2]))


def _raw(cells: Cells) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Where each cell starts and the last one ends, and the bytes of all."""
    _, offsets, text = cells.buffers()
    starts = np.frombuffer(offsets, np.int32)[cells.offset :][: len(cells) + 1]
    return starts - starts[0], np.frombuffer(text, np.uint8)[starts[0] : starts[-1]]


def _texts(starts: NDArray[np.int32], text: NDArray[np.uint8]) -> Cells:
    return pa.StringArray.from_buffers(len(starts) - 1, pa.py_buffer(starts), pa.py_buffer(text))


def shapes_of(cells: Cells) -> Cells:
    """With 1 for each digit but 0."""
    starts, text = _raw(cells)
    return _texts(starts, np.where((text > ord("1")) & (text <= ord("9")), np.uint8(ord("1")), text))


def digits_of(cells: Cells) -> Cells:
    """Without all other characters."""
    starts, text = _raw(cells)
    is_digit = (text >= ord("0")) & (text <= ord("9"))
    return _texts(count_before(is_digit, starts).astype(np.int32), text[is_digit])


def count_before(flags: Mask, positions: NDArray[np.integer]) -> Positions:
    """How many flags are set before each position. It counts 64 at a time, which `cumsum` does not."""
    bits = np.packbits(flags, bitorder="little")
    words = np.append(bits, np.zeros(8 - len(bits) % 8, np.uint8)).view("<u8")
    word, bit = np.divmod(positions, 64)
    totals = np.cumsum(np.bitwise_count(words), dtype=np.intp)
    return np.asarray(totals[word] - np.bitwise_count(words[word] >> bit.astype(np.uint64)))


def as_mask(flags: Cells) -> Mask:
    return np.asarray(flags.fill_null(False), dtype=bool)


def is_missing_word(level: str) -> bool:
    return level.strip().lower() in MISSING_MARKS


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
