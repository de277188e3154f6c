"""Taking the work away: a report, a workbook, scripts, and the saved file."""

from dataclasses import replace
from itertools import groupby
from pathlib import PurePath

import streamlit as st

from core.export import python_script, r_script, script_data, workbook
from core.work.archive import SUFFIX, save
from core.work.project import Project
from ui.charts.plot import Chart
from ui.panels.model import effects
from ui.render import markup, show
from ui.render.report import Report
from ui.shell.page import Page
from ui.state import models, sources
from ui.state.session import cached, session
from ui.widgets import pickers
from ui.widgets.downloads import download


def render() -> None:
    data = sources.current_data()
    picker_row = pickers.row()
    exports, saving = st.columns([3, 2], border=True)
    with saving:  # first, so that work can be saved even where its model cannot be fitted
        _saving()
    with picker_row:
        name, model = models.pick(data)
        level = pickers.confidence_level(130)
    rivals = tuple(models.comparable(models.available(), like=model.spec).items())
    report = cached(
        Report, name, data, model, level, sources.roles().label, rivals, session().workspace.steps.excluded
    )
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
        {
            "The report": lambda: _preview(report),
            "Python": lambda: _code(python_script(model, notes, level), "python"),
            "R": lambda: _code(r_script(model, notes, level), "r"),
            "Next month's file": _carry_over,
        }
    )


def _saving() -> None:
    workspace, table = session().workspace, sources.whole_table()
    steps, upload = workspace.steps, workspace.upload
    with_latest = replace(steps, models=tuple(models.own().items()))
    project = Project(table, with_latest, upload.source if upload else None)

    def mark_saved() -> None:
        if workspace.steps == steps:  # the user may have gone on while the file was made
            workspace.steps = with_latest
        workspace.saved = with_latest

    show.heading("Save your work")
    show.text(
        "One file holds the data, import choices, filters, exclusions and models. Upload it to carry on."
    )
    download(
        "Save", lambda: save(project), PurePath(table.name).stem + SUFFIX, primary=True, on_saved=mark_saved
    )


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
        "Apply these import choices, filters and kept models to another file with the same columns. "
        "Excluded rows "
        "stay behind, since their numbers belong to this file."
    )
    if upload := sources.take_upload("The new file", "next-file"):
        sources.open_bytes(*upload, with_steps=True)
        st.rerun()


PAGE: Page = Page(
    "report",
    "Report",
    "Everything here is made from the same numbers as the screen.",
    render,
    example="carseats",
    short_title="Report and save",
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
