"""A document as one file: a zip of JSON and Parquet. It holds data only, so opening it runs nothing."""

import io
import json
import zipfile

from ..data.reading.files import Source, load_source
from ..data.reading.limits import MAX_FILE_BYTES, check_unpacked_size
from ..data.reading.options import ReadOptions
from ..messages import FitlineError
from .document import Document, Kept
from .encoding import spec_from_json
from .manifest import FORMAT, Json, check_format, document_from_json, document_to_json, selection_from_json
from .packing import unpack
from .parts import PartReader, content_of, parts_of
from .tables import File, Table
from .typed import json_of, refusing_damage, typed

SUFFIX = ".fitline"
_MANIFEST = "fitline.json"
# The table is saved as it was read. A larger original would only slow saving and push it past the limit.
_LARGEST_SOURCE = 32 * 2**20


def is_saved_work(file: File) -> bool:
    is_named = file.name.lower().endswith(SUFFIX)
    return is_named or (file.content[:2] == b"PK" and file.content[30:100].startswith(_MANIFEST.encode()))


def save(document: Document) -> bytes:
    def is_saved(file: File) -> bool:
        return len(file.content) <= _LARGEST_SOURCE or file is document.new_rows

    manifest, file = {"format": FORMAT, **document_to_json(document, is_saved)}, io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest, indent=1), zipfile.ZIP_DEFLATED)
        for name, part in parts_of(document).items():
            if not isinstance(part, File):
                archive.writestr(name, content_of(part))
            elif is_saved(part):
                archive.writestr(name, part.content, zipfile.ZIP_DEFLATED, 1)
    if file.tell() > MAX_FILE_BYTES:
        raise FitlineError("The saved file would pass the limit of 1 GB, and so could not be opened again.")
    return file.getvalue()


def open_work(source: Source) -> Document:
    """Open a saved file of any format. `.names` lists its kept models, and `.fit(name)` gives one."""
    content = bytes(load_source(source))
    damaged = "This file is damaged, or was not saved by Fitline. Try an earlier copy."
    with refusing_damage(damaged), zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        manifest = json_of(archive.read(_MANIFEST))
        if check_format(manifest["format"]) == 1:
            document = _from_format_1(manifest, archive)
        else:
            document = document_from_json(manifest, PartReader(archive.read))
        document.selection.rows()
    return document


def _from_format_1(manifest: Json, archive: zipfile.ZipFile) -> Document:
    """It had one table and one choice of rows, which every model shared."""
    data = unpack(archive.read("table.parquet"), manifest)
    source = File(data.name, archive.read("source")) if "source" in archive.namelist() else None
    selection = selection_from_json(manifest, Table(data, typed(manifest["options"], ReadOptions), source))
    document = Document(selection, name=data.name)
    for model in typed(manifest["models"], list[Json]):
        document = document.keeping(Kept(typed(model["name"], str), spec_from_json(model), selection))
    return document
