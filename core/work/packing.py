"""A table as Parquet, with a description in JSON of what Parquet would not keep."""

import hashlib
import io
import json
from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict
from weakref import WeakKeyDictionary

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa

from ..arrays import Array
from ..data.dataset import UNSETTLED, Dataset
from ..data.questions import Question
from ..data.reading.limits import check_shape
from ..data.reading.options import ReadOptions
from ..memory import require_memory
from ..messages import Note
from ..progress import checkpoint, step, tracked
from .typed import json_of, typed

_KEY = b"fitline"
_CELLS_AT_ONCE = 10_000_000
_digests = WeakKeyDictionary[Dataset, str]()


class _Column(TypedDict):
    name: str
    levels: NotRequired[list[str]]
    text: NotRequired[bool]
    ordered: NotRequired[bool]


class _Description(TypedDict):
    name: str
    columns: list[_Column]
    notes: tuple[Note, ...]
    unsettled: dict[str, str]
    read_with: ReadOptions | None
    sheets: tuple[str, ...]
    questions: NotRequired[tuple[Question, ...]]
    labels: NotRequired[Mapping[str, str]]
    case_weight: NotRequired[str | None]


def digest_of(table: Dataset) -> str:
    if table not in _digests:
        arrays, description = _taken_apart(table)
        digest = hashlib.sha256(description)
        for array in arrays:
            checkpoint()
            digest.update(array.dtype.str.encode())
            digest.update(np.ascontiguousarray(array).view(np.uint8).data)
        _digests[table] = digest.hexdigest()
    return _digests[table]


def pack(table: Dataset) -> bytes:
    from pyarrow import parquet

    arrays, description = _taken_apart(table)
    names, file = ["row", *map(str, range(len(arrays) - 1))], io.BytesIO()
    columns = pa.table(list(map(pa.array, arrays)), names, metadata={_KEY: description})
    options = {"compression": "zstd", "use_dictionary": False, "write_page_checksum": True}
    rows = max(_CELLS_AT_ONCE // len(arrays), 1)
    with step("Packing the table"), parquet.ParquetWriter(file, columns.schema, **options) as writer:
        for first in tracked(range(0, max(len(columns), 1), rows)):
            writer.write_table(columns.slice(first, rows))
    return file.getvalue()


def unpack(packed: bytes, description: object = None) -> Dataset:
    """Format 1 keeps the description apart."""
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(packed), page_checksum_verification=True)
    check_shape(file.metadata.num_rows, file.metadata.num_columns - 1)
    if not all(pa.types.is_primitive(field.type) for field in file.schema_arrow):
        raise TypeError("only fixed-width columns have a known size")
    about = typed(description or json_of(file.schema_arrow.metadata[_KEY]), _Description)
    require_memory(8 * file.metadata.num_rows * file.metadata.num_columns, "Opening this work")
    names = file.schema_arrow.names
    width = max(_CELLS_AT_ONCE // max(file.metadata.num_rows, 1), 2)
    with step("Opening your work"):
        rows, *arrays = [
            column.to_numpy()
            for first in tracked(range(0, len(names), width))
            for column in file.read(names[first : first + width]).columns
        ]
    columns = {
        each["name"]: _column(each, values) for each, values in zip(about["columns"], arrays, strict=True)
    }
    if len(columns) < len(arrays):
        raise ValueError("two columns share a name")
    frame = pd.DataFrame(columns, pd.Index(rows, name="row"), copy=False)
    if about["unsettled"]:
        frame.attrs[UNSETTLED] = about["unsettled"]
    return Dataset(
        about["name"],
        frame,
        about["notes"],
        about["read_with"],
        about["sheets"],
        about.get("questions", ()),
        about.get("labels", {}),
        about.get("case_weight"),
    )


def _taken_apart(table: Dataset) -> tuple[list[Array], bytes]:
    arrays, columns = [table.frame.index.to_numpy()], []
    for name, column in table.frame.items():
        about = _Column(name=str(name))
        if column.dtype.kind not in "iufM":
            category = column.astype("category").cat
            about["levels"] = list(map(str, category.categories))
            about["text"], about["ordered"] = column.dtype != "category", bool(category.ordered)
            column = category.codes
        arrays.append(column.to_numpy())
        columns.append(about)
    description = _Description(
        name=table.name,
        columns=columns,
        notes=table.notes,
        unsettled=table.frame.attrs.get(UNSETTLED, {}),
        read_with=table.settled,
        sheets=table.sheets,
        questions=table.questions,
        labels=table.labels,
        case_weight=table.case_weight,
    )
    return arrays, json.dumps(msgspec.to_builtins(description)).encode()


def _column(about: _Column, values: Array) -> Any:
    if "levels" not in about:
        return values
    levels = pd.Index(about["levels"], dtype="str")
    category = pd.Categorical.from_codes(values, levels, about.get("ordered", False))
    return pd.Series(category).astype("str").array if about["text"] else category
