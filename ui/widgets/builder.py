"""The controls that edit a model of any terms."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations

import streamlit as st

from core.data.dataset import Dataset
from core.design.rows import Columns, Rows
from core.messages import FitlineError
from core.specs import editing
from core.specs.spec import Spec, family_of
from core.specs.terms import MAX_DEGREE
from core.work.document import Document

from ..state.cache import cached
from ..state.data import current_data, roles
from ..state.session import session
from ..state.slots import Draft, SpecPart
from . import new_column, pickers
from .controls import choose, choose_many, hidden, menu, switch

CODINGS = {"dummy": "Dummy", "one_hot": "One-hot", "integer": "Integer", "binary": "Binary"}
_MOST_TO_CROSS, _MOST_TO_TRIPLE, _MOST_BASELINES = 40, 10, 300


def levels_of(data: Dataset, name: str) -> list[str]:
    if name not in data.frame.columns:
        return []
    columns = Columns(data.frame)
    present = columns.categories(name)[0] >= 0
    return list(Rows(columns, None if present.all() else present.nonzero()[0]).level_counts(name))


def yes_or_no(response: str, predictors: tuple[str, ...]) -> Spec:
    """A logistic model of the response's last level."""
    levels = cached(levels_of, current_data(), response)
    if not levels:
        raise FitlineError("The response is blank in every row that the filters keep.")
    return Spec(response, predictors, "binomial", event=levels[-1])


def response(
    draft: Draft, options: list[str], first_for: Callable[[str], Spec], width: int = pickers.NARROW
) -> None:
    """`first_for` gives a response's first model. Its predictors follow, until the user picks their own."""

    def with_response(spec: Spec, name: str) -> Spec:
        if name == (old := spec.response_column) or name not in options:
            return spec
        fresh = first_for(name)
        edited = editing.with_response(spec, name)
        is_default = not edited.terms or (old in options and spec.terms == first_for(old).terms)
        terms = fresh.terms if is_default else edited.terms
        edited = replace(edited, family=fresh.family, event=fresh.event, terms=terms)
        # A first model may name, as a predictor, a column that has another role.
        if is_default:
            edited = editing.with_exposure(editing.with_group(edited, edited.group), edited.exposure)
        return edited

    name = pickers.response(draft, options, with_response, width)
    if family_of(draft.spec).has_classes:
        levels = cached(levels_of, current_data(), name)
        part = draft.part("event", lambda spec: spec.event, lambda spec, event: replace(spec, event=event))
        hint = "The model gives the probability of this value, against all the others."
        choose(part, "Event", levels, levels[-1] if levels else None, width=130, help=hint)


def predictors(draft: Draft, options: list[str]) -> list[str]:
    part = draft.part("xs", lambda spec: list(spec.predictors), editing.with_predictors)
    taken = draft.spec.response_column, draft.spec.group
    chosen = pickers.columns(part, "Predictors", [name for name in options if name not in taken])
    if options == roles().predictors:  # a page that takes only some types could not use every new column
        _new_predictor(draft)
    return chosen


def _new_predictor(draft: Draft) -> None:
    def with_it(old: Document, name: str) -> Document:
        return old.with_model(
            session().page, editing.with_predictors(draft.spec, [*draft.spec.predictors, name])
        )

    if st.button(
        "New predictor",
        "new-predictor",
        icon=":material/add:",
        help="Make a new column, and add it as a predictor.",
    ):
        new_column.dialog(with_it)


def terms_menu(draft: Draft, *, with_groups: bool = False) -> None:
    with menu("terms", "Terms", "function"):
        if family_of(draft.spec).has_dispersion:
            part = draft.part(
                "log_y", lambda spec: spec.response != spec.response_column, editing.with_logged_response
            )
            switch(part, "Take the log of the response")
        _shapes(draft)
        _interactions(draft)
        plain_numbers = set(roles().numbers) - set(editing.factors(draft.spec))
        for name in draft.spec.predictors:
            if name not in plain_numbers:
                baseline(draft, name, f"Baseline of {name}")
                _coding(draft, name)
        switch(
            draft.part(
                "intercept", lambda spec: spec.intercept, lambda spec, on: replace(spec, intercept=on)
            ),
            "Intercept",
        )
        if with_groups:
            _groups(draft)
        _weights(draft)


def baseline(draft: Draft, name: str, label: str) -> None:
    def read(spec: Spec) -> object:
        return editing.baseline(spec, name)

    if levels := cached(levels_of, current_data(), name)[:_MOST_BASELINES]:
        part = draft.part(
            f"baseline:{name}", read, lambda spec, level: editing.with_baseline(spec, name, level)
        )
        choose(part, label, levels)


def _coding(draft: Draft, name: str) -> None:
    """Only a model from the Categorical page, or a link, brings another coding than dummies."""
    part = draft.part(
        f"coding:{name}",
        lambda spec: spec.codings.get(name, "dummy"),
        lambda spec, coding: editing.with_coding(spec, name, coding),
    )
    with hidden(name not in draft.spec.codings):
        choose(part, f"Coding of {name}", list(CODINGS), shown=CODINGS.__getitem__)


def _shapes(draft: Draft) -> None:
    numeric = set(roles().numbers)
    numbers = [name for name in draft.spec.predictors if name in numeric]
    part = draft.part(
        "categories",
        lambda spec: [name for name in editing.factors(spec) if name in numeric],
        partial(editing.with_categories, among=list(numeric)),
    )
    as_category = pickers.columns(part, "Numbers to treat as categories", numbers)
    numbers = [name for name in numbers if name not in as_category]
    pickers.columns(draft.part("logs", editing.logged, editing.with_logged), "Take the log of", numbers)
    part = draft.part("powers", lambda spec: list(editing.degrees(spec)), editing.with_powers_of)
    for name in pickers.columns(part, "Add powers of", numbers):
        choose(_degree_part(draft, name), f"Highest power of {name}", range(2, MAX_DEGREE + 1))
    part = draft.part("splines", lambda spec: list(editing.splines(spec)), editing.with_splines_of)
    hint = "A smooth curve that stays calm at the ends, where high powers swing (a natural cubic spline)."
    for name in pickers.columns(part, "Use a spline for", numbers, help=hint):
        choose(_spline_part(draft, name), f"Degrees of freedom (df) of {name}", range(2, MAX_DEGREE + 1))


def _spline_part(draft: Draft, column: str) -> SpecPart:
    return draft.part(
        f"df:{column}",
        lambda spec: editing.splines(spec).get(column),
        lambda spec, df: editing.with_spline(spec, column, df),
    )


def _degree_part(draft: Draft, column: str) -> SpecPart:
    return draft.part(
        f"degree:{column}",
        lambda spec: editing.degrees(spec).get(column, 1),
        lambda spec, degree: editing.with_degree(spec, column, int(degree)),
    )


def _interactions(draft: Draft) -> None:
    names = sorted(draft.spec.predictors)
    sizes = [size for size, most in ((2, _MOST_TO_CROSS), (3, _MOST_TO_TRIPLE)) if len(names) <= most]
    choose_many(
        draft.part("interactions", editing.interactions, editing.with_interactions),
        "Interactions",
        [list(product) for size in sizes for product in combinations(names, size)],
        shown=" × ".join,
        tidied=lambda parts: sorted(map(str, parts)) if isinstance(parts, list) else parts,
        help="Lets one predictor's effect depend on another.",
    )


def _groups(draft: Draft) -> None:
    pickers.optional_column(
        pickers.optional_part(draft, "group", lambda spec: spec.group, editing.with_group),
        "Groups (random intercept)",
        [name for name in roles().predictors if name != draft.spec.response_column],
        help="For rows that come in groups, such as pupils in schools or repeated measures of one person. "
        "Each group gets its own level: a mixed, or multilevel, model.",
    )


def _weights(draft: Draft) -> None:
    pickers.optional_column(
        pickers.optional_part(draft, "weights", lambda spec: spec.weights_name, editing.with_weights),
        "Precision weights",
        pickers.other_numbers(draft.spec),
        help="A row with twice the weight has half the variance. They are not counts or survey weights.",
    )
    pickers.frequency_weights(draft)
