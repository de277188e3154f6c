"""Where gaps in some columns give the models of a table different rows, the step that gives them the same."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from core.data.dataset import Dataset
from core.data.describing import missing_costs
from core.data.selection import NotMissing
from core.work.document import Document, Kept, unused_name

from ..render import show
from ..state import models
from ..state.cache import cached
from ..state.data import rows_of
from ..state.session import session
from ..state.steps import take_step

_LABEL = "Use the same rows"


def offer(chosen: Mapping[str, Kept]) -> None:
    """`chosen` is by the ids of `models.on_offer`."""
    first, *others = chosen.values()
    if any(model.selection != first.selection for model in others):
        return
    sizes = {model_id: models.entry_of(model)[2].n for model_id, model in chosen.items()}
    if len(set(sizes.values())) == 1:
        return
    columns = dict.fromkeys(name for model in chosen.values() for name in model.spec.columns)
    gappy, complete = cached(_gaps, rows_of(first.selection), tuple(columns))
    if not 0 < complete <= min(sizes.values()):  # rows were lost to something else, such as the log of 0
        return
    larger = {model_id for model_id, size in sizes.items() if size > complete}

    def changed(old: Document) -> Document:
        new, ids = old, []
        for model_id, model in chosen.items():
            if model_id in larger:
                copy = _without_gaps(model, gappy, unused_name(f"{model.name} (same rows)", new.names))
                new = new.keeping(copy)
            ids.append(f"kept:{copy.name}" if model_id in larger else model_id)
        return new.with_settings(session().page, {"models": ids})

    with st.container(horizontal=True, vertical_alignment="center"):
        show.note(f"Missing values give these models different rows. {complete:,} rows are complete for all.")
        hint = "Keeps a copy of each larger model, fitted to the complete rows only."
        st.button(_LABEL, help=hint, on_click=take_step, args=[_LABEL, changed])


def _gaps(data: Dataset, columns: tuple[str, ...]) -> tuple[list[str], int]:
    costs, complete = missing_costs(data.frame, columns)
    return list(costs.column[costs.missing > 0]), complete


def _without_gaps(model: Kept, gappy: list[str], name: str) -> Kept:
    """Its own columns are filtered too, or its note would count its rows out of a total that no other has."""
    added = map(NotMissing, gappy)
    selection = replace(model.selection, filters=(*model.selection.filters, *added))
    return replace(model, name=name, selection=selection)
