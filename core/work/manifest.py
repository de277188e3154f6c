"""A document as JSON values, in format 2. The keys are the file format: they outlast any renaming."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from ..data.moving import move_from_json, move_to_json
from ..data.reading.options import ReadOptions
from ..messages import FitlineError
from .document import Document, Kept, PageState, Settings, Sheet
from .encoding import filter_from_json, filter_to_json, spec_from_json, spec_to_json
from .parts import PartReader, file_name, table_name
from .preparation_encoding import preparation_from_json, preparation_to_json
from .tables import File, Selection, Table
from .typed import typed

FORMAT = 2
Json = dict[str, Any]


def check_format(value: object) -> int:
    if (version := typed(value, int)) > FORMAT:
        raise FitlineError(
            f"It is in format {version}, from a newer Fitline. This one reads format {FORMAT}: "
            "upgrade Fitline to open it."
        )
    if version < 1:
        raise ValueError("formats count from 1")
    return version


def document_to_json(document: Document, has_source: Callable[[File], bool] = lambda _: True) -> Json:
    """`has_source` says whether a table's original file is saved with it."""

    def selection(chosen: Selection) -> Json:
        source = chosen.table.source
        return {
            "table": table_name(chosen.table),
            "options": asdict(chosen.table.options),
            "source": _file_to_json(source if source and has_source(source) else None),
            "filters": list(map(filter_to_json, chosen.filters)),
            "excluded": list(map(int, chosen.excluded)),
            "preparation": preparation_to_json(chosen.preparation),
            "move": chosen.move and move_to_json(chosen.move),
        }

    def sheet(work: Sheet) -> Json:
        pages = {
            address: {
                "spec": page.spec and spec_to_json(page.spec),
                "built": page.built,
                "settings": page.settings,
            }
            for address, page in work.pages.items()
        }
        return {"rows": selection(work.selection), "pages": pages, "latest": work.latest}

    kept = [
        {
            "name": model.name,
            "spec": spec_to_json(model.spec),
            "rows": selection(model.selection),
            "page": model.page,
            "settings": model.settings,
        }
        for model in document.kept
    ]
    return {
        "name": document.name,
        "sample": document.sample,
        **sheet(document),
        "settings": document.settings,
        "kept": kept,
        "other_sheets": {name: sheet(work) for name, work in document.other_sheets.items()},
        "new_rows": _file_to_json(document.new_rows),
    }


def document_from_json(value: Json, parts: PartReader) -> Document:
    """Raises KeyError, TypeError or ValueError on anything that document_to_json could not have written."""
    kept = tuple(
        Kept(
            typed(model["name"], str),
            spec_from_json(model["spec"]),
            _selection(model["rows"], parts),
            _optional_text(model["page"]),
            _settings(model["settings"]),
        )
        for model in typed(value["kept"], list[Json])
    )
    if len({model.name for model in kept}) < len(kept):
        raise ValueError("two models share a name")
    own, others = _sheet(value, parts), typed(value["other_sheets"], dict[str, Json])
    return Document(
        own.selection,
        own.pages,
        own.latest,
        name=typed(value["name"], str),
        sample=_optional_text(value["sample"]),
        settings=_settings(value["settings"]),
        kept=kept,
        other_sheets={name: _sheet(sheet, parts) for name, sheet in others.items()},
        new_rows=_file(value["new_rows"], parts),
    )


def _sheet(value: Json, parts: PartReader) -> Sheet:
    pages = {
        address: PageState(
            None if page["spec"] is None else spec_from_json(page["spec"]),
            typed(page["built"], bool),
            _settings(page["settings"]),
        )
        for address, page in typed(value["pages"], dict[str, Json]).items()
    }
    return Sheet(_selection(value["rows"], parts), pages, _optional_text(value["latest"]))


def _selection(value: Json, parts: PartReader) -> Selection:
    data, options = parts.table(typed(value["table"], str)), typed(value["options"], ReadOptions)
    return selection_from_json(value, Table(data, options, _file(value["source"], parts)))


def selection_from_json(value: Json, table: Table) -> Selection:
    filters = tuple(map(filter_from_json, typed(value["filters"], list[Json])))
    preparation = preparation_from_json(value.get("preparation", {}))
    excluded, move = typed(value["excluded"], tuple[int, ...]), move_from_json(value.get("move"))
    return Selection(table, filters, excluded, preparation, move)


def _settings(value: object) -> Settings:
    """Any JSON value, since each control checks its own. A stricter reader would refuse what was written."""
    return typed(value, Json)


def _optional_text(value: object) -> str | None:
    return None if value is None else typed(value, str)


def _file_to_json(file: File | None) -> Json | None:
    return None if file is None else {"name": file.name, "part": file_name(file)}


def _file(value: Json | None, parts: PartReader) -> File | None:
    return None if value is None else parts.file(typed(value["part"], str), typed(value["name"], str))
