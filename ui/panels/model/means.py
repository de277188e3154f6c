"""Adjusted means, and the differences between them."""

import streamlit as st

from core.model.model import Model
from core.reporting.model_tables import means_table, pairs_table

from ...charts.estimates import means_chart
from ...render import show
from ...state.cache import cached
from ...widgets import pickers
from ...widgets.controls import hidden


def means(model: Model, level: float) -> None:
    with hidden(len(model.levels) == 1):
        name = pickers.column("pairs", "The levels of", list(model.levels), width=300)
    show.heading("Adjusted means (estimated marginal means)")
    left, right = st.columns([5, 4])
    with left:
        show.results(cached(means_table, model, name, level))
    with right:
        show.chart(cached(means_chart, model, name, level))
    show.heading("Differences between levels (post-hoc)")
    show.results(cached(pairs_table, model, name, level))
