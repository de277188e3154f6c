"""Delimited text to a grid of cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ...messages import FitlineError
from ..questions import LayoutError
from .cells import Cells, Column, Grid, has_byte, transposed
from .decoding import Content
from .limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, SPARE_ROWS, check_shape
from .numerals import are_plain_decimals
from .options import ReadOptions

# On a tie the earlier one wins: a comma may be a decimal mark.
_SEPARATORS = "\t;|,"
_SAMPLE_BYTES = 2**16
_HEAD_ROWS = 200
_LONGEST_LINE = 2**24
_OPEN_QUOTE = 'A quotation mark (") in row {} is never closed. The file is cut short, or the mark is a stray.'


def read_delimited(data: Content, options: ReadOptions) -> Grid:
    """`data` is UTF-8, and `options` name the separator."""
    assert options.separator
    if data[-1:] == b"\x1a":
        data = data[:-1]
    try:
        # A column that the user makes a category needs its cells as they are written.
        parse_numbers = "category" not in dict(options.column_types).values()
        return _grid(data, options.separator, parse_numbers)
    except csv.Error:
        raise LayoutError(
            'A cell is longer than 131,072 characters. Look for a quotation mark (") that is never closed.'
        ) from None


def first_lines(data: Content) -> tuple[str, ...]:
    """To show, so each is cut short."""
    return tuple(str(line, "utf-8", "replace")[:200] for line in data[:_SAMPLE_BYTES].splitlines()[:8])


def _lines(data: Content) -> Iterator[str]:
    text = io.TextIOWrapper(pa.BufferReader(data), encoding="utf-8-sig", newline="")
    while line := text.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            raise FitlineError(f"A line is too long for a table within the limit of {MAX_COLUMNS:,} columns.")
        yield line


def _padded_quote(separator: str) -> re.Pattern[str]:
    """The space in `a, "b, c"`, which would hide the quotes. Other spaces tell a sentence from a row."""
    mark = re.escape(separator)
    return re.compile(f'(?<={mark}) +(?="[^"{mark}\\s][^"]*" *({mark}|\\r|$))', re.MULTILINE)


def _records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    padded = _padded_quote(separator)
    lines = (padded.sub("", line) if ' "' in line and separator != " " else line for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator == " ")


def find_separator(data: Content) -> str:
    """The one that splits the most lines alike."""
    lines = list(islice(_lines(data), _HEAD_ROWS))
    if lines and (declared := re.match(r'"?sep=([\t -!#-~])', lines[0], re.IGNORECASE)):
        return declared[1]
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines

    def score(separator: str) -> int:
        try:
            lengths = [len(record) for record in _records(lines, separator)]
        except csv.Error:
            return 0
        split = [length for length in lengths if length > 1]
        if not split or (lengths[0] == 1 and 2 * len(split) <= len(lengths) - lengths.index(split[0]) + 1):
            return 0
        return len(split) + max(Counter(split).values())

    best = max(_SEPARATORS, key=score)
    one_number = re.compile(r"[^\w,]*\d[\d. ]*(,\d+|(,\d{3})*(\.\d+)?)[^\d,]?\s*|[^\d,]*")
    if best == "," and lines and "," not in lines[0] and all(map(one_number.fullmatch, lines[1:])):
        best = "\t"
    if score(best):
        return best
    has_numbers = any(re.search(r"(^|\s)-?[\d.]+(\s|$)", line) for line in lines)
    if (
        has_numbers
        and score(" ") >= 2 * len(lines) - (len(lines) > 2) - len(lines) // 10
        and " " in lines[0].strip()
    ):
        return " "
    # One column. Commas that had to be quoted show that the comma is the separator.
    quoted_commas = any(re.match(r'"[^"]*,', line) for line in lines)
    return "," if quoted_commas else "\t"


def _grid(data: Content, separator: str, parse_numbers: bool) -> Grid:
    """The first rows, which may be ragged, go through `csv`; the rest through pyarrow if it is regular."""
    consumed = len(codecs.BOM_UTF8) if data[:3] == codecs.BOM_UTF8 else 0

    def lines() -> Iterator[str]:
        nonlocal consumed
        for line in _lines(data):
            consumed += len(line.encode())
            yield line

    records = _records(lines(), separator)
    has_quotes = data.find(b'"', 0) >= 0
    batches: list[list[Cells]] = []
    lengths = []
    height = width = 0
    last = None
    while rows := list(islice(records, max(_HEAD_ROWS, 200_000 // width) if width else _HEAD_ROWS)):
        rows = [row or [""] for row in rows]
        lengths.append(np.array([len(row) for row in rows]))
        height, width, last = height + len(rows), max(width, int(lengths[-1].max())), rows[-1][-1]
        check_shape(height - SPARE_ROWS, width)
        batches.append(transposed(rows))
        if len(batches) > 1 or consumed == len(data):
            continue
        recent = transposed(rows[-_HEAD_ROWS // 2 :])
        _check_line_count(
            data,
            len(recent),
            multiline=any("\n" in cell or "\r" in cell for row in rows[20:] for cell in row),
        )
        if separator == " " or _padded_quote(separator).search(data[:consumed].decode()):
            continue
        decimals = [parse_numbers and are_plain_decimals(cells) for cells in recent]
        if rest := _regular_rows(pa.py_buffer(data).slice(consumed), separator, decimals, has_quotes):
            batches.append(rest)
            lengths.append(np.full(len(rest[0]), len(rest)))
            height, last = height + len(rest[0]), rest[-1][-1].as_py()
            break
    # An open quotation mark makes one cell of all that follows it.
    if has_quotes and isinstance(last, str) and last.strip('"'):
        opened = b'"' + last.replace('"', '""').encode()
        if data[-len(opened) :] == opened:
            raise LayoutError(_OPEN_QUOTE.format(height))
    columns = [_joined(batches, position) for position in range(width)]
    if has_quotes:
        _check_swallowed_rows([column.text for column in columns], separator)
    return Grid(columns, np.concatenate(lengths) if lengths else None, data[-1:] not in b"\r\n")


def _check_line_count(data: Content, width: int, *, multiline: bool) -> None:
    """Refuse too many rows before any memory is spent on them."""
    sample = data[:_SAMPLE_BYTES]
    ending = b"\n" if b"\n" in sample else b"\r"
    # Counting costs a pass over the file, so it is done only if the first lines are short enough to matter.
    estimate = 2 * sample.count(ending) * len(data) // len(sample)
    if not multiline and (estimate > MAX_ROWS or estimate * width > MAX_CELLS):
        lines = sum(data[at : at + _SAMPLE_BYTES].count(ending) for at in range(0, len(data), _SAMPLE_BYTES))
        check_shape(lines - SPARE_ROWS, width)


def _regular_rows(
    data: pa.Buffer, separator: str, decimals: list[bool], has_quotes: bool
) -> list[Cells] | None:
    """`None` if the rows differ in length. Columns marked in `decimals` are parsed at once if they can be."""
    types = {str(at): pa.float64() if parsed else pa.string() for at, parsed in enumerate(decimals)}
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=list(types), block_size=max(2**20, 2**12 * len(types))),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=has_quotes, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True),
        )
    except pa.ArrowInvalid:
        return _regular_rows(data, separator, [False] * len(types), has_quotes) if any(decimals) else None
    check_shape(table.num_rows - SPARE_ROWS, len(types))
    return list(table.columns) if table.num_rows else None


def _joined(batches: list[list[Cells]], at: int) -> Column:
    parts = [batch[at] if at < len(batch) else pa.nulls(len(batch[0]), pa.string()) for batch in batches]
    numbers = parts.pop() if pa.types.is_floating(parts[-1].type) else None
    return Column(
        pa.chunked_array([chunk for part in parts for chunk in getattr(part, "chunks", [part])]), numbers
    )


def _check_swallowed_rows(columns: list[Cells], separator: str) -> None:
    """Two stray quotation marks turn the rows between them into one cell."""
    if len(columns) < 3 or separator == " ":
        return
    mark = f"\\x{ord(separator):02x}"
    whole_row = f"[\r\n]([^\r\n{mark}]*{mark}[^ ]){{{len(columns) - 1}}}"
    for cells in columns:
        if (
            has_byte(cells, b"\n")
            and (at := pc.index(pc.match_substring_regex(cells, whole_row), True).as_py()) >= 0
        ):
            raise LayoutError(_OPEN_QUOTE.format(at + 1))
