"""The buttons beside every page's title."""

import pandas as pd
import streamlit as st

from core.data.writing import to_csv
from core.specs.spec import Spec

from ..charts import images
from ..render import show
from ..state import scene
from ..state.models import unused_name
from ..state.session import session
from ..widgets.controls import close_menu, menu
from ..widgets.downloads import deliver, download
from .page import Page, Prompt

__all__ = ["download", "draw", "keep"]


def draw(page: Page) -> None:
    drawn = session().drawn
    if page.prompts:
        with menu("Try this", "lightbulb") as is_open:
            for prompt in page.prompts * is_open:
                st.button(prompt.label, width="stretch", on_click=_try, args=[prompt])
    if drawn.spec is not None:
        is_kept = drawn.spec in dict(session().workspace.steps.models).values()
        with menu("Keep", "bookmark_added" if is_kept else "bookmark_add") as is_open:
            if is_open:
                _keep(drawn.spec, page)
    with menu("Download", "download") as is_open:
        if is_open:
            _downloads()
    st.button("Reset", icon=":material/restart_alt:", on_click=scene.reset)
    deliver()


def keep(name: str, spec: Spec) -> None:
    """Never in place of another model."""
    state = session()
    kept = dict(state.workspace.steps.models)
    name = name if kept.get(name) == spec else unused_name(name, kept)
    state.change_steps(models=tuple((kept | {name: spec}).items()))
    state.workspace.choices.pop("compare.models", None)  # so that the newcomer is compared too
    state.workspace.latest = spec


def _try(prompt: Prompt) -> None:
    close_menu("Try this")
    scene.set_scene(prompt)


def _keep(spec: Spec, page: Page) -> None:
    kept = dict(session().workspace.steps.models)
    default, key = unused_name(page.short_title or page.title, kept), f"name of model {len(kept)}"

    def submit() -> None:
        keep(" ".join(st.session_state[key].split()) or default, spec)
        close_menu("Keep")

    with st.form("keep", border=False):
        st.text_input("A name for this model", placeholder=default, key=key, max_chars=60)
        st.form_submit_button("Keep this model", type="primary", on_click=submit)
    show.caption("Kept models appear on the Compare, Predict and Report pages.")


def _csv(frame: pd.DataFrame, left_out: str) -> bytes:
    if left_out and len(frame):
        frame = frame.assign(**{"Rows left out": [left_out, *[""] * (len(frame) - 1)]})
    return to_csv(frame, index=frame.index.name == "row")


def _downloads() -> None:
    drawn, left_out = session().drawn, " ".join(session().workspace.steps.left_out())
    if drawn.charts:
        chart = drawn.charts[st.selectbox("A chart on this page", list(drawn.charts))]
        footer = f"{chart.caption} {left_out}"
        with st.container(horizontal=True):
            download("PNG", lambda: images.png(chart, footer), f"{chart.title}.png")
            download("SVG", lambda: images.svg(chart, footer), f"{chart.title}.svg")
    if drawn.tables:
        title = st.selectbox("A table on this page", list(drawn.tables))
        frame = drawn.tables[title]
        download("CSV", lambda: _csv(frame, left_out), f"{title}.csv")
    show.caption("Open a tab to add its charts and tables to these lists.")
