"""Choosing a response and one predictor, and the options of inference."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.formatting import percent
from core.specs.editing import with_columns
from core.specs.spec import Spec
from core.specs.terms import Term
from core.work.document import Kept

from ..state import defaults, models
from ..state.data import roles
from ..state.slots import Draft
from .controls import choose, hidden, menu

LEVELS = (0.8, 0.9, 0.95, 0.99, 0.999)
ERRORS = {"classical": "Classical", "HC1": "Robust (HC1)", "HC3": "Robust (HC3)", "clustered": "Clustered"}
NONE = "(none)"  # the id of no column, as a link spells it
NARROW = 190


def row() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom", wrap=False)


def column_or_none(name: str) -> str:
    return "None" if name == NONE else name


def response(draft: Draft, options: list[str], edit: Callable[[Spec, str], Spec], width: int = NARROW) -> str:
    part = draft.part("y", lambda spec: spec.response_column, edit)
    return choose(part, "Response", options, width=width, help="The column to predict.")


def numeric_pair(term: Callable[[str], Term] = str) -> Draft:
    """A response and one predictor, both numbers. `term` is what the predictor starts as."""

    def first() -> Spec:
        name = defaults.numeric_response()
        return Spec(name, (term(defaults.numeric_predictor(name)),))

    def with_response(spec: Spec, name: str) -> Spec:
        old, (predictor,) = spec.response_column, spec.predictors
        is_default = predictor == defaults.numeric_predictor(old)
        moved = {predictor: defaults.numeric_predictor(name)} if is_default or predictor == name else {}
        return with_columns(spec, {old: name, **moved})

    draft = Draft(first)
    chosen = response(draft, roles().numbers, with_response)
    part = draft.part(
        "x",
        lambda spec: spec.predictors[0],
        lambda spec, name: with_columns(spec, {spec.predictors[0]: name}),
    )
    choose(part, "Predictor", [name for name in roles().numbers if name != chosen], width=NARROW)
    return draft


def model() -> Kept:
    """One of the kept models, or of those on the pages."""
    offered, start = models.on_offer()
    model_id = choose(
        "model", "Model", list(offered), start, shown=lambda each: offered[each].name, width=260
    )
    return models.retuned(offered[model_id])


def confidence_level(width: Any = "stretch") -> float:
    return choose("data.level", "Confidence level", LEVELS, 0.95, shown=percent, width=width)


def level_in_force() -> float:
    """For a page without the control."""
    with hidden():
        return confidence_level()


def inference_menu(draft: Draft) -> float:
    """Gives the confidence level."""
    with menu("intervals", "Intervals", "tune"):
        level = confidence_level()
        if draft.spec.penalty is None:
            _errors(draft)
        return level


def _errors(draft: Draft) -> None:
    def with_errors(spec: Spec, kind: str) -> Spec:
        if kind != "clustered":
            return replace(spec, errors=kind, cluster=None)
        return replace(
            spec, errors="classical", cluster=spec.cluster or [*roles().level_counts, *roles().predictors][0]
        )

    choose(
        draft.part("errors", lambda spec: spec.errors if spec.cluster is None else "clustered", with_errors),
        "Standard errors",
        list(ERRORS),
        shown=ERRORS.__getitem__,
        help="Robust errors allow unequal variance. Clustered errors also allow related rows within a group.",
    )
    if draft.spec.cluster is not None:
        part = draft.part(
            "cluster", lambda spec: spec.cluster, lambda spec, name: replace(spec, cluster=name)
        )
        choose(part, "Cluster by", roles().predictors)
