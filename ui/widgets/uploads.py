"""The one upload box."""

from collections.abc import Callable

import streamlit as st

from core.work.tables import File

from ..render import show
from ..runtime import internals


def upload_box(label: str, place: str, take: Callable[[File], object], *, show_label: bool = False) -> None:
    """`take` gets each file once, and the box is then emptied. A refusal at `place` shows beneath it."""
    turn = f"{place}-turn"
    upload = st.file_uploader(
        label,
        key=f"{place}-{st.session_state.get(turn, 0)}",
        label_visibility="visible" if show_label else "collapsed",
    )
    if upload is None:
        show.refusal(place)
        return
    # A click can stop this run at any call to Streamlit, so none lies between emptying the box and `take`.
    st.session_state[turn] = st.session_state.get(turn, 0) + 1
    if internals.available():
        internals.drop_upload(upload.file_id)
    take(File(upload.name, upload.getvalue()))
    st.rerun()
