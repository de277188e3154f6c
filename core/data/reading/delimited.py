"""Delimited text to a grid of cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...progress import advance, checkpoint, stoppable
from ..questions import LayoutError
from .aligned import find_alignment
from .blocks import Block, Dialect, read_blocks
from .cells import Cells, Column, Grid, has_byte, matches, transposed
from .decoding import Content, contains, slices
from .limits import LONGEST_LINE, MAX_CELLS, MAX_ROWS, SPARE_ROWS, check_shape, require_room, too_long_a_line
from .numerals import are_plain_decimals
from .options import ReadOptions
from .separators import padded_quote, split_lines

_SAMPLE_BYTES = 2**16
_HEAD_ROWS, _ALIGNED_ROWS = 200, 3_000
_BATCH_CELLS = 50_000
_OPEN_QUOTE = 'A quotation mark (") in row {} is never closed. The file is cut short, or the mark is a stray.'


def read_delimited(data: Content, options: ReadOptions, *, parse_numbers: bool) -> Grid:
    """`data` is UTF-8, and `options` name the separator."""
    assert options.separator
    if data[-1:] == b"\x1a":
        data = data[:-1]
    try:
        return _grid(data, options.separator, parse_numbers)
    except csv.Error:
        raise LayoutError(
            'A cell is longer than 131,072 characters. Look for a quotation mark (") that is never closed.'
        ) from None


def first_lines(data: Content) -> tuple[str, ...]:
    """To show, so each is cut short."""
    return tuple(str(line, "utf-8", "replace")[:200] for line in data[:_SAMPLE_BYTES].splitlines()[:8])


def head_lines(data: Content, count: int = _HEAD_ROWS) -> list[str]:
    """Enough to judge the layout by."""
    lines: list[str] = []
    size = 0
    for line in islice(_lines(data), count):
        if size > 2**20 and len(lines) > 20:
            break
        lines.append(line)
        size += len(line)
    return lines


def _lines(data: Content) -> Iterator[str]:
    text = io.TextIOWrapper(pa.BufferReader(data), encoding="utf-8-sig", newline="")
    while line := text.readline(LONGEST_LINE):
        if len(line) == LONGEST_LINE:
            raise too_long_a_line()
        yield line


def _records(data: Content, lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        sample = head_lines(data, _ALIGNED_ROWS)
        alignment = find_alignment(sample)
        if alignment and not any(
            '"' in line for line in sample[alignment.header.start : alignment.body.stop]
        ):
            return alignment.records(lines)
    return split_lines(lines, separator)


def _grid(data: Content, separator: str, parse_numbers: bool) -> Grid:
    """The first rows go through `csv`, and show how pyarrow should read the rest."""
    consumed = len(codecs.BOM_UTF8) if data[:3] == codecs.BOM_UTF8 else 0

    def lines() -> Iterator[str]:
        nonlocal consumed
        for line in _lines(data):
            consumed += len(line.encode())
            yield line

    records = _records(data, lines(), separator)
    blocks: list[Block] = []
    height = width = 0
    while rows := list(islice(records, max(_HEAD_ROWS, _BATCH_CELLS // width) if width else _HEAD_ROWS)):
        lengths = np.array([len(row) or 1 for row in rows])
        rows = [_without_padding(row) for row in rows]
        height, width = height + len(rows), int(np.median(lengths))
        check_shape(height - SPARE_ROWS, width)
        check_shape(len(rows), max(map(len, rows)))
        blocks.append(Block(transposed(rows), lengths))
        if len(blocks) > 1 or consumed == len(data):
            advance(consumed / len(data))
            continue
        width = Counter(lengths[-_HEAD_ROWS // 2 :].tolist()).most_common(1)[0][0]
        multiline = any("\n" in cell or "\r" in cell for row in rows[20:] for cell in row)
        recent = transposed([*rows[-_HEAD_ROWS // 2 :], [""] * width])[:width]
        _check_size(data, data[consumed - 1 : consumed], recent, multiline=multiline)
        if separator != " ":
            decimals = [parse_numbers and are_plain_decimals(cells) for cells in recent]
            padding = re.compile(padded_quote(separator).encode())
            dialect = Dialect(separator, decimals, padding if padding.search(data, 0, consumed) else None)
            blocks += read_blocks(data, consumed, dialect)
            break
    grid = _joined(blocks, open_ended=data[-1:] not in b"\r\n")
    check_shape(grid.height - SPARE_ROWS, width)
    if blocks and blocks[-1].is_unclosed:
        raise LayoutError(_OPEN_QUOTE.format(grid.height + 1))
    if contains(data, b'"'):
        _check_last_cell(data, grid)
        stoppable(lambda: _check_swallowed_rows(grid.columns, width, separator))
    return grid


def _without_padding(row: list[str]) -> list[str]:
    while row and not row[-1]:
        row.pop()
    return row or [""]


def _check_size(data: Content, ending: bytes, columns: list[Cells], *, multiline: bool) -> None:
    """Refuse too large a table before any memory is spent on it. `columns` hold some of its first rows."""
    width = len(columns)
    samples = [
        data[at : at + _SAMPLE_BYTES] for at in range(0, len(data), max(len(data) // 16, _SAMPLE_BYTES))
    ]
    lines = sum(sample.count(ending) for sample in samples) * len(data) // sum(map(len, samples))
    # Counting costs a pass over the file, so it is done only if the lines are short enough to matter.
    if not multiline and (2 * lines > MAX_ROWS or 2 * lines * width > MAX_CELLS):
        lines = sum(data[part].count(ending) for part in slices(data))
        check_shape(lines - SPARE_ROWS, width)
    # The cells as text and the frame's values, and for each row its length, number and marks.
    needed = 1.2 * len(data) + 12 * min(lines * width, len(data)) + 40 * lines
    # Columns of many different texts are coded and searched, one on each core.
    varied = sum(
        2 * np.count_nonzero(~matches(cells.unique(), r"^ *[-+\d.,eE]*$")) > len(cells) for cells in columns
    )
    require_room(needed + lines * (40 * varied + 100 * min(varied, pa.cpu_count())))


def _joined(blocks: list[Block], *, open_ended: bool) -> Grid:
    *starts, height = accumulate((len(block.lengths) for block in blocks), initial=0)
    columns = [
        Column.joining(
            (start, block.columns[at])
            for start, block in zip(starts, blocks, strict=True)
            if at < len(block.columns)
        )
        for at in range(max((len(block.columns) for block in blocks), default=0))
    ]
    return Grid(
        columns, height, np.concatenate([block.lengths for block in blocks]) if blocks else None, open_ended
    )


def _check_last_cell(data: Content, grid: Grid) -> None:
    """An open quotation mark makes one cell of all that follows it."""
    assert grid.lengths is not None
    column = grid.columns[min(grid.lengths[-1], len(grid.columns)) - 1]
    last = column.take(np.array([grid.height - 1]))[0].as_py()
    if isinstance(last, str) and last.strip('"'):
        opened = b'"' + last.replace('"', '""').encode()
        if data[-len(opened) :] == opened:
            raise LayoutError(_OPEN_QUOTE.format(grid.height))


def _check_swallowed_rows(columns: list[Column], width: int, separator: str) -> None:
    """Two stray quotation marks turn the rows between them into one cell."""
    if width < 3 or separator == " ":
        return
    mark = f"\\x{ord(separator):02x}"
    whole_row = f"[\r\n]([^\r\n{mark}]*{mark}[^ ]){{{min(width - 1, 1000)}}}"
    for start, cells in (part for column in columns for part in column.parts.items()):
        checkpoint()
        if (
            pa.types.is_string(cells.type)
            and has_byte(cells, b"\n")
            and (at := pc.index(pc.match_substring_regex(cells, whole_row), True).as_py()) >= 0
        ):
            raise LayoutError(_OPEN_QUOTE.format(start + at + 1))
