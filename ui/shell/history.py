"""The Undo and Redo buttons. assets/keys.js presses them for the usual keys."""

import streamlit as st

from ..render.markup import inert
from ..runtime import live
from ..state import steps


def buttons() -> None:
    undo, redo = steps.next_undo(), steps.next_redo()
    _button("undo", f"Undo: {undo.label} (Ctrl+Z)" if undo else "Nothing to undo", "Undo", undo is None)
    _button("redo", f"Redo: {redo.label} (Ctrl+Y)" if redo else "Nothing to redo", "Redo", redo is None)


def _button(key: str, hint: str, label: str, disabled: bool) -> None:
    action = steps.undo if key == "undo" else steps.redo
    live.control(
        (key, hint),
        lambda: st.button(label, key, inert(hint), action, icon=f":material/{key}:", disabled=disabled),
    )
