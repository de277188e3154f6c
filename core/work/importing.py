"""Steps that read a file: other import choices, another sheet, and next month's file."""

from dataclasses import replace

from ..data.moving import MOVED
from ..data.preparing.carrying import carried, columns_needed
from ..data.reading.options import ReadOptions
from ..messages import FitlineError, listed, quoted
from ..specs.spec import Spec
from .document import Document, Settings, Sheet
from .preparing import on_other_reading
from .tables import File, Selection, Table, import_table

NO_ORIGINAL = "The original file was too large to be saved with this work. Upload it to read it another way."


def read_again(document: Document, options: ReadOptions) -> Document:
    """The same work on the file as other choices read it. Each sheet of a workbook has work of its own."""
    source = document.table.source
    if source is None:
        raise FitlineError(NO_ORIGINAL)
    if options.sheet != document.table.options.sheet:
        return _on_sheet(document, source, options.sheet)
    changed = replace(document, selection=on_other_reading(document.selection, import_table(source, options)))
    changed.selection.rows()  # refuses a reading that the filters or formulas do not suit
    return changed.with_fresh_defaults()


def _on_sheet(document: Document, source: File, name: str | None) -> Document:
    if name is not None and (name == document.table.sheet or name in document.other_sheets):
        return document.on_sheet(name)
    # The other choices point at rows and columns of the old sheet.
    table = import_table(source, ReadOptions(name, missing_codes=document.table.options.missing_codes))
    return document.on_sheet(table.sheet, Sheet(Selection(table)))


def carry_over(document: Document, file: File, options: ReadOptions | None = None) -> Document:
    """The same work on another file. Exclusions and moves stay behind: their rows belong to the old one."""
    # A model that was kept on another sheet describes other data.
    kept = [each for each in document.kept if each.selection.table.sheet == document.table.sheet]
    built = [page.spec for page in document.pages.values() if page.built and page.spec]
    uses = [(document.selection, built), *((each.selection, [each.spec]) for each in kept)]
    needed = [name for selection, specs in uses for name in _needed(selection, specs)]
    table = _table_with(
        list(dict.fromkeys(needed)), file, options or document.table.options, document.table.sheet
    )

    def on_new_table(old: Selection) -> Selection:
        return Selection(table, old.filters, (), carried(old.preparation, old.table.data, table.data))

    def unmoved(settings: Settings) -> Settings:
        return {name: value for name, value in settings.items() if name != MOVED}

    new = Document(
        on_new_table(document.selection),
        {address: replace(page, settings=unmoved(page.settings)) for address, page in document.pages.items()},
        document.latest,
        name=file.name,
        settings=document.settings,
        kept=tuple(
            replace(each, selection=on_new_table(each.selection), settings=unmoved(each.settings))
            for each in kept
        ),
    )
    new.selection.rows()
    return new


def _needed(selection: Selection, specs: list[Spec]) -> list[str]:
    names = [*(name for spec in specs for name in spec.columns), *(each.column for each in selection.filters)]
    return columns_needed(selection.preparation, names)


def _table_with(columns: list[str], file: File, options: ReadOptions, old_sheet: str) -> Table:
    """From the sheet of the same name if it has these columns, or else from the first that does."""
    # None is the reader's own choice. The first sheet that opens tells the names of the rest.
    sheets: list[str | None] = list(dict.fromkeys([options.sheet or old_sheet or None, None]))
    refusal = None
    for sheet in sheets:
        try:
            table = import_table(file, replace(options, sheet=sheet))
        except FitlineError as error:
            if refusal is None or sheet is None:
                refusal = error
            continue
        if not (absent := [name for name in columns if name not in table.data.frame.columns]):
            return table
        refusal = FitlineError(f"It lacks {listed(map(quoted, absent))}, which this work uses.")
        sheets += [name for name in table.data.sheets if name not in (*sheets, table.sheet)]
    assert refusal is not None
    raise refusal
