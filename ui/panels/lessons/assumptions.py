"""The four assumptions of the normal linear model, and the sliders that break them."""

from dataclasses import replace

import streamlit as st

from core.checks import run_checks
from core.messages import FitlineError
from core.model.model import Model

from ...charts import palette
from ...charts.fits import check_chart
from ...render import markup, show
from ...render.tiles import in_grid
from ...state.cache import cached
from ...state.simulation import flaw_dial, simulation
from ...widgets.slider import dial_slider

# A check's key, the assumption that it tests, the flaw that breaks it, and that slider's label.
_ASSUMPTIONS = (
    ("curvature", "Linearity", "curvature", "Bend the truth"),
    ("normality", "Normality", "skew", "Skew the noise"),
    ("variance", "Equal variance", "unequal_variance", "Let the noise grow with x"),
    ("order", "Independence", "correlated_errors", "Tie each error to the last"),
)


def assumptions(model: Model) -> None:
    found = {check.key: check for check in cached(run_checks, model)}
    if not any(key in found for key, *_ in _ASSUMPTIONS):
        raise FitlineError("There are too few rows to judge the assumptions.")
    for key, name, flaw, label in in_grid(_ASSUMPTIONS, 2):
        check = found.get(key)
        st.html(
            markup.heading(name) if check is None else markup.verdict(check.verdict, check.caveat or name)
        )
        if simulation():
            dial_slider(flaw_dial(flaw, label), colour=palette.ALERT)
        if check is None:
            show.caption("These rows cannot show it.")
        else:
            show.chart(replace(check_chart(check), caption=check.finding))
