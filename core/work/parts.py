"""The tables and files that a document refers to, under the names that they have on disk."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from ..data.dataset import Dataset
from .document import Document
from .packing import pack, unpack
from .tables import File, Table

Parts: TypeAlias = dict[str, Dataset | File]


def table_name(table: Table) -> str:
    return f"{table.digest}.parquet"


def file_name(file: File) -> str:
    return f"{file.digest}.original"


def parts_of(document: Document) -> Parts:
    parts: Parts = {file_name(document.new_rows): document.new_rows} if document.new_rows else {}
    for table in _tables(document):
        parts[table_name(table)] = table.data
        if table.source is not None:
            parts[file_name(table.source)] = table.source
    return parts


def content_of(part: Dataset | File) -> bytes:
    return part.content if isinstance(part, File) else pack(part)


def _tables(document: Document) -> Iterator[Table]:
    for owner in (document, *document.other_sheets.values()):
        yield owner.selection.table
    yield from (kept.selection.table for kept in document.kept)


class PartReader:
    """Reads each part once, so that all who refer to a table share it."""

    def __init__(self, read: Callable[[str], bytes], loaded: Parts | None = None) -> None:
        self._read, self._loaded = read, dict(loaded or {})

    def table(self, name: str) -> Dataset:
        found = self._loaded.get(name)
        if not isinstance(found, Dataset):
            found = self._loaded[name] = unpack(self._read(name))
        return found

    def file(self, name: str, title: str) -> File:
        found = self._loaded.get(name)
        if not isinstance(found, File):
            found = self._loaded[name] = File(title, self._read(name))
        return found if found.name == title else File(title, found.content)
