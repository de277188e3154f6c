"""The question that a column of a few whole numbers raises: are they amounts, or do they stand for groups?"""

from collections.abc import Iterable

import streamlit as st

from core.messages import listed, quoted
from core.specs.spec import Spec

from ...render import show
from ...state.data import roles
from ...state.session import document
from ...state.steps import PAGE
from .columns import change


def in_model(spec: Spec) -> None:
    """A predictor that has a logarithm or powers, or is named as categories, has had its answer."""
    ask(name for name in spec.predictors if name in spec.parts)


def ask(names: Iterable[str]) -> None:
    """One at a time. The samples' columns are known to be what they seem."""
    if document().sample is not None:
        return
    open_questions = [(name, codes) for name in names if (codes := roles().codes(name))]
    if not open_questions:
        return
    name, codes = open_questions[0]
    with st.container(horizontal=True, vertical_alignment="center", key="codes"):
        show.note(
            f"{quoted(name)} holds only {listed(codes, 9)}. Numbers or categories? "
            "Choose categories if these are codes for groups.",
            "caution",
        )
        for kind, label in (("category", "Categories"), ("number", "Numbers")):
            step = f"Change the type of {quoted(name)}"
            st.button(label, f"codes {kind}", on_click=change, args=[step, name, PAGE], kwargs={"kind": kind})
