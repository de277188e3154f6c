"""The Download menu: any table or chart that is on the page."""

import hashlib
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from core.checks import drawn_caption
from core.data.writing import to_csv
from core.model.model import Model
from core.reporting.frames import NOTES, tabulated
from core.reporting.table import Table
from core.wording.equation import equation

from ..charts import images, slides
from ..charts.plot import Chart
from ..charts.standalone import Look, spec_text
from ..render import show
from ..state.cache import cached
from ..state.data import current_data, roles, selection
from ..state.models import fitted
from ..state.session import session
from ..state.slots import view
from ..widgets.clipboard import copy_button
from ..widgets.controls import choose, hidden, switch, text_box
from ..widgets.downloads import download
from ..widgets.pickers import NONE, column_or_none

_MOST_FORMATTED_CELLS = 20_000
_SIZES = {
    "page": ("Page (640 × 400)", 640, 400, 12),
    "slide": ("Slide (960 × 540)", 960, 540, 18),
    "half_slide": ("Half a slide (560 × 540)", 560, 540, 18),
    "column": ("Journal column (400 × 320)", 400, 320, 11),
}


def menu_contents() -> None:
    drawn = session().drawn
    is_adjusting = False
    if drawn.charts:
        is_adjusting = _chart(drawn.charts[st.selectbox("A chart on this page", list(drawn.charts))])
    if is_adjusting:
        return
    if drawn.tables:
        title = st.selectbox("A table on this page", list(drawn.tables))
        with st.container(horizontal=True):
            _table(title, drawn.tables[title])
    show.caption("Open a tab to add its charts and tables to these lists.")


def table_buttons(table: Table, key: str) -> None:
    copy_button(table, key)
    download("Word", table.to_docx, f"{table.title}.docx", place=key)
    download("LaTeX", table.to_latex, f"{table.title}.tex", place=key)
    download("CSV", table.to_csv, f"{table.title}.csv", place=key)


def _left_out() -> list[str]:
    return selection().left_out() if not session().drawn.shows_kept_models else []


def _table(title: str, shown: pd.DataFrame | Table) -> None:
    if isinstance(shown, Table):
        table_buttons(replace(shown, notes=(*shown.notes, *_left_out())), "menu")
        return
    frame, left_out = shown, _left_out()
    if frame.size <= _MOST_FORMATTED_CELLS:
        numbered = frame.reset_index(allow_duplicates=True) if frame.index.name == "row" else frame
        table = tabulated(title, numbered, left_out)
        copy_button(table, "menu")
        download("Word", table.to_docx, f"{title}.docx")
        download("LaTeX", table.to_latex, f"{title}.tex")
    download("CSV", lambda: _csv(frame, " ".join(left_out)), f"{title}.csv")


def _csv(frame: pd.DataFrame, left_out: str) -> bytes:
    """Notes go in a column, so that a program can still read the rows."""
    notes = {"Rows left out": left_out, "Notes": " ".join(frame.attrs.get(NOTES, ()))}
    added = {name: [text, *[""] * (len(frame) - 1)] for name, text in notes.items() if text and len(frame)}
    return to_csv(frame.assign(**added), index=frame.index.name == "row")


def _chart(drawn: Chart) -> bool:
    """Gives whether the preview is open."""
    buttons = st.container(horizontal=True, vertical_alignment="center")
    with buttons:
        files = st.container(horizontal=True, width="content")
        is_adjusting = switch(view("picture_preview"), "Preview and adjust")
    controls, preview = st.container(width=680).columns([2, 3]) if is_adjusting else (buttons, buttons)
    with controls, hidden(not is_adjusting):
        chart, look = _adjusted(drawn)
    with files:
        download("PNG", lambda: images.png(chart, look), f"{drawn.title}.png")
        download("SVG", lambda: images.svg(chart, look), f"{drawn.title}.svg")
    if is_adjusting:
        with preview, show.explained():
            st.image(cached(_preview, spec_text(chart, look), chart=chart, look=look), width="stretch")
    return is_adjusting


def _preview(_key: str, **drawing: Any) -> bytes:
    return images.png(**drawing)


def _adjusted(chart: Chart) -> tuple[Chart, Look]:
    """Texts are kept for each chart and its axes. The other choices hold for the whole page."""
    own = (
        "picture_"
        + hashlib.sha256(repr((chart.title, chart.x.title, chart.y.title)).encode()).hexdigest()[:8]
    )
    title = text_box(f"{own}_title", "Title", slides.usual_title(chart))
    with st.container(horizontal=True):
        x = replace(chart.x, title=text_box(f"{own}_x", "Label below", chart.x.title))
        y = replace(chart.y, title=text_box(f"{own}_y", "Label at the left", chart.y.title))
    with st.container(horizontal=True):
        size = choose("picture_size", "Size", list(_SIZES), shown=lambda each: _SIZES[each][0])
        _, width, height, usual_points = _SIZES[size]
        points = choose(
            "picture_font", "Font size", (9, 10, 11, 12, 14, 16, 18, 20, 24, 28), usual_points, width=90
        )
    (chart, adjustment), spec, lines = _with_chosen_points(chart), session().drawn.spec, []
    model = None if spec is None else fitted(current_data(), spec)
    if slides.has_slider_marks(chart) and not switch("picture_marks", "Slider marks"):
        chart = slides.without_slider_marks(chart)
        if model is not None and chart.rows is not None:  # its caption may speak of them
            chart = replace(chart, caption=drawn_caption(len(chart.rows["row"]), model.n))
    if model is not None:
        chart = _coloured(chart, model)
        lines += [equation(model)] if switch("picture_equation", "The equation") else []
    notes = " ".join(filter(None, [chart.conditions, adjustment, chart.caption, *_left_out()]))
    if notes and switch("picture_notes", "Notes", True):
        lines.append(notes)
    return replace(chart, x=x, y=y), Look(width, max(height, chart.height), points, title, tuple(lines))


def _with_chosen_points(chart: Chart) -> tuple[Chart, str]:
    """Also the note that adjusted points need."""
    if chart.title not in session().drawn.adjustable:
        return chart, ""
    as_on_screen, redrawn = session().drawn.adjustable[chart.title]
    adjusted = switch("picture_adjusted", "Points adjusted for the others", as_on_screen)
    return redrawn(adjusted), "The points are adjusted for the other predictors." if adjusted else ""


def _coloured(chart: Chart, model: Model) -> Chart:
    groups = [name for name, count in roles().level_counts.items() if count <= slides.MOST_GROUPS]
    if chart.rows is None or chart.groups or not groups:
        return chart
    name = choose("picture_group", "Colour the points by", [NONE, *groups], shown=column_or_none)
    if name == NONE:
        return chart
    return slides.coloured_by(chart, model.table[name].rename(model.codebook.label(name)))
