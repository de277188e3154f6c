"""Tests of whole terms, overlap, differences between levels, and the bootstrap."""

import streamlit as st

from core.formatting import percent
from core.inference import (
    STANDARDIZED_CONVENTION,
    bootstrap,
    standardized,
    variance_inflation,
    variance_shares,
)
from core.messages import FitlineError
from core.model.dates import in_periods
from core.model.labels import with_labels
from core.model.model import Model
from core.reporting.frames import NOTES
from core.wording import describe_errors

from ...charts import categories
from ...render import show, tables
from ...render.glossary import GLOSSARY
from ...render.markup import TERMS
from ...state.cache import cached
from ...state.session import session
from ...state.slots import view
from ...widgets.controls import segments
from ...widgets.slider import whole_slider
from .means import means

DRAWS = 1000


def tests(model: Model, level: float) -> None:
    if not model.has_terms:
        raise FitlineError("Choose a predictor, and its tests appear here.")
    views = {
        "terms": ("Terms (ANOVA)", _terms),
        "shares_of_r": ("Shares of R²", _shares),
        "levels": ("Means and post-hoc", means),
        "standardised": ("Standardised", _standardised),
        "bootstrap": ("Bootstrap", _bootstrap),
    }
    if not model.levels or "adjusted_means" in session().drawn.tabs:  # a page may give them a tab
        del views["levels"]
    if not (model.has_sums_of_squares and model.has_refits):
        del views["shares_of_r"]
    if not model.has_refits:
        del views["bootstrap"]
    _, panel = views[segments(view("test"), "Show", {name: label for name, (label, _) in views.items()})]
    panel(model, level)


def _terms(model: Model, level: float) -> None:
    table = tables.term_tests(model)
    with show.explained():
        if len(model.anova) > 1:
            inflation = cached(variance_inflation, model).drop_duplicates("term").set_index("term")
            vif, tested = GLOSSARY["vif"], model.anova.term
            table[vif.label], table["Interval widened by"] = (
                tested.map(inflation[name]) for name in ("vif", "se_factor")
            )
            table.attrs[TERMS][vif.label] = vif
            table.attrs[NOTES].append("For a term with several coefficients the VIF is the generalised one.")
    show.table("Tests of terms", table)


def _shares(model: Model, level: float) -> None:
    shares = with_labels(model, cached(variance_shares, model))
    left, right = st.columns([2, 3])
    with left:
        show.table("Shares of R²", tables.headed(shares, {"term": "Term", **tables.terms("share")}), 3)
    with right:
        top = shares.nlargest(categories.MOST_ROWS, "share")
        show.chart(categories.bars("Shares of R²", list(top.term), top.share, "Share of R²"))
    orders = shares.attrs.get("orders")
    if orders:
        show.caption(f"The shares add up to R². They average {orders:,} random orders of the terms.")
    else:
        show.caption("The shares add up to R².")


def _standardised(model: Model, level: float) -> None:
    table = tables.headed(cached(standardized, model, level), tables.estimate_headings(model, level))
    table.attrs[NOTES] = [describe_errors(model)]
    show.table("Standardised coefficients", table)
    show.caption(STANDARDIZED_CONVENTION)


def _bootstrap(model: Model, level: float) -> None:
    with st.container(width=260):
        seed = whole_slider("bootstrap_seed", "Seed", 0, 100, 0)
    found = cached(bootstrap, model, DRAWS, seed, level)
    ends = {f"conf_{end}": f"{percent(level)} {end}" for end in ("low", "high")}
    table = tables.headed(
        in_periods(model, with_labels(model, found.intervals)),
        {"term": "Term", **tables.terms("estimate"), "std_error": "Bootstrap SE", **ends},
    )
    show.table(
        "Bootstrap intervals",
        table.assign(**{"SE by formula": in_periods(model, model.coefficients).std_error}),
    )
    show.caption(found.method)
