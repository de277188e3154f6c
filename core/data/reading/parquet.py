"""Parquet files."""

from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...messages import Note, listed, quoted
from ...progress import stoppable, tracked
from .cells import Cells, Table
from .decoding import Content
from .kinds import damaged
from .limits import check_shape, check_unpacked_size, require_room
from .names import typed_table

_READS = 20  # the columns are read in so many batches, to show progress


def read_parquet(data: Content) -> Table:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        groups = [about.row_group(group) for group in range(about.num_row_groups)]
        rows = max(about.num_rows, sum(group.num_rows for group in groups))
        check_shape(rows, about.num_columns)
        check_unpacked_size(unpacked := sum(group.total_byte_size for group in groups))
        # A column that repeats one value takes next to no bytes, even unpacked.
        require_room(unpacked + 16 * rows * about.num_columns)
        fields = [field for field in file.schema_arrow if not pa.types.is_nested(field.type)]
        nested = [field.name for field in file.schema_arrow if pa.types.is_nested(field.type)]
        # Text is read as codes first: one long word repeated is small on disk and huge once spelled out.
        names = list(dict.fromkeys(field.name for field in fields))
        coded = _columns(parquet.ParquetFile(pa.BufferReader(data), read_dictionary=names), names)
        spelled_out = sum(stoppable(lambda: [_spelled_out_size(cells) for _, cells in coded]))
        check_unpacked_size(spelled_out)
        require_room(1.5 * spelled_out)
        declared = {field.name for field in fields if pa.types.is_dictionary(field.type)}
        columns = stoppable(
            lambda: [cells if name in declared else _spelled_out(cells) for name, cells in coded]
        )
    except (pa.ArrowException, OSError, UnicodeError):
        raise damaged("Parquet") from None
    table = typed_table([name for name, _ in coded], columns)
    if nested:
        table.notes.append(Note("layout", f"Left out {listed(map(quoted, nested))}: the cells hold lists."))
    return table


def _columns(file: Any, names: list[str]) -> list[tuple[str, Cells]]:
    def read(batch: list[str]) -> list[tuple[str, Cells]]:
        table = file.read(batch)
        table.validate(full=True)
        return list(zip(table.column_names, table.columns, strict=True))

    size = max(pa.cpu_count(), len(names) // _READS)
    batches = [partial(read, names[at : at + size]) for at in range(0, len(names), size)]
    return [column for batch in tracked(batches) for column in stoppable(batch)]


def _spelled_out(cells: Cells) -> Cells:
    return cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells


def _spelled_out_size(cells: Cells) -> int:
    if not pa.types.is_dictionary(cells.type) or pa.types.is_primitive(cells.type.value_type):
        return int(cells.nbytes)
    sizes = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in cells.chunks)
    return sum(pc.sum(size).as_py() or 0 for size in sizes)
