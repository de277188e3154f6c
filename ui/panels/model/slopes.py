"""Simple slopes: one predictor's effect as another moves."""

import streamlit as st

from core.inference.slopes import Moderation, moderations
from core.model.model import Model
from core.reporting.model_tables import region_sentences, slopes_table
from core.reporting.statistics import coefficient_test
from core.reporting.table import Table

from ...charts import estimates
from ...charts.plot import Chart
from ...render import show
from ...state.cache import cached
from ...widgets import pickers
from ...widgets.controls import choose, hidden
from ...widgets.slider import slider


def slopes(model: Model, level: float) -> None:
    pairs = moderations(model)
    with pickers.row():
        name = pickers.column(
            "slope_of", "The effect of", list(dict.fromkeys(name for name, _ in pairs)), width=220
        )
        by = pickers.column(
            "slope_by", "Depending on (moderator)", [by for own, by in pairs if own == name], width=220
        )
        moderation = cached(Moderation, model, pairs[name, by], by)
        with hidden(len(moderation.terms) == 1):
            term = choose("slope_term", "Difference", moderation.terms, width=220)
    chart, table, regions = cached(_parts, model, moderation, term, level)
    left, right = st.columns([5, 4])
    with left:
        if moderation.is_continuous:
            middle = float(moderation.usual_values[1])
            at = slider(
                f"slope_at:{by}", model.codebook.title(by), *model.ranges[by], middle, date=model.is_date(by)
            )
            here = moderation.slopes([_allowed(model, by, at)], level).iloc[moderation.terms.index(term)]
            show.text(f"At this value: {coefficient_test(model, here, level)}.")
            chart = estimates.with_chosen_slope(chart, here)
        show.results(table)
        if regions:
            show.bullets(regions)
    with right:
        show.chart(chart)


def _parts(_model: Model, moderation: Moderation, term: str, level: float) -> tuple[Chart, Table, list[str]]:
    """With the model among the arguments, the cache lets go of these along with it."""
    regions = region_sentences(moderation, level, term) if moderation.is_continuous else []
    return estimates.slope_chart(moderation, term, level), slopes_table(moderation, None, level), regions


def _allowed(model: Model, by: str, value: float) -> float:
    """A slider's ends are round numbers, which may lie beyond the data."""
    low, high = model.ranges[by]
    return min(max(value, low), high)
