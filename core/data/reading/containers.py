"""Binary files: what kind one is, Parquet, and the process that unpacks the others."""

import os
import pickle
import re
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...messages import FitlineError, Note, listed, quoted
from .cells import Cells, Table
from .headers import unique_names
from .limits import MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES, check_shape, check_unpacked_size

_KINDS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "workbook",
    rb"PAR1[\x00-\x08\x0e-\x1f]": "Parquet",
    rb"\$FL[23]@": "SPSS",
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01": "Stata",
}
_NOT_TABLES = {
    rb"%PDF": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP": "an image",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a compressed archive",
    rb"SQLite format": "a database",
    rb"\{\\rtf": "a text document",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table|head|meta)": "a web page or XML",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*\[': "JSON",
    rb"(?s)(?!\xff\xfe|\xfe\xff).{0,512}?(?:[\x01-\x08].{0,64}?){4}": "binary data",
    rb"(?s).{0,64}?\0\0\0": "binary data",
}


def file_kind(start: bytes) -> str:
    """By content, since a file's name is often wrong."""
    for signature, kind in _KINDS.items():
        if re.match(signature, start):
            return kind
    for signature, what in _NOT_TABLES.items():
        if re.match(signature, start):
            raise FitlineError(f"The file holds {what}, not a table. Save the table as CSV or xlsx.")
    return "text"


def read_parquet(data: bytes) -> Table:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        groups = [about.row_group(group) for group in range(about.num_row_groups)]
        check_shape(max(about.num_rows, sum(group.num_rows for group in groups)), about.num_columns)
        check_unpacked_size(sum(group.total_byte_size for group in groups))
        fields = [field for field in file.schema_arrow if not pa.types.is_nested(field.type)]
        names = [field.name for field in fields]
        # Text is read as codes first: one long word repeated is small on disk and huge once spelled out.
        coded = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=names).read(
            list(dict.fromkeys(names))
        )
        coded.validate(full=True)
        check_unpacked_size(sum(map(_spelled_out_size, coded.columns)))
        declared = {field.name for field in fields if pa.types.is_dictionary(field.type)}
        columns = [
            cells.cast(cells.type.value_type)
            if pa.types.is_dictionary(cells.type) and name not in declared
            else cells
            for name, cells in zip(coded.column_names, coded.columns, strict=True)
        ]
        table = typed_table(coded.column_names, columns)
        nested = [field.name for field in file.schema_arrow if pa.types.is_nested(field.type)]
    except (pa.ArrowException, OSError, UnicodeError):
        raise damaged("Parquet") from None
    if nested:
        table.notes.append(Note("layout", f"Left out {listed(map(quoted, nested))}: the cells hold lists."))
    return table


def _spelled_out_size(cells: Cells) -> int:
    if not pa.types.is_dictionary(cells.type) or pa.types.is_primitive(cells.type.value_type):
        return int(cells.nbytes)
    sizes = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in cells.chunks)
    return sum(pc.sum(size).as_py() or 0 for size in sizes)


def typed_table(names: list[str], columns: list[Cells]) -> Table:
    unique, notes = unique_names(names)
    height = len(columns[0]) if columns else 0
    check_shape(height, len(columns))
    return Table(dict(zip(unique, columns, strict=True)), np.arange(1, height + 1), [*notes], is_typed=True)


def unpack(kind: str, data: bytes, sheet: str | None) -> dict[str, Any]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("unpacker.py"))]
    settings = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=settings) as process:
        assert process.stdin
        try:
            # In one piece, since `communicate` would write four kilobytes at a time.
            with suppress(BrokenPipeError):
                pickle.dump((kind, data, sheet, MAX_ROWS, MAX_COLUMNS, 2 * MAX_UNPACKED_BYTES), process.stdin)
            output, errors = process.communicate(timeout=20 + len(data) / 200_000)
        except TimeoutExpired:
            raise FitlineError(
                "The file takes too long to unpack and may be damaged. Save it as CSV."
            ) from None
        finally:
            process.kill()
    if re.search(rb"(?i)memory|cell limit", errors):
        raise FitlineError(
            "The file unpacks to more than the memory limit. It is damaged, too large, or has a stray cell "
            "far from the table. Save the table alone, as CSV."
        )
    if process.returncode:
        raise damaged(kind)
    found: dict[str, Any] = pickle.loads(output)
    check_shape(*found["shape"])
    return found


def damaged(kind: str) -> FitlineError:
    return FitlineError(f"The {kind} file is damaged or cut short. Save or download it again.")
