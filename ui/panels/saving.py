"""The saved file, and the list of autosaved work."""

import time
from pathlib import PurePath

import streamlit as st

from core.messages import FitlineError, counted, quoted
from core.work.archive import SUFFIX, save
from core.work.store import Entry

from ..render import markup, show
from ..state import browser, opening
from ..state.session import Refusal, document, session
from ..state.slots import view
from ..widgets.controls import close_menu, menu, switch
from ..widgets.downloads import download

_PLACE = "recent"
_MOST_AT_FIRST = 5
_SPANS = (("day", 86_400), ("hour", 3_600), ("minute", 60))


def download_work(label: str, primary: bool = False) -> None:
    state, work = session(), document()

    def received() -> None:
        state.downloaded = work

    download(label, lambda: save(work), PurePath(work.name).stem + SUFFIX, primary, received)


def recent_work() -> None:
    entries = session().desk.recent()
    if not entries:
        if other := browser.other_address():
            show.caption(f"Looking for earlier work? If you began it at {other}, open that address.")
        return
    with st.container(border=True, key=_PLACE):
        show.heading("Recent work")
        show.refusal(_PLACE)
        if len(entries) > _MOST_AT_FIRST and not switch(view("all_work"), f"Show all {len(entries):,}"):
            entries = entries[:_MOST_AT_FIRST]
        for entry in entries:
            _line(entry)
        show.caption(browser.where_saved())


def _line(entry: Entry) -> None:
    heading = entry.heading
    facts = [counted(heading.rows, "row"), counted(heading.models, "kept model"), _age(entry.used_at)]
    with st.container(horizontal=True, vertical_alignment="center", key=f"work-{entry.id}"):
        st.html(markup.captioned(heading.name, " · ".join(facts)))
        st.button("Open", key=f"open {entry.id}", on_click=opening.resume, args=[entry.id, _PLACE])
        with menu(f"rename {entry.id}", "Rename", "edit") as is_open:
            if is_open:
                with st.form(f"rename {entry.id}", border=False):
                    st.text_input("A new name", heading.name, key=f"name {entry.id}", max_chars=100)
                    st.form_submit_button("Rename it", type="primary", on_click=_rename, args=[entry.id])
        with menu(f"delete {entry.id}", "Delete", "delete") as is_open:
            if is_open:
                show.text(
                    f"This erases {quoted(heading.name)} with its data and models. It cannot be undone."
                )
                st.button(
                    "Delete it", key=f"erase {entry.id}", type="primary", on_click=_delete, args=[entry.id]
                )


def _age(moment: float) -> str:
    seconds = time.time() - moment
    spans = (f"used {counted(int(seconds // size), unit)} ago" for unit, size in _SPANS if seconds >= size)
    return next(spans, "used just now")


def _rename(work_id: str) -> None:
    close_menu(f"rename {work_id}")
    try:
        if not (name := " ".join(st.session_state[f"name {work_id}"].split())):
            raise FitlineError("The name was not changed, because the new one is empty.")
        session().desk.rename(work_id, name)
    except FitlineError as error:
        session().refusal = Refusal(_PLACE, str(error))


def _delete(work_id: str) -> None:
    state = session()
    close_menu(f"delete {work_id}")
    try:
        state.desk.delete(work_id)
    except FitlineError as error:
        state.refusal = Refusal(_PLACE, f"It was not deleted. {error}")
    state.forget_results()
    state.downloaded, state.sidebar = None, None
