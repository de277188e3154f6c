"""Navigation, and the one choice of data that serves every page."""

from collections.abc import Hashable, Mapping, Sequence

import streamlit as st

from core.data.reading.cells import named_rows
from core.data.samples import SAMPLES

from ..panels.data import importing
from ..render import markup, show
from ..runtime import live
from ..state import sources
from ..state.session import session
from ..widgets.slider import sliders_last
from .page import Page


def signature() -> Hashable:
    """All that the sidebar shows which a page can change."""
    state = session()
    steps, shared = (
        state.workspace.steps,
        [item for item in state.workspace.choices.items() if item[0].startswith("data.")],
    )
    simulated = tuple(shared) if sources.simulation() else ()
    return (
        state.source,
        state.chosen,
        state.page in state.examples,
        state.message,
        steps,
        state.workspace.saved,
        simulated,
    )


def draw(home: Page, groups: Mapping[str, Sequence[Page]]) -> None:
    state = session()
    state.sidebar = signature()
    with st.container(key="navigation"):
        st.page_link(state.links[home.address], label="Fitline", width="stretch")
        for group, pages in groups.items():
            st.html(markup.paragraph(group, "group"))
            for page in pages:
                st.page_link(state.links[page.address], label=page.short_title or page.title, width="stretch")
        st.html(markup.paragraph("Data", "group"))
    _choice_of_data(state.page == home.address)
    if upload := sources.take_upload("Upload a table or saved work", "upload", show_label=False):
        sources.open_bytes(*upload)
        st.rerun()
    if sources.refused_file():
        importing.refusal()
    elif state.message:
        show.note(state.message, "problem")
    _open_questions()
    if sources.simulation():
        live.region(_simulation_sliders)
    _saving()
    if names := [name for name, _ in state.workspace.steps.models]:
        show.caption(f"Kept: {', '.join(names)}.")
    _left_out()
    if state.source in SAMPLES and (state.chosen or state.page != home.address):
        show.caption(SAMPLES[state.source].credit)


def _choice_of_data(at_home: bool) -> None:
    state, titles = session(), sources.titles()
    borrowed = state.page in state.examples and state.source != state.chosen
    st.session_state["source"] = None if borrowed else state.chosen
    st.selectbox(
        "Data",
        list(titles),
        index=None,
        format_func=titles.__getitem__,
        placeholder="Choose a sample"
        if at_home
        else f"Example: {titles[state.source].removeprefix('Simulation: ')}",
        key="source",
        on_change=lambda: state.choose_data(st.session_state["source"]),
        label_visibility="collapsed",
    )
    if borrowed and state.chosen is not None:
        label = f"Back to {markup.inert(titles[state.chosen])}"
        st.button(label, width="stretch", type="primary", on_click=state.choose_data, args=[state.chosen])


def _open_questions() -> None:
    state = session()
    upload = state.workspace.upload
    if upload and state.page != "data" and not all(each.is_offer for each in upload.table.questions):
        show.note("A guess about your file can change the results.", "caution")
        st.page_link(state.links["data"], label="Check it", icon=":material/help:")


def _simulation_sliders() -> None:
    with sliders_last():
        sources.simulation_controls()


def _left_out() -> None:
    state = session()
    steps = state.workspace.steps
    for sentence in steps.filtered():
        show.note(sentence)
        st.button("Remove the filters", type="tertiary", on_click=lambda: state.change_steps(filters=()))
    if steps.excluded:
        show.note(f"Excluded: {named_rows(steps.excluded)}.", "caution")
        st.button("Restore all rows", type="tertiary", on_click=lambda: state.change_steps(excluded=()))


def _saving() -> None:
    state = session()
    workspace = state.workspace
    if workspace.has_unsaved_steps or (workspace.upload and workspace.saved is None):
        show.note("Not saved. A refresh would lose this work.", "caution")
        if state.page != "report":
            st.page_link(state.links["report"], label="Save it", icon=":material/save:")
    elif workspace.saved is not None:
        show.caption("The data and kept models are saved.")
