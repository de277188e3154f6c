"""What the user must know about their work, above every page."""

import streamlit as st

from core.work.desk import is_worth_saving

from ..panels import saving
from ..panels.data import codes
from ..render import markup, show
from ..state import waiting
from ..state.browser import visit
from ..state.session import session
from ..state.steps import PAGE


def draw() -> None:
    state = session()
    work = state.work
    if state.toast:
        st.toast(markup.inert(state.toast))
        state.toast = ""
    show.refusal(PAGE)
    if interrupted := state.waiting.interrupted:
        with st.container(horizontal=True, vertical_alignment="center"):
            show.note(f"{interrupted.words} was stopped, and nothing has changed.", "caution")
            st.button("Carry on", "repeat", on_click=waiting.repeat_interrupted)
            st.button("Leave it", on_click=waiting.forget_interrupted)
    if state.drawn.spec is not None:
        codes.in_model(state.drawn.spec)
    if work.news:
        show.note(work.news, "caution")
    if is_worth_saving(work) and (work.store is None or work.fault):
        with st.container(horizontal=True, vertical_alignment="center"):
            if work.fault:
                show.note(
                    f"Autosave has failed, so only this tab has your latest changes. {work.fault}", "problem"
                )
            else:
                show.note(f"{visit().why_unsaved} Only this tab has your work.", "caution")
            saving.download_work("Download the work")
