"""Whether the model can be trusted, beside its headline. A click opens the checks."""

from collections import Counter
from typing import Literal

import streamlit as st

from core.checks import run_checks
from core.messages import FitlineError, counted
from core.model.model import Model

from ...runtime import live
from ...state.cache import cached, is_cached
from ...state.session import session
from ...state.slots import view
from ...state.waiting import part_of_page

# Beyond these the checks take seconds, so they wait to be asked for.
_MOST_CELLS, _MOST_COEFFICIENTS = 30_000_000, 300
_ICONS = {
    "ok": "check_circle",
    "caution": "warning",
    "problem": "error",
    "pending": "hourglass",
    "unknown": "fact_check",
}
Tone = Literal["ok", "caution", "problem", "pending", "unknown"]
_UNASKED: tuple[Tone, str] = "unknown", "Run the checks"


def _waits_for_rest(model: Model) -> bool:
    """A drag makes a model at every step. Only the last is checked, once the slider rests."""
    return session().dragging and _is_quick(model) and not is_cached(run_checks, model)


def draw() -> None:
    """Call after the charts and sliders, so that none of them waits for it."""
    drawn = session().drawn
    if drawn.verdict is None or "checks" not in drawn.tabs:
        return
    place, model = drawn.verdict
    tone, label = _UNASKED
    with part_of_page():
        tone, label = _verdict(model)

    def button() -> None:
        st.button(
            label, f"verdict-{tone}", on_click=_open, icon=f":material/{_ICONS[tone]}:", width="stretch"
        )

    with place:
        live.control((tone, label), button)


def _verdict(model: Model) -> tuple[Tone, str]:
    if _waits_for_rest(model):
        return "pending", "Checks pending"
    if not (_is_quick(model) or is_cached(run_checks, model)):
        return _UNASKED
    try:
        counts = Counter(check.verdict for check in cached(run_checks, model))
    except FitlineError:
        return "unknown", "See the checks"
    if counts["problem"] and counts["caution"]:
        return "problem", f"{counted(counts['problem'], 'problem')}, {counted(counts['caution'], 'caution')}"
    if counts["problem"]:
        return "problem", counted(counts["problem"], "problem")
    if counts["caution"]:
        return "caution", counted(counts["caution"], "caution")
    return "ok", f"{counted(counts['ok'], 'check')} passed"


def _is_quick(model: Model) -> bool:
    width = len(model.coefficient_names)
    return width <= _MOST_COEFFICIENTS and model.n * width <= _MOST_CELLS


def _open() -> None:
    view("tab").change("checks", "")
    session().scrolls += 1
