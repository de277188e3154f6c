"""The bulk of a text file, through pyarrow. It is read in blocks, so that an odd line slows only its own."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from .cells import Cells, Positions
from .decoding import Content
from .limits import check_shape

Bytes = NDArray[np.uint8]
_BLOCK_BYTES = 2**21
_QUOTE, _RETURN = ord('"'), ord("\r")


@dataclass(frozen=True)
class Block:
    columns: list[Cells]
    lengths: Positions  # how many cells each row has


@dataclass(frozen=True)
class Dialect:
    separator: str
    ending: bytes  # the last byte of a line
    has_quotes: bool
    decimals: list[bool]  # for each column, whether to parse it at once where its cells allow


def read_blocks(data: Content, start: int, dialect: Dialect) -> list[Block] | None:
    """`None` if stray quotation marks or line ends leave it unclear where the rows end."""
    size = max(min(_BLOCK_BYTES, max(len(data) // 32, _BLOCK_BYTES // 8)), 2**12 * len(dialect.decimals))
    cuts = {data.find(dialect.ending, at) + 1 for at in range(start + size, len(data), size)}
    whole = np.frombuffer(data, np.uint8)
    parts = [whole[low:high] for low, high in pairwise(sorted({start, len(data), *cuts} - {0}))]
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        # An odd count may mean that a cut fell within a cell.
        if dialect.has_quotes and any(
            pool.map(lambda part: np.count_nonzero(part == _QUOTE) % 2, parts[:-1])
        ):
            parts = [whole[start:]]
        try:
            return list(pool.map(lambda part: _block(part, dialect, use_threads=len(parts) == 1), parts))
        except pa.ArrowInvalid:
            return None


def _block(text: Bytes, dialect: Dialect, *, use_threads: bool) -> Block:
    width = len(dialect.decimals)
    try:
        table = _table(text, dialect, dialect.decimals, use_threads)
        return Block(table.columns, np.broadcast_to(width, table.num_rows))
    except pa.ArrowInvalid:
        ends, lengths = _line_lengths(text, dialect)
    if (lengths != width).any():
        width = max(width, int(lengths.max()))
        check_shape(len(lengths), width)
        text = _padded(text, ends, width - lengths, dialect.separator)
    try:
        table = _table(
            text, dialect, dialect.decimals + [False] * (width - len(dialect.decimals)), use_threads
        )
    except pa.ArrowInvalid:
        table = _table(text, dialect, [False] * width, use_threads)
    if table.num_rows != len(lengths):
        raise pa.ArrowInvalid("The lines were miscounted.")
    columns = table.columns
    while len(columns) > len(dialect.decimals) and columns[-1].null_count == len(lengths):
        columns.pop()
    return Block(columns, lengths)


def _table(text: Bytes, dialect: Dialect, decimals: list[bool], use_threads: bool) -> pa.Table:
    types = {str(at): pa.float64() if parsed else pa.string() for at, parsed in enumerate(decimals)}
    size = max(_BLOCK_BYTES, 2**12 * len(types))
    return csv.read_csv(
        pa.BufferReader(pa.py_buffer(text)),
        csv.ReadOptions(
            column_names=list(types),
            use_threads=use_threads,
            block_size=size if use_threads else len(text) + 1,
        ),
        csv.ParseOptions(
            delimiter=dialect.separator, newlines_in_values=dialect.has_quotes, ignore_empty_lines=False
        ),
        csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True),
    )


def _line_lengths(text: Bytes, dialect: Dialect) -> tuple[Positions, Positions]:
    """Where each line's cells end, and how many it has."""
    is_end, is_separator = text == dialect.ending[0], text == ord(dialect.separator)
    if dialect.has_quotes:
        outside = ~np.logical_xor.accumulate(text == _QUOTE)
        is_end, is_separator = is_end & outside, is_separator & outside
    ends = np.flatnonzero(is_end)
    if not is_end[-1]:
        ends = np.append(ends, len(text))
    starts = np.append(0, ends[:-1] + 1)
    lengths = np.add.reduceat(is_separator.view(np.uint8), starts, dtype=np.int32) + 1
    return ends - ((ends > starts) & (text[ends - 1] == _RETURN)), lengths.astype(np.intp)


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
