"""Putting text, tables, charts and tabs on the screen."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from core.messages import FitlineError
from core.reporting.table import Table as ResultTable
from core.work.document import Document

from ..charts import vega
from ..charts.plot import Chart, Table, held_still
from ..runtime import live
from ..state import waiting
from ..state.data import whole_table
from ..state.session import Panel, document, session
from ..state.steps import take_step
from ..widgets.controls import open_tab, widget_key
from . import markup
from .grid import grid

# A tab follows a drag unless it is this slow, on a table of this size, or the server is crowded.
_SLOW_PANEL_SECONDS, _LARGE_CELLS = 0.04, 50_000
_LARGE_TYPE = {"axis": {"labelFontSize": 17, "titleFontSize": 19}, "legend": {"labelFontSize": 17}}


def text(words: str) -> None:
    st.html(markup.paragraph(words))


def caption(words: str) -> None:
    st.html(markup.paragraph(words, "quiet"))


def heading(words: str) -> None:
    st.html(markup.heading(words))


def bullets(items: Iterable[object]) -> None:
    st.html(markup.bullets(items))


def note(words: object, tone: markup.Tone = "info") -> None:
    st.html(markup.note(words, tone))


def figures(*items: markup.Figure) -> None:
    st.html(markup.figures(items))


def table(title: str, frame: pd.DataFrame, digits: int = 4) -> None:
    session().drawn.tables[title] = frame
    st.html(markup.table(frame, digits))


def results(shown: ResultTable, *, tall: bool = False) -> None:
    session().drawn.tables[shown.title] = shown
    st.html(markup.results(shown, tall=tall))


def rows(title: str, frame: pd.DataFrame, height: int = 300) -> None:
    """Rows of the user's file, under their row numbers."""
    session().drawn.tables[title] = frame
    grid(frame, height)


def chart(drawn: Chart, *, selectable: bool = False) -> None:
    """With `selectable`, clicking or brushing points shows their rows and offers to exclude them."""
    if drawn.is_empty:
        note(f"{drawn.title}: there is nothing to draw, because these rows do not determine it.", "caution")
        return
    state = session()
    key = (state.page, drawn.title)
    x = state.axes[*key, "x"] = held_still(drawn.x, state.axes.get((*key, "x")))
    y = state.axes[*key, "y"] = held_still(drawn.y, state.axes.get((*key, "y")))
    drawn = state.drawn.charts[drawn.title] = replace(drawn, x=x, y=y)
    points = drawn.rows if selectable else None
    spec = vega.for_screen(drawn, points is not None)
    is_main, state.drawn.awaits_main_chart = state.drawn.awaits_main_chart, False
    place = st.container(key="stage-main") if is_main else st
    look: dict[str, Any] = {"height": "stretch" if is_main else drawn.height, "alt": drawn.title}
    if state.presenting:
        spec |= {"config": _LARGE_TYPE}
    if points is None:
        place.vega_lite_chart(spec=spec, **look)
    else:
        # A new key drops a selection that was made on other axes or other rows.
        widget = widget_key(repr((drawn.title, x.title, y.title, len(document().selection.excluded))))
        event = place.vega_lite_chart(spec=spec, key=widget, on_select="rerun", **look)
        if picked := _picked(points, event["selection"]):
            _offer_to_exclude(picked, drawn.title)
    if drawn.caption:
        caption(drawn.caption)


class Tab(NamedTuple):
    id: str
    label: str
    panel: Callable[[], None]


def tabs(*choices: Tab) -> None:
    """Only the open tab's panel runs. It sits below the tabs, which any change inside them would redraw."""
    state = session()
    state.drawn.tabs = tuple(tab.id for tab in choices)
    opened = open_tab({tab.id: tab.label for tab in choices})
    waits = _waits_for_release(state.panels.get((state.page, opened)))
    st.html(markup.pending(waits))
    if waits and live.leave_next_as_it_is():
        return
    with st.container(key=f"panel-{opened}"), explained():
        if waits:
            return
        start, sliders_above = time.perf_counter(), state.drawn.sliders.copy()
        next(tab for tab in choices if tab.id == opened).panel()
        own_sliders = tuple(state.drawn.sliders - sliders_above)
        state.panels[state.page, opened] = Panel(time.perf_counter() - start, own_sliders)


def _waits_for_release(panel: Panel | None) -> bool:
    state = session()
    if not state.dragging or panel is None or state.dragged in panel.sliders:
        return False
    if state.turns.is_crowded:
        return True
    return panel.seconds > _SLOW_PANEL_SECONDS and whole_table().frame.size > _LARGE_CELLS


def refusal(place: str) -> None:
    """Why the user's last action here was not carried out."""
    if (refused := session().refusal) is not None and refused.place == place:
        note(refused.text, "problem")


@contextmanager
def explained() -> Iterator[None]:
    """Where this part of a page cannot be made, say why and carry on."""
    try:
        with stoppable():
            yield
    except FitlineError as error:
        note(error, "caution")


@contextmanager
def stoppable() -> Iterator[None]:
    """Where the user has stopped this part of a page, say so and offer to carry on."""
    with waiting.part_of_page() as part:
        yield
    if part.stopped_work:
        drawn = session().drawn
        drawn.stopped_parts += 1
        with st.container(horizontal=True, vertical_alignment="center"):
            note(f"{part.stopped_work} was stopped. Nothing is lost.", "caution")
            st.button("Carry on", f"carry on {drawn.stopped_parts}", on_click=waiting.carry_on)


def _picked(points: Table, selection: Mapping[str, Any]) -> list[int]:
    inside = np.isin(points["row"], [click.get("row") for click in selection.get(vega.CLICK) or ()])
    if brush := selection.get(vega.BRUSH):
        x, y = (np.asarray(points[name]) for name in "xy")
        (left, right), (bottom, top) = (sorted(brush[name]) for name in "xy")
        inside = (left <= x) & (x <= right) & (bottom <= y) & (y <= top)
    return list(map(int, np.asarray(points["row"])[inside]))


def _offer_to_exclude(picked: list[int], title: str) -> None:
    state = session()
    label = f"Exclude row {picked[0]}" if len(picked) == 1 else f"Exclude {len(picked):,} rows"

    def exclude(old: Document) -> Document:
        return replace(old, selection=old.selection.without(tuple(picked)))

    st.button(label, key=f"exclude {title}", type="primary", on_click=take_step, args=[label, exclude])
    frame, modelled = whole_table().frame, state.drawn.spec.columns if state.drawn.spec else ()
    rows(
        "Selected rows",
        frame.loc[picked, sorted(frame.columns, key=lambda name: name not in modelled)],
        height=200,
    )
