"""The button that copies a table. A browser allows that only within the click, so the table is sent first."""

import streamlit as st

from core.reporting.table import Table

from ..render.markup import asset


def copy_button(table: Table, key: str) -> None:
    component = st.components.v2.component(
        "fitline_copy",
        html='<button aria-live="polite"></button>',
        css=asset("copy.css"),
        js=asset("copy.js"),
    )
    html, text = table.to_clipboard()
    words = {"label": "Copy", "done": "Copied", "failed": "Not allowed"}
    component(key=f"copy-{key}", data={"html": html, "text": text, **words}, width="content")
