"""The frame around every page: navigation, title, toolbar, and what to say when the data does not suit."""

import gc
from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.messages import FitlineError, UnsettledError
from core.reporting.html import STYLE as TABLE_STYLE

from ..panels.model import verdict
from ..render import markup, show
from ..runtime import live, memory, process
from ..runtime.spot import Spot
from ..state import browser, scene, waiting
from ..state.budget import budget
from ..state.page import Page
from ..state.session import Drawn, document, session
from ..widgets import downloads
from ..widgets.slider import sliders_last
from . import introduction, notices, resting, sidebar, toolbar

GROUPS: dict[str, Sequence[Page]] = {}
_STYLES = ["app.css", "content.css", "layout.css", "access.css"]


def run(home: Page, groups: Mapping[str, Sequence[Page]]) -> None:
    process.tune_once()
    GROUPS.update(groups)
    pages = [home, *(page for group in groups.values() for page in group)]
    state = session()
    state.pages = {page.address: page for page in pages}
    state.links = {
        page.address: st.Page(
            partial(live.page_region, partial(_body, page)),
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
    styles = [*_STYLES, "presenting.css"] if state.presenting and page is not home else _STYLES
    st.html(f"<style>{TABLE_STYLE}{''.join(map(markup.asset, styles))}</style>")
    _waiting_box()
    if not (_settings_are_right() and browser.greet()):
        return
    memory.when_closed(state.close)
    _finish_last_action()
    if resting.is_resting():
        return
    scene.enter(page)
    _save()
    state.drawn = Drawn()
    with st.sidebar:
        with st.container(key="driver"):
            live.driver()
            st.components.v2.component("fitline_keys", js=markup.asset("keys.js"))(key="keys")
            st.components.v2.component("fitline_access", js=markup.asset("access.js"))(key="access")
        sidebar.draw(home, groups)
    current.run()


def _waiting_box() -> None:
    """Always there, and hidden by app.css until work lasts."""
    with st.container(key="waiting", horizontal=True, vertical_alignment="center"):
        session().waiting.spot = Spot()
        waiting.show_progress(None)
        st.button("Stop", "stop", on_click=waiting.stop)


def _settings_are_right() -> bool:
    try:
        budget()
    except FitlineError as error:
        show.note(f"The server's setting is wrong: {error}", "problem")
        return False
    return True


def _save() -> None:
    state = session()
    with waiting.part_of_page():
        state.desk.save(state.work, soon=state.dragging)


def _finish_last_action() -> None:
    state = session()
    with state.acting:
        destination, state.destination = state.destination, ""
    if destination:
        st.switch_page(state.links[destination])


def _body(page: Page) -> None:
    state = session()
    state.turns.begin_move()
    _finish_last_action()
    scene.show_work(page)
    waiting.begin_page()
    state.cache.begin_run()
    if not state.continues_drag:
        _save()
    if not state.dragging and sidebar.is_out_of_date():
        st.rerun()
    with sliders_last():
        tools = None if _can_wait_for_release() else _title_row(page)
        introduction.draw(page)
        top, content = st.container(key="notices"), st.container()
        state.drawn = Drawn()
        with content:
            try:
                with show.stoppable():
                    page.render()
            except FitlineError as error:
                _unsuitable(page, error)
        state.link = {}
        if tools is not None:
            with tools:
                toolbar.draw(page)
        with top:
            notices.draw()
        state.desk.save(state.work, soon=True)  # what drawing has amended
        if not _can_wait_for_release():
            scene.publish()
        downloads.deliver()
    verdict.draw()
    waiting.end_page()
    if not state.dragging:
        gc.collect()
    state.gesture, state.last_gesture = None, state.gesture


def _can_wait_for_release() -> bool:
    """The next block stays as the first move of the drag left it."""
    return session().continues_drag and live.leave_next_as_it_is()


def _title_row(page: Page) -> DeltaGenerator:
    """Gives the toolbar's place."""
    with st.container(horizontal=True, vertical_alignment="center", key="title-row"):
        st.html(markup.title(page.title))
        return st.container(horizontal=True, width="content", key="toolbar", gap="xsmall")


def _unsuitable(page: Page, error: FitlineError) -> None:
    state = session()
    show.note(error, "problem")
    with st.container(horizontal=True):
        if isinstance(error, UnsettledError):
            st.page_link(
                state.links["data"], label="Settle it on the Data page", icon=":material/arrow_forward:"
            )
        if document().page(page.address).built or document().sample == page.example:
            st.button("Start this page again", on_click=scene.reset)
        if document().sample != page.example:
            st.button(
                f"Show this page on its example: {sidebar.sample_name(page.example)}",
                on_click=lambda: state.desk.lessons.update({page.address: state.desk.standing(page.example)}),
            )
