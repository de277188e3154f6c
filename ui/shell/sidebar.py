"""Navigation, and the one choice of data that serves every page."""

from collections.abc import Mapping, Sequence

import streamlit as st

from core.data.reading.cells import named_rows
from core.data.samples import SAMPLES
from core.data.simulation import SIMULATIONS, Flaws
from core.work.desk import BUNDLED

from ..panels.data import importing
from ..render import markup, show
from ..runtime import live
from ..state import browser, opening
from ..state.page import Page
from ..state.session import document, session
from ..state.simulation import preset, shared_dials, simulation
from ..state.steps import take_step
from ..widgets.slider import dial_slider, sliders_last
from ..widgets.uploads import upload_box

_PLACE = "upload"
_EXAMPLES = "examples"  # the id of no choice of data


def is_out_of_date() -> bool:
    state = session()
    return state.sidebar != _signature() or (preset() is not None and state.dials != document().settings)


def _signature() -> object:
    """All that the sidebar shows which a page can change."""
    state, work = session(), document()
    rows, simulated = work.selection, simulation()
    return (
        (state.work, state.work.id, state.desk.chosen, state.work.is_stored, state.work.fault),
        (work.name, work.names, rows.filters, rows.excluded, rows.table.data),
        (state.refusal if state.refusal and state.refusal.place == _PLACE else None, state.refused_file),
        simulated and simulated.flaws == Flaws(),
    )


def sample_name(sample: str) -> str:
    return (SAMPLES.get(sample) or SIMULATIONS[sample]).title


def draw(home: Page, groups: Mapping[str, Sequence[Page]]) -> None:
    state, work = session(), document()
    state.sidebar = _signature()
    with st.container(key="navigation"):
        st.page_link(state.links[home.address], label="Fitline", width="stretch")
        for group, pages in groups.items():
            st.html(markup.paragraph(group, "group"))
            for page in pages:
                st.page_link(state.links[page.address], label=_entry(page), width="stretch")
        st.html(markup.paragraph("Data in use", "group"))
    _choice_of_data(state.page == home.address)
    if simulated := simulation():
        live.side_region(_simulation_sliders)
        if simulated.flaws != Flaws():
            show.caption("On this page the simulation breaks an assumption. Reset mends it.")
    if state.page == home.address:  # which has an upload of its own
        show.refusal(_PLACE)
    else:
        upload_box("Upload a table or saved work", _PLACE, lambda file: opening.open_file(file, _PLACE))
    if state.refused_file:
        importing.refusal()
    _open_questions()
    if state.work.is_stored and not state.work.fault:
        st.html(markup.explained("Saved automatically.", browser.where_saved()))
    if work.names:
        show.caption(f"Kept: {', '.join(work.names)}.")
    _left_out()
    if work.sample in SAMPLES and (state.desk.chosen or state.page != home.address):
        show.caption(SAMPLES[work.sample].credit)


def _entry(page: Page) -> str:
    """Plain words, and beside them the terms that people search for."""
    name = page.short_title or page.title
    return f"{name} *{page.known_as}*" if page.known_as else name


def _choice_of_data(at_home: bool) -> None:
    state, chosen = session(), session().desk.chosen
    titles = {entry.id: entry.heading.name for entry in state.desk.recent() if entry.id not in BUNDLED}
    titles |= {name: sample.title for name, sample in SAMPLES.items()}
    titles |= {name: f"Simulation: {simulated.title}" for name, simulated in SIMULATIONS.items()}
    shown = chosen.id if chosen is state.work else None
    if chosen is not None:
        titles = {chosen.id: chosen.document.name} | titles if chosen.id not in titles else titles
        titles[_EXAMPLES] = "Each page's own example"
    key = f"source {shown is None}"  # only a list without a choice can be emptied, as Escape does
    st.session_state[key] = shown

    def choose() -> None:
        if (wanted := st.session_state[key]) is not None:
            opening.choose(None if wanted == _EXAMPLES else wanted, _PLACE)

    st.selectbox(
        "Data",
        list(titles),
        index=None if shown is None else list(titles).index(shown),
        format_func=titles.__getitem__,
        placeholder="Choose a sample" if at_home else f"Example: {document().name}",
        key=key,
        on_change=choose,
        label_visibility="collapsed",
    )
    if chosen is not None and shown is None:
        label = f"Back to {markup.inert(chosen.document.name)}"
        st.button(label, width="stretch", type="primary", on_click=state.desk.choose, args=[chosen])


def _open_questions() -> None:
    state, table = session(), document().table
    if (
        table.source
        and state.page not in ("data", "home")
        and not all(each.is_offer for each in table.data.questions)
    ):
        show.note("A guess about your file can change the results.", "caution")
        st.page_link(state.links["data"], label="Check it", icon=":material/help:")


def _simulation_sliders() -> None:
    session().dials = document().settings
    if start := preset():
        with st.container(key="simulation"), sliders_last():
            for dial in shared_dials(start):
                dial_slider(dial)


def _left_out() -> None:
    rows = document().selection
    for sentence in rows.filtered():
        show.note(sentence)
        _step_button("Remove the filters", filters=())
    if rows.excluded:
        show.note(f"Excluded: {named_rows(rows.excluded)}.", "caution")
        _step_button("Restore all rows", excluded=())


def _step_button(label: str, **rows: object) -> None:
    st.button(label, type="tertiary", on_click=take_step, args=[label, lambda old: old.with_rows(**rows)])
