"""A project as one file: a zip of JSON and Parquet. It holds data only, so opening it runs nothing."""

import io
import json
import lzma
import zipfile
import zlib
from dataclasses import asdict
from typing import Any, NotRequired, TypedDict

import pandas as pd
import pyarrow as pa

from ..data.dataset import UNSETTLED, Dataset
from ..data.reading.limits import MAX_FILE_BYTES, check_file_size, check_shape, check_unpacked_size
from ..data.reading.options import ReadOptions
from ..data.selection import select
from ..messages import FitlineError, Note
from .encoding import steps_from_json, steps_to_json
from .project import Project
from .typed import typed

FORMAT = 1
SUFFIX = ".fitline"
_MANIFEST, _TABLE, _SOURCE = "fitline.json", "table.parquet", "source"
# The table is saved as it was read. A larger original would only slow saving and push it past the limit.
_LARGEST_SOURCE = 32 * 2**20
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, pa.ArrowException, EOFError, OSError, RuntimeError)
_NONSENSE = (LookupError, TypeError, ValueError, AttributeError, OverflowError)


class _Column(TypedDict):
    name: str
    levels: NotRequired[list[str]]
    text: NotRequired[bool]


class _Table(TypedDict):
    name: str
    columns: list[_Column]
    notes: tuple[Note, ...]
    unsettled: dict[str, str]
    read_with: dict[str, Any] | None
    sheets: tuple[str, ...]


def is_saved_work(data: bytes, name: str) -> bool:
    return name.lower().endswith(SUFFIX) or (data[:2] == b"PK" and data[30:].startswith(_MANIFEST.encode()))


def save(project: Project) -> bytes:
    from pyarrow import parquet

    table, columns = project.table, []
    arrays = {"row": pa.array(table.frame.index.to_numpy())}
    for at, (name, column) in enumerate(table.frame.items()):
        about: dict[str, Any] = {"name": name}
        if column.dtype.kind not in "iufM":
            category = column.astype("category").cat
            about |= {"levels": list(map(str, category.categories)), "text": column.dtype != "category"}
            column = category.codes
        arrays[str(at)] = pa.array(column.to_numpy())
        columns.append(about)
    manifest = {
        "format": FORMAT,
        "name": table.name,
        "columns": columns,
        "notes": [asdict(note) for note in table.notes],
        "unsettled": table.frame.attrs.get(UNSETTLED, {}),
        "read_with": table.settled and asdict(table.settled),
        "sheets": table.sheets,
        **steps_to_json(project.steps),
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest, indent=1), zipfile.ZIP_DEFLATED)
        with archive.open(_TABLE, "w", force_zip64=True) as member:
            parquet.write_table(pa.table(arrays), member, compression="zstd", use_dictionary=False)
        if project.source is not None and len(project.source) <= _LARGEST_SOURCE:
            archive.writestr(_SOURCE, project.source, zipfile.ZIP_DEFLATED, 1)
    if file.tell() > MAX_FILE_BYTES:
        raise FitlineError("The saved file would pass the limit of 1 GB, and so could not be opened again.")
    return file.getvalue()


def load(data: bytes) -> Project:
    check_file_size(len(data))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_unpacked_size(sum(member.file_size for member in archive.infolist()))
            manifest = _manifest(archive.read(_MANIFEST))
            source = archive.read(_SOURCE) if _SOURCE in archive.namelist() else None
            table = _table(typed(manifest, _Table), archive.read(_TABLE))
            project = Project(table, steps_from_json(manifest), source)
        select(project.table, project.steps.filters, project.steps.excluded)
    except FitlineError:
        raise
    except (*_DAMAGE, *_NONSENSE):
        raise FitlineError(
            "This file is damaged, or was not saved by Fitline. Try an earlier copy."
        ) from None
    return project


def _manifest(content: bytes) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads(content)
    json.dumps(manifest, ensure_ascii=False).encode()  # JSON can spell half a character, which no page can
    if (version := typed(manifest["format"], int)) > FORMAT:
        raise FitlineError(
            f"This file is in format {version}, from a newer Fitline. This one reads format {FORMAT}: "
            "upgrade Fitline to open it."
        )
    if version < 1:
        raise ValueError("formats count from 1")
    return manifest


def _table(manifest: _Table, packed: bytes) -> Dataset:
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(packed))
    check_shape(file.metadata.num_rows, file.metadata.num_columns - 1)
    if not all(pa.types.is_primitive(field.type) for field in file.schema_arrow):
        raise TypeError("only fixed-width columns have a known size")
    rows, *arrays = (column.to_numpy() for column in file.read().columns)
    described = zip(manifest["columns"], arrays, strict=True)
    columns = {about["name"]: _column(about, values) for about, values in described}
    if len(columns) < len(arrays):
        raise ValueError("two columns share a name")
    frame = pd.DataFrame(columns, pd.Index(rows, name="row"), copy=False)
    if manifest["unsettled"]:
        frame.attrs[UNSETTLED] = manifest["unsettled"]
    options = None if manifest["read_with"] is None else typed(manifest["read_with"], ReadOptions)
    return Dataset(manifest["name"], frame, manifest["notes"], options, manifest["sheets"])


def _column(about: _Column, values: Any) -> Any:
    if "levels" not in about:
        return values
    category = pd.Categorical.from_codes(values, pd.Index(about["levels"], dtype="str"))
    return pd.Series(category).astype("str").array if about["text"] else category
