"""A search for the columns that a model should have."""

from dataclasses import replace

import streamlit as st

from core.data.dataset import Dataset
from core.folds import Folds
from core.formatting import number
from core.specs.spec import Spec
from core.suggestion import Suggestion, suggest
from core.wording.equation import equation
from core.work.document import Kept

from ..render import show, tables
from ..render.glossary import GLOSSARY
from ..render.markup import Figure, defined
from ..state import defaults, keeping
from ..state.cache import cached
from ..state.data import roles, rows_of
from ..widgets import pickers
from .model import stage

_MOST_SEARCHED = 30


def suggestion(like: Kept, folds: Folds) -> None:
    response = like.spec.response_column
    options = [name for name in roles().predictors if name != response]
    with pickers.row():
        names = pickers.columns(
            "searched", "Columns to consider", options, defaults.promising(response)[:_MOST_SEARCHED]
        )
    everything = replace(like.spec, terms=tuple(names), penalty=None, intercept=True)
    found = cached(_search, rows_of(like.selection), everything, folds)
    validation = found.validation
    error = f"{number(validation.error)} ± {number(validation.std_error, 2)}"
    figures = [
        defined(tables.held_out(validation.loss), error),
        Figure("Using the mean", number(validation.baseline_error)),
    ]
    stage.announce(st.container(), equation(found.model), figures)
    show.caption(
        "The whole search was repeated inside each fold, so this error comes from rows that it never saw."
    )
    for note in found.notes:
        show.note(note)
    headings = {"action": "Action", "terms": "Terms", **tables.terms("df"), "score": GLOSSARY["extended_bic"]}
    show.table("Steps of the search", tables.headed(found.steps, headings), 6)
    # It may have more rows than the search, which left out those with a gap in any column considered.
    suggested = replace(like, name="Suggested", spec=found.spec, page=None)
    with st.container(horizontal=True):
        st.button("Keep this model", type="primary", on_click=keeping.keep, args=[suggested])
        st.button("Open it on its page", on_click=keeping.reopen, args=[suggested])


def _search(data: Dataset, spec: Spec, folds: Folds) -> Suggestion:
    return suggest(data.frame, spec, folds)
