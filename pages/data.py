"""What was read, what was assumed, and which rows to use."""

import streamlit as st

from core.data.writing import to_csv
from ui.panels.data import columns, filters, importing
from ui.panels.model import stage
from ui.render import show
from ui.render.markup import Figure
from ui.render.show import Tab
from ui.state.cache import cached
from ui.state.data import current_data, whole_table
from ui.state.page import Page
from ui.state.session import session
from ui.widgets.downloads import download


def render() -> None:
    table, data = whole_table(), current_data()
    frame = data.frame
    kept = f"{len(frame):,}" if data is table else f"{len(frame):,} of {len(table.frame):,}"
    figures = [Figure("Rows", kept), Figure("Columns", f"{frame.shape[1]:,}")]
    figures.append(Figure("Missing cells", f"{cached(columns.missing_cells, data):,}"))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        stage.announce(st.container(), data.name, figures)
        download("Download as CSV", lambda: to_csv(frame, index=True), "cleaned.csv")
        st.page_link(session().links["multiple"], label="**Fit a model**", icon=":material/arrow_forward:")

    receipt, preview = st.columns([2, 3])
    with receipt, st.container(height=290, border=False):
        importing.receipt(data)
    with preview:
        show.rows("The table", frame, most=200, height=260)
    show.tabs(
        Tab("columns", "Columns", lambda: columns.overview(data)),
        Tab("filter_rows", "Filter rows", lambda: filters.filters(table)),
        Tab("correlations", "Correlations", lambda: columns.correlation_map(data)),
        Tab("import_choices", "Import choices", importing.choices),
        Tab("paste_cells", "Paste cells", importing.paste),
    )


PAGE: Page = Page(
    "data",
    "Data",
    "Check that the table was read as you meant it. Every row keeps its number from the file.",
    render,
    example="penguins",
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
