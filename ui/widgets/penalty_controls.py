"""The controls of a model's penalty."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from core.data.dataset import Dataset
from core.design.rows import usable_rows
from core.specs import editing
from core.specs.spec import Penalty, Spec

from ..state.cache import cached
from ..state.data import current_data
from ..state.slots import Draft, SpecPart
from .controls import hidden, switch
from .slider import slider


def part(draft: Draft, name: str, field: str) -> SpecPart:
    """One field of the model's penalty. An alpha that the user sets is no longer tuned."""

    def edit(spec: Spec, value: object) -> Spec:
        if spec.penalty is None:
            return spec
        changes = {field: value, "tuned": None} if field == "alpha" else {field: value}
        return replace(spec, penalty=replace(spec.penalty, **changes))  # type: ignore[arg-type]

    return draft.part(name, lambda spec: spec.penalty and getattr(spec.penalty, field), edit)


def _ridge_part(draft: Draft, first_alpha: Callable[[Spec], float]) -> SpecPart:
    def edit(spec: Spec, on: bool) -> Spec:
        return editing.with_penalty(spec, spec.penalty or Penalty(first_alpha(spec), 0) if on else None)

    return draft.part("ridge", lambda spec: spec.penalty is not None, edit)


def mix_slider(slot: SpecPart) -> None:
    slider(slot, "Ridge 0 … lasso 1", 0, 1, 1, step=0.05, help="l1_ratio: between them is the elastic net.")


def standardise_switch(draft: Draft) -> None:
    hint = "Penalise each predictor per SD, so that units do not matter. Results stay in your units."
    switch(part(draft, "standardise", "standardize"), "Standardise", help=hint)


def ridge_if_any(draft: Draft) -> None:
    """For a page on which only a remedy, a kept model or a link brings a ridge."""
    with hidden():
        if not switch(_ridge_part(draft, lambda _: 0.1), "Ridge penalty"):
            return
    slider(part(draft, "alpha", "alpha"), "Ridge alpha", 1e-4, 100, 0.1, log=True)
    remove = partial(draft.step, "Remove the ridge", partial(editing.with_penalty, penalty=None))
    st.button("Remove the ridge", type="tertiary", on_click=remove)
    standardise_switch(draft)


def logistic_ridge(draft: Draft) -> SpecPart:
    """Whether there is a ridge. It starts at C = 1."""
    return _ridge_part(draft, lambda spec: 1 / _total_weight(spec))


def c_slider(draft: Draft) -> None:
    """The model holds alpha. C is another way to say it, for these rows."""
    total, alpha = _total_weight(draft.spec), part(draft, "alpha", "alpha")
    with hidden():  # for links
        slider(alpha, "Alpha", 1e-4 / total, 1e5 / total, 1 / total, log=True)
    c = draft.part(
        "c",
        lambda spec: 1 / (total * strength) if (strength := alpha.read(spec)) else None,
        lambda spec, value: alpha.edit(spec, 1 / (total * value)),
    )
    hint = "As in scikit-learn: the smaller C, the stronger the penalty."
    slider(c, "C", 1e-5, 1e4, 1, log=True, help=hint)


def _total_weight(spec: Spec) -> float:
    return cached(_weigh, current_data(), replace(spec, penalty=None))


def _weigh(data: Dataset, spec: Spec) -> float:
    rows, _ = usable_rows(data.frame, spec)
    precisions = 1.0 if spec.weights is None else rows.numbers(spec.weights) ** spec.weight_power
    cases = np.ones(rows.n) if spec.frequencies is None else rows.numbers(spec.frequencies)
    return float((precisions * cases).sum())
