"""The one question after an upload. Its answer picks the page, and that page proposes the predictors."""

import streamlit as st

from core.characters import shortened
from core.data.responses import ResponseKind, likely_responses, response_kinds
from core.messages import counted, quoted
from core.work.document import Document

from ..render import markup, show
from ..state.cache import cached
from ..state.data import current_data, roles
from ..state.session import document, session
from ..state.slots import SHARED
from ..state.steps import take_step
from ..widgets import pickers
from ..widgets.controls import bound
from .data import importing

_MOST_BUTTONS, _LIKELIEST, _LABEL_LETTERS, _FEWEST_DATES = 24, 2, 32, 12
_KINDS: dict[ResponseKind, tuple[str, str]] = {
    "number": ("a number", "multiple"),
    "count": ("a count", "counts"),
    "yes_or_no": ("yes or no", "logistic"),
    "category": ("a category", "logistic"),
}


def is_open() -> bool:
    """Until the user has said what they want from their own table."""
    work = document()
    has_begun = work.kept or SHARED + "y" in work.settings or any(page.built for page in work.pages.values())
    return work.sample is None and not has_begun


def ask() -> None:
    data, kinds = current_data(), cached(response_kinds, roles())
    with st.container(border=True, key="question"):
        with st.container(horizontal=True, vertical_alignment="center"):
            size = f"{counted(len(data.frame), 'row')}, {counted(data.frame.shape[1], 'column')}"
            sheet = document().table.sheet
            facts = f"{size}, from the sheet {quoted(sheet)}" if len(data.sheets) > 1 else size
            st.html(markup.captioned(document().name, facts))
            st.page_link(session().links["data"], label="See how it was read", icon=":material/table_view:")
        importing.questions(data)
        if not kinds:
            show.note("No column holds numbers or a few categories, so none can be explained.", "caution")
            return
        st.html(
            markup.question(
                "What do you want to explain?", "This column is the response, or dependent variable."
            )
        )
        likely = cached(likely_responses, roles())
        if len(kinds) <= _MOST_BUTTONS:
            _buttons({name: kinds[name] for name in (*likely, *kinds)})
        else:
            _buttons({name: kinds[name] for name in likely[:_LIKELIEST]})
            _list(kinds)


def _buttons(kinds: dict[str, ResponseKind]) -> None:
    with st.container(horizontal=True, key="responses"):
        for at, (name, kind) in enumerate(kinds.items()):
            aside = shortened(roles().codebook.column(name).label or _KINDS[kind][0], _LABEL_LETTERS)
            label = f"**{markup.inert(name)}** *{markup.inert(aside)}*"
            st.button(label, f"explain {at}", on_click=_explain, args=[name, kind])


def _list(kinds: dict[str, ResponseKind]) -> None:
    def chosen(name: str | None) -> None:
        if name is not None:
            _explain(name, kinds[name])

    st.selectbox(
        f"Or any of the {len(kinds):,} columns",
        list(kinds),
        index=None,
        format_func=pickers.namer(),
        placeholder="Type or choose a name",
        width=360,
        **bound("response", None, chosen),
    )


def _page_for(name: str, kind: ResponseKind) -> str:
    others = [other for other in roles().predictors if other != name]
    if kind == "number" and len(others) == 1 and others[0] in roles().numbers:
        values = roles().sample[others[0]]
        is_series = values.dtype.kind == "M" and values.is_unique and len(values) >= _FEWEST_DATES
        return "forecast" if is_series else "simple"
    return _KINDS[kind][1]


def _explain(name: str, kind: ResponseKind) -> None:
    address = _page_for(name, kind)

    def changed(old: Document) -> Document:
        return old.starting_on(address).with_settings(None, {SHARED + "y": name})

    take_step("Choose what to explain", changed, then=address)
