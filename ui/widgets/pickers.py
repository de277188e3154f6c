"""Choosing columns, and the options of inference."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.data.roles import Roles
from core.data.samples import SAMPLES
from core.formatting import percent
from core.messages import FitlineError, quoted

from ..state.session import cached, session
from ..state.sources import roles, simulation
from .controls import choose, menu

LEVELS = (0.8, 0.9, 0.95, 0.99, 0.999)
ERRORS = {"classical": "Classical", "HC1": "Robust (HC1)", "HC3": "Robust (HC3)", "clustered": "Clustered"}
NONE = "(none)"
NARROW = 190


def row() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom", wrap=False)


def usual_response() -> str | None:
    sample = SAMPLES.get(session().source)
    return sample.response if sample else "y" if simulation() else roles().default_response()


def usual_predictors(response: str) -> list[str]:
    """A good first model."""
    sample, simulated = SAMPLES.get(session().source), simulation()
    if simulated and response == "y":
        return list(simulated.predictors)
    if sample and sample.response == response:
        return list(sample.predictors) or [name for name in roles().predictors if name != response]
    return cached(Roles.first_model, roles(), response)


def strongest(response: str, among: Sequence[str]) -> str | None:
    sample = SAMPLES.get(session().source)
    favourites = sample.predictors if sample and sample.response == response else ()
    return next(
        (name for name in (*favourites, *cached(Roles.ranked, roles(), response)) if name in among), None
    )


def numeric_response() -> str:
    numbers = roles().numbers
    if not numbers:
        raise FitlineError("This page needs a column of numbers to predict, and the data has none.")
    default = usual_response()
    default = default if default in numbers else roles().default_response()
    return choose("y", "Response", numbers, default, shared=True, width=NARROW, help="The column to predict.")


def numeric_pair() -> tuple[str, str]:
    """A response and one predictor, both numbers."""
    response = numeric_response()
    others = [name for name in roles().numbers if name != response]
    if not others:
        raise FitlineError(f"This page needs a second column of numbers, besides {quoted(response)}.")
    return response, choose("x", "Predictor", others, strongest(response, others), shared=True, width=NARROW)


def confidence_level(width: Any = "stretch") -> float:
    return choose("data.level", "Confidence level", LEVELS, 0.95, shown=percent, width=width)


def error_options() -> dict[str, Any]:
    """The arguments of Spec that say how standard errors are computed."""
    errors = choose(
        "errors",
        "Standard errors",
        list(ERRORS),
        shown=ERRORS.__getitem__,
        help="Robust errors allow unequal variance. Clustered errors also allow related rows within a group.",
    )
    if errors != "clustered":
        return {"errors": errors}
    names = roles().predictors
    return {"cluster": choose("cluster", "Cluster by", names, next(iter(roles().level_counts), None))}


def inference_menu() -> tuple[float, dict[str, Any]]:
    with menu("Intervals", "tune"):
        return confidence_level(), error_options()
