"""A small table whose cells can be typed in, and that shows the document whatever was last typed."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from .controls import widget_key


def editable(
    name: str,
    table: pd.DataFrame,
    looks: Mapping[str, Any],
    on_edit: Callable[[int, dict[str, Any]], None],
    most_height: int,
) -> None:
    """`on_edit` takes a row's position and its changed cells. A column is fixed if its look says so."""
    turn = widget_key(f"{name}/turn")

    def key() -> str:
        return widget_key(f"{name}/{st.session_state.get(turn, 0)}")

    def changes() -> dict[int, dict[str, Any]]:
        typed = st.session_state.get(key(), {}).get("edited_rows", {})
        rows = {
            row: {field: cell for field, cell in cells.items() if _differs(table, row, field, cell)}
            for row, cells in typed.items()
        }
        return {row: cells for row, cells in rows.items() if cells}

    def apply() -> None:
        for row, cells in changes().items():
            on_edit(row, cells)

    # The grid keeps what was typed. Only a new grid drops what was refused, tidied or undone.
    if changes():
        st.session_state[turn] = st.session_state.get(turn, 0) + 1
    height = min(most_height, 35 * len(table) + 37)
    st.data_editor(
        table, key=key(), on_change=apply, column_config=looks, hide_index=True, height=height, placeholder=""
    )


def _differs(table: pd.DataFrame, row: int, field: str, cell: object) -> bool:
    return row >= len(table) or bool(table[field].iloc[row] != ("" if cell is None else cell))
