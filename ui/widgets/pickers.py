"""Choosing columns and models, and the options of inference."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.formatting import percent
from core.messages import quoted
from core.specs.editing import uses_method, with_columns, with_errors, with_frequencies, with_method
from core.specs.spec import Spec, method_of
from core.specs.terms import Term
from core.work.document import Kept

from ..render.markup import inert, paragraph
from ..state import defaults, models
from ..state.data import current_data, roles
from ..state.session import session
from ..state.slots import Draft, Slot, SpecPart
from .controls import choose, choose_many, hidden, menu, switch

LEVELS = (0.8, 0.9, 0.95, 0.99, 0.999)
ERRORS = {
    "classical": "Classical",
    "HC1": "Robust (HC1)",
    "HC3": "Robust (HC3)",
    "clustered": "Clustered",
    "HAC": "Newey-West (HAC)",
}
_METHODS = {
    "huber": ("Resist outliers (Huber)", "Robust regression: rows far from the fit count less."),
    "firth": ("Reduce bias (Firth)", "For few events, or separation. Every estimate stays finite."),
}
NONE = "(none)"  # the id of no column, as a link spells it
NARROW = 190


def row() -> DeltaGenerator:
    drawn = session().drawn
    drawn.picker_rows += 1
    key = "pickers" if drawn.picker_rows == 1 else f"pickers-{drawn.picker_rows}"
    return st.container(horizontal=True, vertical_alignment="bottom", key=key)


def column_or_none(name: str) -> str:
    return "None" if name == NONE else namer()(name)


def namer() -> Callable[[str], str]:
    """Results show a column's label, so lists give both. A chosen predictor shows only the first line."""
    book = roles().codebook
    labels = {each.name: each.label for each in book.columns if each.label and each.label != each.name}
    return lambda name: f"{name} \n· {labels[name]}" if name in labels else name


def column(
    place: str | Slot, label: str, names: Sequence[str], default: str | None = None, **look: Any
) -> str:
    return choose(place, label, names, default, shown=namer(), **look)


def columns(
    place: str | Slot, label: str, names: Sequence[str], default: Sequence[str] = (), help: str | None = None
) -> list[str]:
    return choose_many(place, label, names, default, shown=namer(), help=help)


def optional_column(
    place: str | Slot,
    label: str,
    names: Sequence[str],
    default: str | None = None,
    none: str = "None",
    **look: Any,
) -> str | None:
    """`none` is what the user reads for no column."""
    named = namer()
    chosen = choose(
        place,
        label,
        [NONE, *names],
        default,
        shown=lambda name: none if name == NONE else named(name),
        **look,
    )
    return None if chosen == NONE else chosen


def other_numbers(spec: Spec) -> list[str]:
    return [name for name in roles().numbers if name != spec.response_column]


def response(draft: Draft, options: list[str], edit: Callable[[Spec, str], Spec], width: int = NARROW) -> str:
    part = draft.part("y", lambda spec: spec.response_column, edit)
    return column(part, "Response", options, width=width, help="The column to predict.")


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

    draft = Draft(first, numbers=lambda spec: spec.predictors)
    response(draft, roles().numbers, with_response)
    part = draft.part(
        "x",
        lambda spec: spec.predictors[0],
        lambda spec, name: with_columns(spec, {spec.predictors[0]: name}),
    )
    column(part, "Predictor", other_numbers(draft.spec), width=NARROW)
    return draft


def model(preferred: Sequence[str] = ()) -> Kept:
    """One of the kept models, or of those on the pages. It starts on one of the `preferred` ids, if any."""
    offered, start = models.on_offer()
    if start not in preferred:
        start = next((each for each in reversed(preferred) if each in offered), start)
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


def inference_menu(draft: Draft, *, method: str | None = None) -> float:
    """Gives the confidence level. `method` is the other way of fitting that the page offers."""
    declared = current_data().case_weight
    with menu("intervals", "Robust errors, intervals", "tune"):
        level = confidence_level()
        if method is not None:
            label, hint = _METHODS[method]
            switch(method_part(draft, method), label, help=hint)
        if (own := method_of(draft.spec).name) is not None:
            if not session().drawn.hidden:
                st.html(paragraph(f"{own} has its own standard errors.", "quiet"))
        elif draft.spec.penalty is None:
            _errors(draft)
        if "frequencies" not in session().drawn.spec_controls:  # the page has no Terms menu
            with hidden(declared is None and draft.spec.frequencies is None):
                frequency_weights(draft)
    if declared in roles().numbers and declared not in draft.spec.columns and draft.spec.frequencies is None:
        st.button(
            "Use the file's weights",
            type="primary",
            help=inert(
                f"The file says that {quoted(declared)} counts the cases in each row. SPSS would use it."
            ),
            on_click=lambda: draft.step(
                "Use the file's weights", lambda spec: with_frequencies(spec, declared)
            ),
        )
    return level


def method_part(draft: Draft, method: str) -> SpecPart:
    """Whether the model is fitted by this method."""
    return draft.part(
        method,
        partial(uses_method, method=method),
        lambda spec, on: with_method(spec, method if on else None),
    )


def optional_part(
    draft: Draft, key: str, read: Callable[[Spec], str | None], write: Callable[[Spec, str | None], Spec]
) -> SpecPart:
    return draft.part(
        key,
        lambda spec: read(spec) or NONE,
        lambda spec, name: write(spec, None if name == NONE else name),
    )


def frequency_weights(draft: Draft) -> None:
    optional_column(
        optional_part(draft, "frequencies", lambda spec: spec.frequencies, with_frequencies),
        "Frequency weights",
        other_numbers(draft.spec),
        help="How many cases each row stands for. The result is that of the table with its rows repeated.",
    )


def _errors(draft: Draft) -> None:
    def with_kind(spec: Spec, kind: str) -> Spec:
        if kind == "clustered":
            return with_errors(spec, cluster=spec.cluster or [*roles().level_counts, *roles().predictors][0])
        dates = (name for name in (*spec.predictors, *roles().kinds) if roles().kinds.get(name) == "date")
        return with_errors(spec, kind, time=next(dates, None) if kind == "HAC" else None)

    choose(
        draft.part("errors", lambda spec: spec.errors if spec.cluster is None else "clustered", with_kind),
        "Standard errors",
        list(ERRORS),
        shown=ERRORS.__getitem__,
        help="Robust errors allow unequal variance. Clustered errors also allow related rows within a group, "
        "and Newey-West errors related rows that are near in time.",
    )
    if draft.spec.cluster is not None:
        part = draft.part(
            "cluster", lambda spec: spec.cluster, lambda spec, name: replace(spec, cluster=name)
        )
        column(part, "Cluster by", roles().predictors)
    if draft.spec.errors == "HAC":
        part = optional_part(
            draft, "time", lambda spec: spec.time, lambda spec, name: replace(spec, time=name)
        )
        optional_column(part, "In order of", other_numbers(draft.spec), none="The table's rows")
