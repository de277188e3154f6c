"""The buttons beside every page's title."""

from dataclasses import replace

import streamlit as st

from core.work.document import Kept, unused_name

from ..panels import downloading
from ..render import show
from ..state import keeping, models, scene
from ..state.page import Page
from ..state.session import document, session
from ..widgets.controls import close_menu, menu, widget_key
from . import history


def draw(page: Page) -> None:
    if session().presenting and page.address != "home":
        st.button("Reset", icon=":material/restart_alt:", on_click=scene.reset)
        _present_button("Stop presenting", "fullscreen_exit")
        return
    history.buttons()
    if page.address == "home":
        return
    if page.prompts:
        with menu("try", "Try this", "lightbulb") as is_open:
            for number, prompt in enumerate(page.prompts if is_open else (), start=1):
                st.button(prompt.label, width="stretch", on_click=_try, args=[page, number])
    if session().drawn.spec is not None and (model := models.on_page(document(), page.address)):
        is_kept = any(map(model.is_same_model, document().kept))
        with menu("keep", "Keep", "bookmark_added" if is_kept else "bookmark_add") as is_open:
            if is_open:
                _keep(model, page)
    with menu("download", "Download", "download") as is_open:
        if is_open:
            downloading.menu_contents()
    st.button("Reset", icon=":material/restart_alt:", on_click=scene.reset)
    if page.prompts:
        _present_button("Present", "co_present")


def _present_button(label: str, icon: str) -> None:
    """assets/keys.js takes the browser to full screen and back with it."""
    state = session()
    if st.button(label, f"present-{'off' if state.presenting else 'on'}", icon=f":material/{icon}:"):
        state.presenting = not state.presenting
        st.rerun()


def _try(page: Page, number: int) -> None:
    close_menu("try")
    scene.try_prompt(page, number)


def _keep(model: Kept, page: Page) -> None:
    state, names = session(), document().names
    default, key = (
        unused_name(page.short_title or page.title, names),
        widget_key(f"name of model {len(names)}"),
    )

    def submit() -> None:
        keeping.keep(replace(model, name=" ".join(st.session_state[key].split()) or default))
        close_menu("keep")

    with st.form("keep", border=False):
        st.text_input("A name for this model", placeholder=default, key=key, max_chars=60)
        st.form_submit_button("Keep this model", type="primary", on_click=submit)
    show.caption("It keeps its own rows, and appears on the Compare, Predict and Report pages.")
    if state.desk.chosen not in (None, state.work):
        show.caption(
            "This page shows an example. The model stays with that, under Recent work on the Home page."
        )
