"""The controls that hold predictors at chosen values."""

from collections.abc import Iterable, Sequence

import numpy as np
import streamlit as st

from core.formatting import day, exact
from core.messages import listed
from core.model.curves import Held, common_levels, determined_values, typical_values
from core.model.model import Model
from core.wording.finding import leading_predictor

from ...render import show
from ...state import defaults
from ...state.cache import cached
from ...state.simulation import preset
from ...state.slots import setting
from ...widgets import pickers
from ...widgets.controls import choose, hidden
from ...widgets.slider import slider

MOST_AT_ONCE = 12
_MOST_PICKED, _MOST_STATED = 24, 30
_MOST_LEVELS_TO_PICK = 500


def some_of(columns: Sequence[str]) -> list[str]:
    """All of them, or of very many those that the user picks."""
    names = list(columns)
    if len(names) <= MOST_AT_ONCE:
        return names
    picked = pickers.columns("shown", f"Predictors to show, of {len(names):,}", names, names[:8])
    if len(picked) > _MOST_PICKED:
        show.caption(f"Only the first {_MOST_PICKED} are shown.")
    return picked[:_MOST_PICKED]


def hold(
    model: Model, names: Iterable[str], room: float = 0, among: tuple[str, ...] | None = None
) -> dict[str, float | str]:
    """A control for each of these. The rest of `among`, or of the predictors, stay as set or else typical."""
    usual = cached(_typical_of_all, model)
    held = {name: usual[name] for name in among or model.spec.predictors}
    with hidden():
        held |= {name: hold_one(model, name, room) for name in held if _is_set(name)}
    return held | {name: hold_one(model, name, room) for name in names}


def vary_and_hold(model: Model) -> tuple[str, dict[str, float | str]]:
    """The predictor for a chart's x axis, and the controls that hold them all."""
    names, response = model.inputs.varied, model.response
    sliding = {name for name in names if name in model.inputs.ranges} - set(model.inputs.yes_or_no)
    # The chart shows what the headline tells. A simulation's drag would make that jump between predictors.
    leading = None if preset() else cached(leading_predictor, model)
    first = leading if leading in sliding else defaults.strongest(response, sliding)
    varied = pickers.column("vary", "On the x axis", names, first)
    # Sliders before pickers, and the strongest first, so that the top one visibly moves the chart.
    places = {name: at for at, name in enumerate(defaults.promising(response))}
    others = [name for name in names if name != varied]
    others.sort(key=lambda name: (name not in sliding, places.get(name, len(places))))
    shown = [*others[:MOST_AT_ONCE], varied]
    held = hold(model, shown, among=names)
    if unseen := hidden_values(model, held, shown):
        show.caption(unseen)
    return varied, held


def hold_setting(model: Model) -> dict[str, float | str]:
    """Controls for what a prediction needs beside the predictors: its exposure, or its group."""
    exposure, group = model.spec.exposure, model.spec.group
    if exposure is not None and exposure not in model.inputs.originals:
        usual, most = cached(_middle_and_most, model, exposure)
        with st.container(width=260):
            return {exposure: slider("exposure", exposure, 0, most, usual, open_ended=True)}
    if group is not None and group not in model.inputs.originals:
        labels: list[str | None] = [None, *model.groups["group"][:_MOST_LEVELS_TO_PICK]]
        label = choose("group", group, labels, shown=lambda each: each or "A new or typical group", width=260)
        return {} if label is None else {group: label}
    return {}


def _middle_and_most(model: Model, name: str) -> list[float]:
    return [float(each) for each in np.quantile(model.numbers(name), [0.5, 1], method="nearest")]


def hold_one(model: Model, name: str, room: float = 0, start: float | str | None = None) -> float | str:
    """With `room`, a slider reaches that share past the data, and its box takes any value."""
    inputs, key, title = model.inputs, f"at:{name}", model.codebook.title(name)
    usual = cached(_typical_of_all, model)[name] if start is None else start
    if isinstance(usual, str):
        return choose(key, title, cached(common_levels, model, name, _MOST_LEVELS_TO_PICK), usual)
    if name in inputs.yes_or_no:
        return choose(key, title, [0, 1], int(usual))
    if (values := cached(determined_values, model, name)) is not None:
        hint = "The curve has more bends than the rows determine, so it predicts only at their own values."
        shown = day if model.is_date(name) else exact
        return float(choose(key, title, values.tolist(), usual, shown=shown, help=hint))
    low, high = inputs.ranges[name]
    lowest, highest = low - room * (high - low), high + room * (high - low)
    lowest = max(lowest, low / 2) if low >= 0 else lowest
    return slider(key, title, lowest, highest, usual, date=model.is_date(name), open_ended=room > 0)


def _typical_of_all(model: Model) -> Held:
    return typical_values(model, {*model.spec.predictors, *model.inputs.originals})


def held_text(model: Model, name: str, value: float | str) -> str:
    if isinstance(value, str):
        return value
    return day(value) if model.is_date(name) else exact(value, 15 if _is_set(name) else 6)


def stated(model: Model, held: Held, names: Iterable[str]) -> str:
    values = (f"{model.codebook.label(name)} = {held_text(model, name, held[name])}" for name in names)
    return listed(values, _MOST_STATED)


def conditions(model: Model, held: Held, *drawn: str | None) -> str:
    """For a picture, which has no controls beside it. `drawn` are the predictors that vary in it."""
    fixed = [name for name in held if name not in drawn]
    return f"The fit is drawn at {stated(model, held, fixed)}." if fixed else ""


def hidden_values(model: Model, held: Held, shown: Sequence[str]) -> str:
    """States the predictors that have no control on screen."""
    rest, sentences = [name for name in held if name not in shown], []
    if own := [name for name in rest if _is_set(name)]:
        sentences.append(f"Not shown, and still as you set them: {stated(model, held, own)}.")
    if typical := [name for name in rest if not _is_set(name)]:
        sentences.append(
            f"Not shown, and at their median or commonest value: {stated(model, held, typical)}."
        )
    return " ".join(sentences)


def _is_set(name: str) -> bool:
    return setting(f"at:{name}") is not None
