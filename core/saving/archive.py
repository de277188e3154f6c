"""A project as one file: a zip of JSON and Parquet. It holds data only, so opening it runs nothing."""

import io
import json
import lzma
import zipfile
import zlib
from dataclasses import asdict
from typing import Any

import pandas as pd
import pyarrow as pa

from ..data.dataset import UNSETTLED, Dataset
from ..data.reading.limits import MAX_FILE_BYTES, check_file_size, check_shape, check_unpacked_size
from ..data.reading.options import ReadOptions
from ..data.selection import select
from ..messages import FitlineError, Note
from .encoding import as_text, steps_from_json, steps_to_json
from .project import Project

FORMAT = 1
SUFFIX = ".fitline"
_MANIFEST, _TABLE, _SOURCE = "fitline.json", "table.parquet", "source"
# The table is saved as it was read. A larger original would only slow saving and push it past the limit.
_LARGEST_SOURCE = 32 * 2**20
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, pa.ArrowException, EOFError, OSError, RuntimeError)
_NONSENSE = (LookupError, TypeError, ValueError, AttributeError, OverflowError)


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
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] > FORMAT:
                raise FitlineError(
                    f"This file is in format {manifest['format']}, from a newer Fitline. This one reads "
                    f"format {FORMAT}: upgrade Fitline to open it."
                )
            source = archive.read(_SOURCE) if _SOURCE in archive.namelist() else None
            project = Project(_table(manifest, archive.read(_TABLE)), steps_from_json(manifest), source)
        select(project.table, project.steps.filters, project.steps.excluded)
    except FitlineError:
        raise
    except (*_DAMAGE, *_NONSENSE):
        raise FitlineError(
            "This file is damaged, or was not saved by Fitline. Try an earlier copy."
        ) from None
    return project


def _table(manifest: dict[str, Any], packed: bytes) -> Dataset:
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(packed))
    check_shape(file.metadata.num_rows, file.metadata.num_columns - 1)
    if not all(pa.types.is_primitive(field.type) for field in file.schema_arrow):
        raise TypeError("only fixed-width columns have a known size")
    rows, *arrays = (column.to_numpy() for column in file.read().columns)
    described = zip(manifest["columns"], arrays, strict=True)
    columns = {as_text(about["name"]): _column(about, values) for about, values in described}
    frame = pd.DataFrame(columns, pd.Index(rows, name="row"), copy=False)
    if unsettled := {name: as_text(question) for name, question in manifest["unsettled"].items()}:
        frame.attrs[UNSETTLED] = unsettled
    return Dataset(
        as_text(manifest["name"]),
        frame,
        tuple(
            Note(as_text(note["kind"]), as_text(note["text"]), tuple(note["columns"]))
            for note in manifest["notes"]
        ),
        manifest["read_with"] and ReadOptions(**manifest["read_with"]),
        tuple(map(as_text, manifest["sheets"])),
    )


def _column(about: dict[str, Any], values: Any) -> Any:
    if "levels" not in about:
        return values
    category = pd.Categorical.from_codes(values, pd.Index(list(map(as_text, about["levels"])), dtype="str"))
    return pd.Series(category).astype("str").array if about["text"] else category
