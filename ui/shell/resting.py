"""Putting an idle tab's large table away, and fetching it again when the user returns.

The page has to go too, since its controls refer to the table and its models.
"""

import streamlit as st

from ..render import markup, show
from ..runtime import memory
from ..state import opening
from ..state.budget import budget
from ..state.session import session

_KEY = "idle"
_LEAST_CELLS = 2_000_000  # less is not worth a wait on return


def is_resting() -> bool:
    """Call in each full run. While it is true, draw no page."""
    state = session()
    is_idle = bool(st.session_state.get(_KEY, {}).get("idle"))
    if is_idle and state.shelved is None and _is_worth_it():
        state.shelve()
        memory.sweep_soon()
    elif not is_idle and state.shelved is not None:
        opening.unshelve()
    resting = state.shelved is not None
    if resting or _is_worth_it():
        with st.container(key="idler"):
            component = st.components.v2.component("fitline_idle", js=markup.asset("idle.js"))
            component(key=_KEY, data={"seconds": budget().idle_seconds}, on_idle_change=lambda: None)
    if resting:
        st.html(markup.title("Your work is saved"))
        show.text("It was put away to free memory. Move the pointer or press a key, and it comes back.")
    return resting


def _is_worth_it() -> bool:
    state = session()
    work = state.desk.chosen
    if work is None or work.store is None or work.fault or state.presenting:
        return False
    return work.document.table.data.frame.size >= _LEAST_CELLS
