"""What was read, what was assumed, and how to prepare it: columns, rows and shape."""

import streamlit as st

from core.data.dataset import Dataset
from core.data.writing import to_csv
from ui.panels import question
from ui.panels.data import codes, columns, filters, importing, reshaping, summary
from ui.panels.model import stage
from ui.render import show
from ui.render.markup import Figure
from ui.render.show import Tab
from ui.state.cache import cached
from ui.state.data import current_data, roles, selection, whole_table
from ui.state.page import Page
from ui.state.session import document, session
from ui.widgets import new_column
from ui.widgets.downloads import download


def render() -> None:
    table, data = whole_table(), current_data()
    frame = data.frame
    kept = f"{len(frame):,}" if data is table else f"{len(frame):,} of {len(table.frame):,}"
    figures = [Figure("Rows", kept), Figure("Columns", f"{frame.shape[1]:,}")]
    figures.append(Figure("Missing cells", f"{cached(summary.missing_cells, data):,}"))
    with st.container(horizontal=True, vertical_alignment="center"):
        stage.announce(st.container(), data.name, figures)
        download("Download as CSV", lambda: to_csv(frame, index=True), "cleaned.csv")
        _link_to_the_model()
    with st.container(key="notes"):
        importing.questions(data)
    show.tabs(
        Tab("rows", "Rows", lambda: _rows(data)),
        Tab("columns", "Columns", lambda: _columns(data)),
        Tab("new_column", "New column", _new_column),
        Tab("filter_rows", "Filter rows", lambda: filters.filters(table)),
        Tab("reshape", "Reshape", lambda: reshaping.reshaping(data)),
        Tab("summary", "Summary", lambda: summary.summary(data)),
        Tab("correlations", "Correlations", lambda: summary.relations(data)),
        Tab("import_choices", "Import choices", lambda: _import_choices(data)),
        Tab("paste_cells", "Paste cells", importing.paste),
    )


def _link_to_the_model() -> None:
    links, label = session().links, "**Fit a model**"
    if question.is_open():
        address = "home"
    elif (address := document().latest or "") in links:
        label = "**Back to the model**"
    else:
        address = "multiple"
    st.page_link(links[address], label=label, icon=":material/arrow_forward:")


def _rows(data: Dataset) -> None:
    importing.receipt(data)
    show.rows("The table", data.frame, height=457)
    if made := selection().made():
        show.heading("How the table was prepared")
        show.bullets(made)


def _columns(data: Dataset) -> None:
    with st.container(key="warning"):
        codes.ask(roles().kinds)
    columns.overview(data)


def _new_column() -> None:
    if new_column.form():
        st.rerun()


def _import_choices(data: Dataset) -> None:
    importing.choices()
    importing.receipt(data)
    show.rows("The table", data.frame, height=247)


PAGE: Page = Page(
    "data",
    "Data",
    "Check how the table was read, and prepare it. Your file is never changed.",
    render,
    example="penguins",
    known_as="check, filter, new columns",
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
