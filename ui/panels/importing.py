"""The receipt of what the reader assumed, and the controls that overrule it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from core.data.columns import suspected_missing_codes
from core.data.dataset import UNSETTLED, Dataset
from core.data.reading.options import COLUMN_TYPES
from core.messages import FitlineError, Note, quoted
from core.saving.project import import_file

from .. import show, sources
from ..controls import choose
from ..session import cached, session

_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
_ENCODINGS = (
    "utf-8",
    "utf-16",
    "cp1252",
    "cp949",
    "cp1250",
    "cp1251",
    "shift_jis",
    "gb18030",
    "big5",
    "mac_roman",
)
DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
DATE_ORDERS = {True: "Day first: 31/12", False: "Month first: 12/31"}
_MOST_QUESTIONS = 5


def receipt(data: Dataset) -> None:
    upload = session().workspace.upload
    open_questions = set(data.frame.attrs.get(UNSETTLED, {}).values())
    questions = [note for note in data.notes if note.text in open_questions][:_MOST_QUESTIONS]
    for note in questions:
        show.note(note, "caution")
        if upload and upload.source:
            _answers(note)
    if upload and upload.source:
        _suspected_codes(upload.table)
    warnings = [note for note in data.notes if note.kind == "subtotal"]
    for note in warnings:
        show.note(note, "caution")
    show.heading("Receipt")
    show.bullets(
        [note for note in data.notes if note not in questions + warnings]
        or ["Nothing was assumed, converted or left out."]
    )
    if upload and upload.source and any(note.kind == "total" for note in data.notes):
        keeps = session().workspace.steps.options.keep_totals
        st.button(
            "Leave the total out" if keeps else "Bring the total back",
            on_click=_reread,
            kwargs={"keep_totals": not keeps},
        )


def _suspected_codes(table: Dataset) -> None:
    known = session().workspace.steps.options.missing_codes
    for code in cached(_codes_in, table):
        show.note(
            f"{code} recurs far from the other values. If it means missing, it will ruin a fit.", "caution"
        )
        st.button(
            f"Treat {code} as missing",
            type="primary",
            on_click=_reread,
            kwargs={"missing_codes": (*known, code)},
        )


def _codes_in(table: Dataset) -> list[str]:
    return suspected_missing_codes(table.frame)


def _answers(note: Note) -> None:
    answers: dict[str, dict[str, Any]] = {
        f"It is a {kind}": _typed(note.columns[0], kind)
        for kind in ("number", "date", "category")
        if kind != "date" or "date" in note.text
    }
    if note.kind in ("decimal", "day_first"):
        spellings: Mapping[Any, str] = DECIMALS if note.kind == "decimal" else DATE_ORDERS
        answers = {label: {note.kind: value} for value, label in spellings.items()}
    with st.container(horizontal=True):
        for label, changes in answers.items():
            st.button(label, key=f"{note.columns}/{label}", on_click=_reread, kwargs=changes)


def choices() -> None:
    workspace = session().workspace
    upload, options = workspace.upload, workspace.steps.options
    if upload is None:
        raise FitlineError("Import choices apply to a file of your own. Upload one in the sidebar.")
    if upload.source is None:
        raise FitlineError(
            "The original file was too large to be saved with this work. Upload it to read it another way."
        )
    used = upload.table.settled or options
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if upload.table.sheets:
            _option("sheet", "Sheet", {sheet: sheet for sheet in upload.table.sheets}, used.sheet)
        if used.encoding is not None:
            _option("separator", "Separator", _SEPARATORS, used.separator)
            _option("encoding", "Encoding", {name: name.upper() for name in _ENCODINGS}, used.encoding)
        if used.header_row is not None:
            rows = {0: "No header"} | {row: f"Row {row}" for row in range(1, max(101, used.header_row + 1))}
            _option("header_row", "Header", rows, used.header_row)
            _option(
                "header_depth", "Header rows", {depth: str(depth) for depth in range(1, 7)}, used.header_depth
            )
        _option("decimal", "Decimal mark", DECIMALS, used.decimal)
        _option("day_first", "Dates", DATE_ORDERS, used.day_first)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = choose("typed_column", "Column", list(upload.table.frame.columns), width=230)
        _control(
            st.selectbox,
            f"type of {name}",
            dict(options.column_types).get(name, "automatic"),
            lambda kind: _typed(name, kind),
            "Its type",
            ("automatic", *COLUMN_TYPES),
            width=170,
        )
        _control(
            st.text_input,
            "missing",
            "; ".join(options.missing_codes),
            lambda text: {"missing_codes": tuple(filter(None, map(str.strip, text.split(";"))))},
            "More codes for missing, parted by ;",
            placeholder="None",
            width=230,
        )
    switches = {
        "keep_totals": "Keep a grand total",
        "keep_footer": "Keep rows below the table",
        "merge_levels": "Merge spellings of one word",
    }
    with st.container(horizontal=True, gap="medium"):
        for field, label in switches.items():
            _control(
                st.toggle, field, getattr(options, field), lambda value, field=field: {field: value}, label
            )
    if options.column_types:
        show.caption(
            "; ".join(f"{quoted(column)} is read as a {kind}" for column, kind in options.column_types) + "."
        )


def paste() -> None:
    with st.form("paste", border=False):
        cells = st.text_area(
            "Copy cells in a spreadsheet, with their header, and paste them here", height=160
        )
        if st.form_submit_button("Use these cells", type="primary"):
            sources.open_bytes(cells.encode(), "Pasted cells")
            st.rerun()


def _option(field: str, label: str, names: Mapping[Any, str], used: object) -> None:
    automatic = "Automatic" if used is None else f"Auto: {names.get(used, used)}"
    current = getattr(session().workspace.steps.options, field)
    values = {automatic if current is None else "Automatic": None} | {
        text: value for value, text in names.items()
    }
    shown = next((text for text, value in values.items() if value == current), next(iter(values)))
    _control(st.selectbox, field, shown, lambda text: {field: values[text]}, label, list(values), width=185)


def _control(widget: Any, name: str, value: object, changes: Any, *arguments: Any, **look: Any) -> None:
    """A widget that shows the options in force, and reads the file again when it is changed."""
    key = f"{session().source}/import/{name}"
    st.session_state[key] = value
    widget(*arguments, key=key, on_change=lambda: _reread(**changes(st.session_state[key])), **look)


def _typed(name: str, kind: str) -> dict[str, Any]:
    types = dict(session().workspace.steps.options.column_types) | {name: kind}
    return {"column_types": tuple((column, each) for column, each in types.items() if each in COLUMN_TYPES)}


def _reread(**changes: Any) -> None:
    state = session()
    workspace = state.workspace
    assert workspace.upload is not None
    assert workspace.upload.source is not None
    steps = workspace.steps
    if "sheet" in changes:  # these point at rows of the other sheet
        changes |= {"header_row": None, "header_depth": None}
        steps = replace(steps, excluded=())
    try:
        steps = replace(steps, options=replace(steps.options, **changes))
        workspace.upload = import_file(workspace.upload.source, workspace.upload.table.name, steps)
    except FitlineError as error:
        state.message = f"That choice was not applied. {error}"
    else:
        state.message = ""
        state.change_steps(options=steps.options, excluded=steps.excluded)
