"""Taking the work away: a report, a workbook, scripts, and the saved file."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

import streamlit as st

from core.data.preparing.codebook import Codebook
from core.data.preparing.definitions import meaning
from core.export import python_script, r_script, script_data, workbook
from core.messages import quoted
from core.reporting.table import Table
from core.work.document import Kept, unused_name
from core.work.scripts import source_of
from ui.charts.plot import Chart
from ui.panels import regression, saving
from ui.panels.model import ratios
from ui.panels.ranking import folds_of_compare
from ui.render import markup, show
from ui.render.documents import html_file, html_of, word_file
from ui.render.report import SECTIONS, Report
from ui.render.show import Tab
from ui.render.tiles import in_grid
from ui.state import browser, models, opening
from ui.state.cache import cached
from ui.state.page import Page
from ui.state.session import document, session
from ui.widgets import pickers
from ui.widgets.controls import choose_many, hidden, menu, switch
from ui.widgets.downloads import download
from ui.widgets.uploads import upload_box


def render() -> None:
    session().drawn.shows_kept_models = True
    picker_row = pickers.row()
    exports, keeping_safe = st.columns([3, 2], border=True)
    with keeping_safe:  # first, so that work can be saved even where its model cannot be fitted
        _saving()
    with picker_row:
        compared = regression.chosen_on_compare()
        chosen = pickers.model(list(compared))
        report = _report(chosen, compared)
    main, level = regression.as_reported(chosen, chosen.name), report.level
    model, notes = main.model, main.provenance

    def script(write: Callable[..., str]) -> str:
        return write(model, notes, level, source_of(chosen.selection, model))

    with exports:
        show.heading("Share the results")
        with st.container(horizontal=True):
            stem = f"{main.name} report"
            download("Report (Word)", lambda: word_file(report.title, report.parts()), f"{stem}.docx", True)
            download("Report (HTML)", lambda: html_file(report.title, report.parts()), f"{stem}.html")
            download("Excel workbook", lambda: workbook(model, notes, level), f"{main.name}.xlsx")
        show.caption(
            "The HTML opens offline and prints well. The workbook predicts from inputs that you type."
        )
        with st.container(horizontal=True):
            download("Python script", lambda: script(python_script), "model.py")
            download("R script", lambda: script(r_script), "model.R")
            download(
                "The scripts' data.csv",
                lambda: script_data(model, source_of(chosen.selection, model)),
                "data.csv",
            )
        show.caption(f"Either script, with data.csv in its folder, reproduces {quoted(main.name)}.")
    show.tabs(
        Tab("the_report", "The report", lambda: _preview(report)),
        Tab("python", "Python", lambda: _code(script(python_script), "python")),
        Tab("r", "R", lambda: _code(script(r_script), "r")),
        Tab("next_month_s_file", "Next month's file", _carry_over),
    )


def _report(main: Kept, compared: dict[str, Kept]) -> Report:
    """Draws the controls of what it holds."""
    offered = compared | models.on_offer()[0]  # in the order of Compare's table
    others = {model_id: each for model_id, each in offered.items() if each.name != main.name}
    usual = list(compared) or [
        model_id for model_id, each in others.items() if each in document().kept and _aim(each) == _aim(main)
    ]
    beside = choose_many(
        "beside", "Other models beside it", list(others), usual, shown=lambda each: others[each].name
    )
    chosen = [
        models.retuned(each)
        for model_id, each in offered.items()
        if model_id in beside or model_id not in others
    ]
    level = pickers.confidence_level(130)
    with menu("sections", "Sections", "checklist"):
        sections = tuple(name for name, label in SECTIONS.items() if switch(f"with_{name}", label, True))
        of_all = bool(beside) and switch("details_of_all", "Details of every model")
        show.caption("The table has the models, style, names and order that you give it on the Compare page.")
    with hidden():
        table = regression.controlled_table(chosen)
    entries, own = regression.reported(chosen), regression.as_reported(main, main.name)
    detailed = (
        entries if of_all else tuple(entry for entry in entries if entry.model is own.model)[:1] or (own,)
    )
    steps = ratios.steps_in_force(entry.model for entry in entries if entry.model.words.ratio)
    folds = folds_of_compare(chosen)
    return cached(Report, entries, detailed, table, level, sections, tuple(steps.items()), folds)


def _aim(model: Kept) -> tuple[object, ...]:
    """Its family, response and weights, whatever their columns were called when it was kept."""
    book, spec = Codebook(model.selection.preparation.columns), model.spec
    return spec.family, meaning(book, spec.response_column), spec.weights and meaning(book, spec.weights)


def _saving() -> None:
    show.heading("Take your work with you")
    show.text("One file holds the data and all that you did with it. Upload it anywhere to carry on.")
    saving.download_work("Save", primary=True)
    show.caption(browser.where_saved())


def _preview(report: Report) -> None:
    parts, drawn = cached(Report.parts, report), session().drawn
    for table in (part for part in parts if isinstance(part, Table)):
        drawn.tables[unused_name(table.title, drawn.tables)] = table
    for is_chart, run in groupby(parts, lambda part: isinstance(part, Chart)):
        if is_chart:
            for chart in in_grid([part for part in run if isinstance(part, Chart)], 2):
                show.chart(replace(chart, title=unused_name(chart.title, drawn.charts)))
        else:
            st.html(markup.stack(html_of(part) for part in run if not isinstance(part, Chart)))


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
