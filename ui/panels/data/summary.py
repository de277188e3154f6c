"""The descriptive table, where values are missing, and how the numbers relate."""

import pandas as pd
import streamlit as st

from core.data.columns import correlations
from core.data.dataset import Dataset
from core.data.describing import MOST_GROUPS, missing_costs, missing_map, scatter_sample, table_one
from core.data.preparing.codebook import codebook_of
from core.formatting import percent
from core.messages import FitlineError

from ...charts import categories, describing
from ...charts.plot import Chart
from ...render import show
from ...state.cache import cached
from ...state.data import roles
from ...state.session import document, session
from ...state.slots import view
from ...widgets import pickers
from ...widgets.controls import segments

_MOST_DESCRIBED, _MOST_CORRELATED, _MOST_SCATTERED, _MOST_POINTS = 20, 30, 6, 1000


def missing_cells(data: Dataset) -> int:
    return int(data.frame.isna().to_numpy().sum())


def summary(data: Dataset) -> None:
    with pickers.row():
        shown = segments(view("summary"), "Show", {"table": "Descriptive table", "missing": "Missing values"})
        controls = pickers.row()
    if shown == "table":
        with controls:
            usable = [name for name, kind in roles().kinds.items() if kind in ("number", "date", "category")]
            names = pickers.columns("described", "Columns", roles().predictors, usable[:_MOST_DESCRIBED])
            groups = roles().with_levels(MOST_GROUPS)
            by = pickers.optional_column("described_by", "By", groups, width=pickers.NARROW)
        if not set(names) - {by}:
            raise FitlineError("Choose one or more columns to describe.")
        show.table("Descriptive table", cached(_table_one, data, tuple(names), by))
    else:
        with controls:
            names = pickers.columns("gaps_in", "Columns of a model", list(roles().kinds), _modelled())
        _missing(data, tuple(names))


def _table_one(data: Dataset, names: tuple[str, ...], by: str | None) -> pd.DataFrame:
    return table_one(data.frame, names, by)


def _modelled() -> list[str]:
    """Those of the model that the user built last, or else all."""
    page = document().page(document().latest or "")
    return list(page.spec.columns if page.spec and page.built else roles().predictors)


def _missing(data: Dataset, names: tuple[str, ...]) -> None:
    if not names:
        raise FitlineError("Choose one or more columns.")
    table, complete, chart = cached(_gaps, data, names)
    if chart is None:
        show.text("No value is missing in these columns.")
        return
    total = len(data.frame)
    show.text(
        f"A model of these columns can use {complete:,} of {total:,} rows ({percent(complete / total)})."
    )
    left, right = st.columns([2, 3])
    with left:
        show.table("Missing values", table)
        show.caption("A column's cost is the rows that a model gains if it leaves out just that column.")
    with right:
        show.chart(chart)


def _gaps(data: Dataset, names: tuple[str, ...]) -> tuple[pd.DataFrame, int, Chart | None]:
    costs, complete = missing_costs(data.frame, names)
    costs = costs[costs.missing > 0].sort_values(["cost", "missing"], ascending=False)
    table = costs.rename(columns={"column": "Column", "missing": "Missing", "cost": "Cost in rows"})
    if not (gappy := list(costs.column[: categories.MOST_ROWS])):
        return table, complete, None
    return table, complete, describing.gaps(missing_map(data.frame, gappy), gappy, data.frame.index)


def relations(data: Dataset) -> None:
    numbers = [name for name, kind in roles().kinds.items() if kind in ("number", "date")]
    with pickers.row():
        shown = segments(view("relations"), "Show", {"map": "Correlations", "scatter": "Scatter plots"})
        if shown == "map":
            names = pickers.columns("correlated", "Columns", numbers, numbers[:12])[:_MOST_CORRELATED]
        else:
            names = pickers.columns("scattered", "Columns", numbers, numbers[:4])
    if len(names) < 2:
        raise FitlineError("Correlations need two or more columns of numbers.")
    with st.container(width=760):
        if shown == "map":
            matrix = cached(_correlations, data, tuple(names))
            session().drawn.tables["Correlations"] = matrix.rename_axis(" ").reset_index()
            show.chart(categories.heat_map("Correlations", matrix))
        else:
            show.chart(cached(_scatter_matrix, data, tuple(names[:_MOST_SCATTERED])))
            if len(names) > _MOST_SCATTERED:
                show.caption(f"Only the first {_MOST_SCATTERED} columns are drawn.")


def _correlations(data: Dataset, names: tuple[str, ...]) -> pd.DataFrame:
    label = codebook_of(data.frame).label
    return correlations(data.frame, names).rename(index=label, columns=label)


def _scatter_matrix(data: Dataset, names: tuple[str, ...]) -> Chart:
    matrix, caption = (
        _correlations(data, names),
        "Each cell runs from a column's lowest value to its highest.",
    )
    if len(data.frame) > _MOST_POINTS:
        caption += f" {_MOST_POINTS:,} rows are drawn, chosen at random. The correlations use all rows."
    cells = scatter_sample(data.frame, names, _MOST_POINTS)
    return describing.scatter_matrix(list(matrix.columns), cells, matrix.to_numpy(), caption)
