"""The receipt of what the reader assumed, and the controls that overrule it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from core.data.dataset import Dataset
from core.data.questions import Answer, Question
from core.data.reading.decoding import ENCODINGS
from core.data.reading.options import COLUMN_TYPES, DATE_ORDERS, DECIMALS, ReadOptions, typed_codes
from core.messages import FitlineError, quoted
from core.work.importing import NO_ORIGINAL
from core.work.tables import File

from ...render import markup, show
from ...state import opening
from ...state.session import document, session
from ...state.slots import view
from ...widgets.controls import bound, choose

Apply = Callable[[str, Mapping[str, Any]], None]  # takes the name of the step, and changes to ReadOptions
_RECEIPT, _CHOICES, _PASTE = "receipt", "import choices", "paste"
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
_ENCODINGS = {
    encoding: name if encoding.startswith("utf") else f"{name}, {encoding.upper()}"
    for encoding, name in ENCODINGS.items()
}
_MOST_QUESTIONS, _MOST_OFFERS, _MOST_BUTTONS = 5, 8, 3
_MOST_LINES, _RECEIPT_PIXELS = 6, 170


def questions(data: Dataset) -> None:
    """The guesses that can change a result."""
    show.refusal(_RECEIPT)
    for at, question in enumerate(_asked(data, offers=False)):
        show.note(question.note, "caution")
        _answers(f"question{at}", question.answers, _answer, leading=1)


def receipt(data: Dataset) -> None:
    offers = _asked(data, offers=True)
    shown = {each.note for each in _asked(data, offers=False) + offers}
    rest = [note for note in data.notes if note not in shown]
    if not shown and not rest:
        show.caption("Receipt: nothing was assumed, converted or left out.")
        return
    show.heading("Receipt")
    height: Any = _RECEIPT_PIXELS if 3 * len(offers) + len(rest) > _MOST_LINES else "content"
    with st.container(height=height, border=False):
        for at, offer in enumerate(offers):
            with st.container(horizontal=True, vertical_alignment="center"):
                show.text(offer.note.text)
                _answers(f"offer{at}", offer.answers, _answer)
        if rest:
            show.bullets(rest)


def _asked(data: Dataset, *, offers: bool) -> list[Question]:
    answerable = data.questions if document().table.source else ()
    return [each for each in answerable if each.is_offer == offers][
        : _MOST_OFFERS if offers else _MOST_QUESTIONS
    ]


def _answer(label: str, changes: Mapping[str, Any]) -> None:
    opening.change_reading(label, changes, place=_RECEIPT)


def _answers(key: str, answers: Sequence[Answer], apply: Apply, leading: int = 0) -> None:
    """Buttons for a few answers. Many go into a list, except for the `leading` ones."""
    buttons = answers if len(answers) <= _MOST_BUTTONS else answers[:leading]
    with st.container(horizontal=True, width="content"):
        for at, answer in enumerate(buttons):
            st.button(
                markup.inert(answer.label),
                key=f"{key}/{at}",
                on_click=apply,
                args=[answer.label, answer.changes],
            )
        if listed := {answer.label: answer.changes for answer in answers[len(buttons) :]}:
            st.selectbox(
                "Other readings",
                listed,
                index=None,
                placeholder="Other readings",
                label_visibility="collapsed",
                width=320,
                **bound(key, None, lambda label: apply(label, listed[label])),
            )


@st.dialog("Choose how to read this file", width="medium", on_dismiss=opening.forget_refused)
def refusal() -> None:
    """The controls that may open a file which was refused for its layout."""
    if (refused := session().refused_file) is None:  # a choice has opened it
        st.rerun()
    error = refused.error

    def apply(_: str, changes: Mapping[str, Any]) -> None:
        opening.open_refused(changes)

    show.note(f"{refused.file.name}: {error}", "problem")
    if error.lines:
        numbered = (f"{number:>2}  {line}" for number, line in enumerate(error.lines, 1))
        st.code("\n".join(numbered), language=None)
    _answers("refused", error.answers, apply)
    option = partial(_option, "refused", refused.options, error.settled, apply)
    with st.container(horizontal=True):
        if error.sheets:
            option("sheet", "Sheet", {sheet: sheet for sheet in error.sheets})
        else:
            option("separator", "Separator", _SEPARATORS)
            option("encoding", "Encoding", _ENCODINGS)
        option("header_row", "Header", _header_rows(100))


def _header_rows(most: int) -> dict[int, str]:
    return {0: "No header"} | {row: f"Row {row}" for row in range(1, most + 1)}


def choices() -> None:
    table, options = document().table, document().table.options
    if document().sample is not None:
        raise FitlineError("Import choices apply to a file of your own. Upload one in the sidebar.")
    if table.source is None:
        raise FitlineError(NO_ORIGINAL)
    used = table.data.settled or options
    option = partial(_option, "import", options, used, _choose)
    show.refusal(_CHOICES)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if table.data.sheets:
            option("sheet", "Sheet", {sheet: sheet for sheet in table.data.sheets})
        if used.encoding is not None:
            option("separator", "Separator", _SEPARATORS)
            option("encoding", "Encoding", _ENCODINGS)
        if used.header_row is not None:
            option("header_row", "Header", _header_rows(max(100, used.header_row)))
            option("header_depth", "Header rows", {depth: str(depth) for depth in range(1, 7)})
        option("decimal", "Decimal mark", DECIMALS)
        option("day_first", "Dates", DATE_ORDERS)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _column_type(list(table.data.frame.columns), options)
        _missing_codes(options, used.decimal)
    switches = {
        "keep_totals": "Keep totals and subtotals",
        "keep_footer": "Keep rows below the table",
        "merge_levels": "Merge spellings of one word",
    }
    with st.container(horizontal=True, gap="medium"):
        for field, label in switches.items():
            is_on = getattr(options, field)
            st.toggle(label, is_on, **bound(f"import/{field}", is_on, partial(_set, field, label)))
    if options != (automatic := ReadOptions(sheet=options.sheet)):
        label = "Clear my import choices"
        st.button(label, type="tertiary", on_click=_choose, args=[label, vars(automatic)])
    if options.column_types:
        show.caption(
            "; ".join(f"{quoted(column)} is read as a {kind}" for column, kind in options.column_types) + "."
        )


def _column_type(names: list[str], options: ReadOptions) -> None:
    name = choose(view("typed_column"), "Column", names, width=230)

    def change(kind: Any) -> None:
        changes = options.for_columns("column_types", [name], kind if kind in COLUMN_TYPES else None)
        _choose(f"Change the type of {quoted(name)}", changes)

    kinds, kind = ("automatic", *COLUMN_TYPES), dict(options.column_types).get(name, "automatic")
    st.selectbox(
        "Its type", kinds, kinds.index(kind), width=170, **bound(f"import/type of {name}", kind, change)
    )


def _missing_codes(options: ReadOptions, decimal: str | None) -> None:
    def change(text: str) -> None:
        _choose("Change the codes for missing", {"missing_codes": typed_codes(text, decimal)})

    codes = "; ".join(options.missing_codes)
    binding = bound("import/missing", codes, change)
    st.text_input("More codes for missing", codes, placeholder="Such as -99, -98", width=230, **binding)


def paste() -> None:
    with st.form("paste", border=False):
        cells = st.text_area(
            "Copy cells in a spreadsheet, with their header, and paste them here", height=160
        )
        if st.form_submit_button("Use these cells", type="primary"):
            opening.open_file(File("Pasted cells", cells.encode()), _PASTE)
            st.rerun()
    show.refusal(_PASTE)


def _option(
    scope: str,
    options: ReadOptions,
    settled: ReadOptions,
    apply: Apply,
    field: str,
    label: str,
    names: Mapping[Any, str],
) -> None:
    current, used = getattr(options, field), getattr(settled, field)
    automatic = "Automatic" if used is None or current is not None else f"Auto: {names.get(used, used)}"
    values = {automatic: None} | {text: value for value, text in names.items()}
    shown = next((text for text, value in values.items() if value == current), automatic)
    binding = bound(f"{scope}/{field}", shown, lambda text: apply(f"Change {label}", {field: values[text]}))
    st.selectbox(label, list(values), list(values).index(shown), width=185, **binding)


def _set(field: str, label: str, value: object) -> None:
    _choose(f"Change {label}", {field: value})


def _choose(label: str, changes: Mapping[str, Any]) -> None:
    opening.change_reading(label, changes, _CHOICES)
