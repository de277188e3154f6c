"""Delimited text to a grid of cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ..messages import FitlineError, quoted
from .cells import Cells, Grid, transposed
from .limits import MAX_COLUMNS, SPARE_ROWS, check_shape
from .options import ReadOptions

# On a tie the earlier one wins: a comma may be a decimal mark.
SEPARATORS = "\t;|,"
_SAMPLE_BYTES = 2**16
_HEAD_ROWS = 200
_LONGEST_LINE = 2**24
_OPEN_QUOTE = 'A quotation mark (") in row {} is never closed. The file is cut short, or the mark is a stray.'


def read_delimited(data: bytes, options: ReadOptions) -> tuple[Grid, ReadOptions]:
    encoding = options.encoding or _encoding(data)
    try:
        if codecs.lookup(encoding).name not in ("utf-8", "ascii"):
            data = data.decode(encoding).encode()
        data = data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
        separator = options.separator or _separator(list(islice(_lines(data), _HEAD_ROWS)))
        grid = _grid(data, separator)
    except UnicodeError:
        raise FitlineError(
            f"The file is not {quoted(encoding)} text throughout. Name its encoding, or save it as CSV UTF-8."
        ) from None
    except csv.Error:
        raise FitlineError(
            'A cell is longer than 131,072 characters. Look for a quotation mark (") that is never closed.'
        ) from None
    return grid, replace(options, encoding=encoding, separator=separator)


def _encoding(data: bytes) -> str:
    from charset_normalizer import from_bytes

    known = ["utf_8", "utf_16", "cp949", "cp1252"]
    best = from_bytes(_sample(data), cp_isolation=known, preemptive_behaviour=False).best()
    if best is None:
        raise FitlineError(
            "The file is not a table, or is text in an encoding other than UTF-8, UTF-16, Korean or Western. "
            "Name its encoding, or save it as CSV UTF-8."
        )
    return best.encoding.replace("_", "-")


def _sample(data: bytes) -> bytes:
    """A bounded part, from the first block that says anything about the encoding."""
    if len(data) <= 4 * _SAMPLE_BYTES:
        return data
    blocks = range(0, len(data), _SAMPLE_BYTES)
    first = 0 if data.isascii() else next(at for at in blocks if not data[at : at + _SAMPLE_BYTES].isascii())
    sample = data[first : first + 2 * _SAMPLE_BYTES]
    # Cut after a digit or separator, never inside a character. UTF-16, with its zeros, is cut evenly as it is.
    return sample if b"\0" in sample else sample.rstrip(bytes(range(0x40, 0x100)))


def _lines(data: bytes) -> Iterator[str]:
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    while line := text.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            raise FitlineError(f"A line is too long for a table within the limit of {MAX_COLUMNS:,} columns.")
        yield line


def _records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    # The space in `a, "b, c"` would hide the quotes. Other spaces stay: they tell a sentence from a row.
    padded_quote = re.compile(f'(?<={re.escape(separator)}) +(?="[^"{re.escape(separator)} ][^"]*")')
    lines = (
        padded_quote.sub("", line) if ' "' in line and line.count('"') % 2 == 0 else line for line in lines
    )
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator == " ")


def _separator(lines: list[str]) -> str:
    """The one that splits the most lines alike."""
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

    best = max(SEPARATORS, key=score)
    one_number = re.compile(r"[^\w,]*\d[\d. ]*(,\d+|(,\d{3})*(\.\d+)?)[^\d,]?\s*|[^\d,]*")
    if best == "," and lines and "," not in lines[0] and all(map(one_number.fullmatch, lines[1:])):
        best = "\t"
    if score(best):
        return best
    has_numbers = any(re.search(r"(^|\s)-?[\d.]+(\s|$)", line) for line in lines)
    if has_numbers and score(" ") > 2 * len(lines) - 1 - len(lines) // 10:
        return " "
    # One column. A comma is as good as any other separator, unless it occurs outside quotes.
    return "\t" if any("," in re.sub(r'"[^"]*"', "", line) for line in lines) else ","


def _grid(data: bytes, separator: str) -> Grid:
    """The first rows, which may be ragged, go through `csv`; the rest through pyarrow if it is regular."""
    consumed = 0

    def lines() -> Iterator[str]:
        nonlocal consumed
        for line in _lines(data):
            consumed += len(line.encode())
            yield line

    records = _records(lines(), separator)
    batches: list[list[Cells]] = []
    lengths = []
    height = width = 0
    last: list[str] = []
    while rows := list(islice(records, max(_HEAD_ROWS, 200_000 // width) if width else _HEAD_ROWS)):
        lengths.append(np.array([len(row) or 1 for row in rows]))
        height, width, last = height + len(rows), max(width, int(lengths[-1].max())), rows[-1]
        check_shape(height - SPARE_ROWS, width)
        batches.append(transposed([row or [""] for row in rows]))
        if len(batches) == 1 and consumed < len(data):
            usual = int(lengths[0][-_HEAD_ROWS // 2 :].max())
            _check_line_count(data, usual)
            padded = separator == " " or f'{separator} "'.encode() in data[:consumed]
            if not padded and (rest := _regular_rows(data, consumed, separator, usual)):
                batches.append(rest)
                lengths.append(np.full(len(rest[0]), usual))
                height, last = height + len(rest[0]), [rest[-1][-1].as_py() or ""]
                break
    # An open quotation mark makes one cell of all that follows it.
    if last and last[-1].strip('"') and data.endswith(b'"' + last[-1].replace('"', '""').encode()):
        raise FitlineError(_OPEN_QUOTE.format(height))
    columns = [_joined(batches, position) for position in range(width)]
    if b'"' in data:
        _check_swallowed_rows(columns, separator)
    return Grid(columns, np.concatenate(lengths) if lengths else None, not data.endswith((b"\n", b"\r")))


def _check_line_count(data: bytes, width: int) -> None:
    """Refuse too many rows before any memory is spent on them."""
    # Counting costs a pass over the file, so it is done only if the first lines are short enough to matter.
    sample = data[:_SAMPLE_BYTES]
    ending = b"\n" if b"\n" in sample else b"\r"
    try:
        check_shape(2 * sample.count(ending) * len(data) // len(sample), width)
    except FitlineError:
        if b'"' not in data or sample.count(ending) <= len(
            list(csv.reader(sample.decode("latin-1").splitlines()))
        ):
            check_shape(data.count(ending) - SPARE_ROWS, width)


def _regular_rows(data: bytes, start: int, separator: str, width: int) -> list[Cells] | None:
    names = [str(position) for position in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(data).slice(start)),
            arrow_csv.ReadOptions(column_names=names, block_size=2**22),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=data.find(b'"', start) >= 0, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=not data.isascii(),
            ),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns) if table.num_rows else None


def _joined(batches: list[list[Cells]], position: int) -> Cells:
    parts = [
        batch[position] if position < len(batch) else pa.nulls(len(batch[0]), pa.string())
        for batch in batches
    ]
    return pa.chunked_array([chunk for part in parts for chunk in getattr(part, "chunks", [part])])


def _check_swallowed_rows(columns: list[Cells], separator: str) -> None:
    """Two stray quotation marks turn the rows between them into one cell."""
    if len(columns) < 3 or separator == " ":
        return
    mark = f"\\x{ord(separator):02x}"
    whole_row = f"[\r\n]([^\r\n{mark}]*{mark}[^ ]){{{len(columns) - 1}}}"
    for cells in columns:
        breaks = any(b"\n" in chunk.buffers()[2].to_pybytes() for chunk in cells.chunks if chunk.buffers()[2])
        if breaks and (at := pc.index(pc.match_substring_regex(cells, whole_row), True).as_py()) >= 0:
            raise FitlineError(_OPEN_QUOTE.format(at + 1))
