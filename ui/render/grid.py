"""The user's own rows as a grid, with numbers and dates as they would write them."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

_MOST_CELLS_SENT = 100_000  # beyond this the browser asks for rows as they are scrolled to, or sorted
_ROW_PIXELS, _SAMPLE = 35, 500


def grid(frame: pd.DataFrame, height: int) -> None:
    shown = frame.rename_axis(" row" if "row" in frame.columns else "row")
    for name in shown.select_dtypes("category"):
        if len(shown[name].cat.categories) > _SAMPLE:  # or all of them are sent with every few rows
            shown[name] = shown[name].astype("str")
    shown.attrs = {}
    sample = shown.iloc[:: len(shown) // _SAMPLE + 1]
    # By position, since a name such as "_index" means something else here. The row numbers come first.
    formats: Any = {at: _format(sample[name], shown[name]) for at, name in enumerate(shown.columns, 1)}
    formats[0] = st.column_config.Column(width=max(50, 20 + 9 * len(str(shown.index.max()))))
    st.dataframe(
        shown,
        placeholder="",
        height=min(height, _ROW_PIXELS * (len(shown) + 1) + 2),
        column_config={at: look for at, look in formats.items() if look},
        lazy=shown.size > _MOST_CELLS_SENT,
    )


def number_format(values: pd.Series) -> str:
    """Every digit of numbers as people type them, and six or so of those that were calculated."""
    finite = values[np.isfinite(values)].tolist()
    largest = max(map(abs, finite), default=0)
    if all(float(f"{value:.12g}") == value for value in finite) or all(value % 1 == 0 for value in finite):
        return "%.16g" if largest >= 1e12 else "%.12g"
    return f"%.{min(max(6, len(f'{largest:.0f}')), 16)}g"


def _format(sample: pd.Series, whole: pd.Series) -> Any:
    if sample.dtype.kind == "f":
        return st.column_config.NumberColumn(format=number_format(sample.dropna()))
    if sample.dtype.kind == "M" and ((whole == whole.dt.normalize()) | whole.isna()).all():
        return st.column_config.DatetimeColumn(format="YYYY-MM-DD")
    return None
