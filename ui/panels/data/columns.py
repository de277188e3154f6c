"""Each column's kind, gaps and distribution, and how the numbers relate."""

import numpy as np
import pandas as pd
import streamlit as st

from core.data.columns import column_profile, correlations, distribution
from core.data.dataset import Dataset
from core.formatting import cell_value
from core.messages import FitlineError

from ...charts import categories, palette
from ...charts.plot import Chart, axis_over
from ...render import show
from ...state import defaults
from ...state.cache import cached
from ...state.data import roles
from ...state.session import session
from ...state.slots import view
from ...widgets.controls import choose, choose_many

_KINDS = {
    "id": "⚠ looks like an ID",
    "constant": "⚠ constant",
    "empty": "⚠ empty",
    "unsettled": "⚠ to be settled",
}
_MOST_CORRELATED = 30


def missing_cells(data: Dataset) -> int:
    return int(data.frame.isna().to_numpy().sum())


def overview(data: Dataset) -> None:
    table = cached(_profile, data)
    session().drawn.tables["Columns"] = table.drop(columns="Shape")
    left, right = st.container(), st.container(width=640)
    with left:
        bars = {"Shape": st.column_config.BarChartColumn(width=90, y_min=0, color=palette.DATA)}
        st.dataframe(table, hide_index=True, height=min(317, 35 * len(table) + 37), column_config=bars)
        if not _KINDS.keys().isdisjoint(roles().kinds.values()):
            show.caption("Columns marked ⚠ are never chosen as predictors by default.")
    with right:
        names = [name for name, kind in roles().kinds.items() if kind != "empty"]
        if names:
            show.chart(
                cached(
                    _distribution,
                    data,
                    choose(view("column"), "Distribution of", names, defaults.usual_response()),
                )
            )


def _profile(data: Dataset) -> pd.DataFrame:
    profile = column_profile(data.frame)
    table = {"Column": profile.column, "Kind": profile.kind.replace(_KINDS), "Shape": profile.histogram}
    table |= {"Missing": profile.missing, "Distinct": profile.distinct}
    return pd.DataFrame(
        table
        | {name.capitalize(): profile[name].astype(float).map(cell_value) for name in ("min", "mean", "max")}
    )


def _distribution(data: Dataset, name: str) -> Chart:
    counts = distribution(data.frame, name, 20)
    if "level" in counts:
        return categories.bars(
            f"Distribution of {name}", list(counts.level), counts["count"], "Rows", palette.DATA
        )
    if counts.empty:
        raise FitlineError("This column has no finite value in the rows that are kept.")
    edges = np.append(counts.low, counts.high.iloc[-1:])
    is_date = edges.dtype.kind == "M"
    edges = (edges - np.datetime64(0, "s")) / np.timedelta64(1, "D") if is_date else edges
    return categories.histogram(
        f"Distribution of {name}", axis_over(name, edges, date=is_date), edges, counts["count"], "Rows"
    )


def correlation_map(data: Dataset) -> None:
    numbers = [name for name, kind in roles().kinds.items() if kind in ("number", "date")]
    names = choose_many("correlated", "Columns", numbers, numbers[:12])[:_MOST_CORRELATED]
    if len(names) < 2:
        raise FitlineError("Correlations need two or more columns of numbers.")
    matrix = cached(_correlations, data, tuple(names))
    session().drawn.tables["Correlations"] = matrix.rename_axis(" ").reset_index()
    with st.container(width=760):
        show.chart(categories.heat_map("Correlations", matrix))


def _correlations(data: Dataset, names: tuple[str, ...]) -> pd.DataFrame:
    return correlations(data.frame, names)
