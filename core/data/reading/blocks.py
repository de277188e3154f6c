"""The bulk of a text file, through pyarrow. It is read in blocks, so that an odd line slows only its own."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from ...progress import checkpoint, on_threads, tracked
from .cells import Cells, Mask, Positions, count_before
from .decoding import Content
from .limits import LONGEST_LINE, check_shape, require_room, too_long_a_line

Bytes = NDArray[np.uint8]
_BLOCK_BYTES = 2**21
_QUOTE, _RETURN, _NEWLINE = b'"\r\n'
_LINE_END = re.compile(rb"\r\n?|\n|\Z")


@dataclass(frozen=True)
class Block:
    columns: list[Cells]
    lengths: Positions  # how many cells each row has
    is_unclosed: bool = False  # whether a quotation mark in the row after these is never closed


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimals: list[bool]  # for each column, whether to parse it at once where its cells allow
    padding: re.Pattern[bytes] | None = None  # spaces to remove, because they hide quotation marks

    def text(self, data: Content, part: slice) -> Bytes:
        if self.padding and data.find(b'"', part.start, part.stop) >= 0:
            return np.frombuffer(self.padding.sub(b"", data[part]), np.uint8)
        return np.frombuffer(data, np.uint8)[part]


def read_blocks(data: Content, start: int, dialect: Dialect) -> list[Block]:
    size = max(min(_BLOCK_BYTES, max(len(data) // 32, _BLOCK_BYTES // 8)), 2**12 * len(dialect.decimals))
    parts = []
    while start < len(data):
        end, is_unclosed = _row_end(data, start, start + size, dialect)
        parts.append((slice(start, end), is_unclosed))
        start = len(data) if is_unclosed else end
    with on_threads(partial(_block, data, dialect), parts, pa.cpu_count()) as blocks:
        return [next(blocks) for _ in tracked(parts)]


def _row_end(data: Content, start: int, least: int, dialect: Dialect) -> tuple[int, bool]:
    """Where a row ends, from `least` on, and whether that is still within quotation marks."""
    end, skipped = _line_end(data, least), 0
    while _ends_in_quotes(data, slice(start, end), dialect):
        mark = data.find(b'"', end + skipped, least + LONGEST_LINE)
        if end == len(data) or (mark < 0 and not skipped) or skipped > LONGEST_LINE:
            return end, True
        end, skipped = _line_end(data, mark if mark >= 0 else end + skipped), 2 * skipped + 1
    return end, False


def _line_end(data: Content, at: int) -> int:
    found = _LINE_END.search(data, at, at + LONGEST_LINE)
    if found and not found[0] and found.end() < len(data):
        raise too_long_a_line()
    return found.end() if found else len(data)


def _ends_in_quotes(data: Content, part: slice, dialect: Dialect) -> bool:
    checkpoint()
    last = data.rfind(b'"', part.start, part.stop)
    # A mark straight after a letter either closes a cell or is a stray.
    if last < 0 or data[last - 1] not in b'"\r\n ' + dialect.separator.encode():
        return False
    return bool(_in_quotes(dialect.text(data, part), dialect.separator)[-1])


def _in_quotes(text: Bytes, separator: str) -> Mask:
    """Which bytes lie within quoted cells. `text` begins a row.

    A pair of marks changes nothing. A single mark after a separator or line end opens a cell, or closes an
    open one. Any other closes a cell or is a stray, as in 5", so no cell is open after it.
    """
    marks = np.flatnonzero(text == _QUOTE)
    runs = np.flatnonzero(np.diff(marks, prepend=-2) > 1)
    singles = marks[runs[np.diff(runs, append=len(marks)) % 2 == 1]]
    may_open = np.isin(text[singles - 1], [ord(separator), _RETURN, _NEWLINE]) | (singles == 0)
    count = np.arange(1, len(singles) + 1)
    is_open = (count - np.maximum.accumulate(np.where(may_open, 0, count))) % 2 == 1
    return np.repeat(np.r_[False, is_open], np.diff(np.r_[0, singles, len(text)]))


def _block(data: Content, dialect: Dialect, job: tuple[slice, bool]) -> Block:
    part, is_unclosed = job
    text, width = dialect.text(data, part), len(dialect.decimals)
    if not is_unclosed:
        with suppress(pa.ArrowInvalid):
            columns = _columns(text, dialect.separator, dialect.decimals)
            return Block(columns, np.broadcast_to(width, len(columns[0])))
    ends, lengths = _lines(text, dialect.separator, has_quotes=data.find(b'"', part.start, part.stop) >= 0)
    if is_unclosed:
        return Block([], lengths[:-1], is_unclosed=True)
    if (lengths != width).any():
        width = max(width, int(lengths.max()))
        check_shape(len(lengths), width)
        require_room(6 * len(lengths) * width)
        text = _padded(text, ends, width - lengths, dialect.separator)
    try:
        columns = _columns(
            text, dialect.separator, dialect.decimals + [False] * (width - len(dialect.decimals))
        )
    except pa.ArrowInvalid:
        text.tobytes().decode()  # to raise UnicodeError, if that is the cause
        columns = _columns(text, dialect.separator, [False] * width)
    while len(columns) > len(dialect.decimals) and columns[-1].null_count == len(lengths):
        columns.pop()
    return Block(columns, lengths)


def _columns(text: Bytes, separator: str, decimals: list[bool]) -> list[Cells]:
    types = {str(at): pa.float64() if parsed else pa.string() for at, parsed in enumerate(decimals)}
    table = csv.read_csv(
        pa.BufferReader(pa.py_buffer(text)),
        csv.ReadOptions(column_names=list(types), use_threads=False, block_size=len(text) + 1),
        csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True),
    )
    return list(table.columns)


def _lines(text: Bytes, separator: str, *, has_quotes: bool) -> tuple[Positions, Positions]:
    """Where each row's cells end, and how many it has."""
    ends, is_separator = np.flatnonzero((text == _NEWLINE) | (text == _RETURN)), text == ord(separator)
    if has_quotes:
        outside = ~_in_quotes(text, separator)
        ends, is_separator = ends[outside[ends]], is_separator & outside
    is_finished = len(ends) and ends[-1] == len(text) - 1
    ends = ends[(text[ends] == _RETURN) | (text[ends - 1] != _RETURN) | (ends == 0)]
    if not is_finished:
        ends = np.append(ends, len(text))
    return ends, np.diff(count_before(is_separator, ends), prepend=0) + 1


def _padded(text: Bytes, ends: Positions, absent: Positions, separator: str) -> Bytes:
    """With a separator for each absent cell."""
    short = absent > 0
    offsets = np.r_[0, ends[short], len(text)].astype(np.int32)
    pieces = pa.Array.from_buffers(
        pa.binary(), len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    )
    padding = pc.binary_repeat(separator.encode(), pa.array(np.append(absent[short], 0)))
    joined = pc.binary_join_element_wise(pieces, padding, b"")
    return np.frombuffer(joined.buffers()[2], np.uint8, len(text) + int(absent.sum()))
