"""Taking the work away: a report, a workbook, scripts, and the saved file."""

from itertools import groupby

import streamlit as st

from core.export import python_script, r_script, script_data, workbook
from core.work.document import Kept
from ui.charts.plot import Chart
from ui.panels import saving
from ui.panels.model import effects
from ui.render import markup, show
from ui.render.report import Report
from ui.render.show import Tab
from ui.state import browser, models, opening
from ui.state.cache import cached
from ui.state.page import Page
from ui.state.session import document
from ui.widgets import pickers
from ui.widgets.downloads import download
from ui.widgets.uploads import upload_box


def render() -> None:
    picker_row = pickers.row()
    exports, keeping_safe = st.columns([3, 2], border=True)
    with keeping_safe:  # first, so that work can be saved even where its model cannot be fitted
        _saving()
    with picker_row:
        chosen = pickers.model()
        level = pickers.confidence_level(130)
    entry = name, data, model = models.entry_of(chosen)
    rivals = [models.entry_of(kept) for kept in document().kept if kept != chosen and _is_rival(kept, chosen)]
    label, excluded = models.row_label(chosen), chosen.selection.excluded
    report = cached(Report, name, data, model, level, label, (*rivals, entry), excluded)
    notes = report.provenance
    with exports:
        show.heading("Share this model")
        with st.container(horizontal=True):
            download("Report (HTML)", report.html, f"{name} report.html", primary=True)
            download("Excel workbook", lambda: workbook(model, notes, level), f"{name}.xlsx")
        show.caption(
            "The report opens offline and prints well. The workbook predicts from inputs that you type."
        )
        with st.container(horizontal=True):
            download("Python script", lambda: python_script(model, notes, level), "model.py")
            download("R script", lambda: r_script(model, notes, level), "model.R")
            download("The scripts' data.csv", lambda: script_data(model), "data.csv")
        show.caption("Either script, with data.csv in its folder, reproduces the numbers on screen.")
    show.tabs(
        Tab("the_report", "The report", lambda: _preview(report)),
        Tab("python", "Python", lambda: _code(python_script(model, notes, level), "python")),
        Tab("r", "R", lambda: _code(r_script(model, notes, level), "r")),
        Tab("next_month_s_file", "Next month's file", _carry_over),
    )


def _is_rival(first: Kept, second: Kept) -> bool:
    return all(
        getattr(first.spec, name) == getattr(second.spec, name)
        for name in ("response_column", "family", "weights")
    )


def _saving() -> None:
    show.heading("Take your work with you")
    show.text("One file holds the data and all that you did with it. Upload it anywhere to carry on.")
    saving.download_work("Save", primary=True)
    show.caption(browser.where_saved())


def _preview(report: Report) -> None:
    for is_text, parts in groupby(cached(_parts, report), lambda part: isinstance(part, str)):
        if is_text:
            st.html(markup.stack(map(str, parts)))
        else:
            for chart in effects.in_grid([part for part in parts if not isinstance(part, str)], 2):
                show.chart(chart)


def _parts(report: Report) -> list[str | Chart]:
    return list(report.parts())


def _code(script: str, language: str) -> None:
    st.code(script, language)


def _carry_over() -> None:
    show.text(
        "Do this work again on another file with the same columns: the import choices, the filters and every "
        "model. Excluded rows stay behind, since their numbers belong to this file. This work stays as it is."
    )
    place = "next-file"
    upload_box(
        "The new file", place, lambda file: opening.open_file(file, place, carried=True), show_label=True
    )


PAGE: Page = Page(
    "report",
    "Report",
    "Everything here is made from the same numbers as the screen.",
    render,
    example="carseats",
    known_as="Word, scripts",
    short_title="Report and save",
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
