"""The frame around every page: navigation, title, toolbar, and what to say when the data does not suit."""

import gc
from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from core.data.dataset import UNSETTLED
from core.messages import FitlineError

from ..render import markup, show
from ..runtime import live, process
from ..state import scene, sources
from ..state.session import Drawn, session
from ..widgets.controls import stored
from ..widgets.slider import sliders_last
from . import sidebar, toolbar
from .page import Page

GROUPS: dict[str, Sequence[Page]] = {}


def run(home: Page, groups: Mapping[str, Sequence[Page]]) -> None:
    process.tune_once()
    GROUPS.update(groups)
    pages = [home, *(page for group in groups.values() for page in group)]
    state = session()
    state.links = {
        page.address: st.Page(
            partial(live.region, partial(_body, page)),
            title=page.title,
            url_path=page.address,
            default=page is home,
        )
        for page in pages
    }
    current = st.navigation(list(state.links.values()), position="hidden")
    page = next(page for page in pages if state.links[page.address] is current)
    title = "Fitline" if page is home else f"{page.title} · Fitline"
    st.set_page_config(title, "📈", layout="wide", initial_sidebar_state=290)
    st.html(f"<style>{markup.asset('app.css')}{markup.asset('content.css')}</style>")
    scene.enter(page)
    state.drawn = Drawn()
    with st.sidebar:
        with st.container(key="driver"):
            live.driver()
        sidebar.draw(home, groups)
    current.run()


def _body(page: Page) -> None:
    state = session()
    state.page, state.source = page.address, scene.source_for(page)
    drawn_for, state.sidebar = state.sidebar, sidebar.signature()
    if drawn_for != state.sidebar and not state.live.patching:
        st.rerun()
    with sliders_last():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(markup.title(page.title))
            tools = st.container(horizontal=True, width="content", key="toolbar", gap="xsmall", wrap=False)
        hint = stored("_hint")
        st.html(
            f'<div class="fl-hint">{markup.note(hint)}</div>'
            if hint
            else markup.paragraph(page.blurb, "quiet")
        )
        content, progress = st.container(), st.container(key="progress").empty()
        state.drawn = Drawn(progress)
        with content:
            try:
                page.render()
            except FitlineError as error:
                _unsuitable(page, error)
        progress.empty()
        if page.address != "home":
            with tools:
                toolbar.draw(page)
        scene.publish()
    if not state.live.patching:
        gc.collect()


def _unsuitable(page: Page, error: FitlineError) -> None:
    state = session()
    show.note(error, "problem")
    with st.container(horizontal=True):
        if str(error) in sources.whole_table().frame.attrs.get(UNSETTLED, {}).values():
            st.page_link(
                state.links["data"], label="Settle it on the Data page", icon=":material/arrow_forward:"
            )
        if state.source == page.example:
            st.button("Start this page again", on_click=scene.reset)
        else:
            label = (
                f"Show this page on its example: {sources.BUNDLED[page.example].removeprefix('Simulation: ')}"
            )
            st.button(label, on_click=lambda: state.examples.update({page.address: page.example}))
