"""The one slider of every page. Unlike st.slider, it acts while it is dragged."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from . import live
from .controls import SHARED, key_of, stored
from .markup import asset
from .session import session


def slider(
    name: str,
    label: str,
    low: float,
    high: float,
    default: float,
    *,
    step: float | None = None,
    log: bool = False,
    date: bool = False,
    playable: bool = False,
    colour: str | None = None,
    help: str | None = None,
) -> float:
    """Without a step, the range is widened to round numbers. A whole step allows only whole values."""
    whole = isinstance(step, int) or date
    if step is None and not log:
        step = _round_step((high - low or abs(low) or 1) / 200, whole)
        low, high = (float(f"{end * step:.15g}") for end in (math.floor(low / step), math.ceil(high / step)))
    high = max(high, low + (step or 0))
    try:
        value = float(stored(name) or "nan")
    except ValueError:
        value = math.nan
    value = min(max(value if math.isfinite(value) else default, low), high)
    value = round(value) if whole else value
    state = session()
    if state.drawn.hidden:
        return value

    choices, key, place = state.workspace.choices, key_of(name), st.container()
    # A tab may repeat a slider. A component's key may not hold a double underscore, and a column's name may.
    state.drawn.sliders[key] += 1
    identity = f"{state.source}/{key}/{state.drawn.sliders[key] if not key.startswith(SHARED) else ''}"
    widget = "slider-" + hashlib.sha256(identity.encode()).hexdigest()[:16]
    digits = 4 if log else max(4, math.ceil(math.log10(max(abs(low), abs(high)) / (step or 1))))
    data = {"label": label, "help": help, "colour": colour, "value": value, "low": low, "high": high}
    data |= {
        "step": step,
        "digits": min(digits, 17),
        "whole": whole,
        "log": log,
        "date": date,
        "playable": playable,
    }

    def moved() -> None:
        choices[key] = str(st.session_state[widget]["move"]["value"])

    def draw() -> None:
        component = st.components.v2.component(
            "fitline_slider", html=asset("slider.html"), css=asset("slider.css"), js=asset("slider.js")
        )
        component(key=widget, data=data, on_move_change=moved)

    def mount() -> None:
        data["ticket"] = (st.session_state.get(widget, {}).get("move") or {}).get("ticket")
        with place:
            live.control((widget, data), draw)

    state.mounts.append(mount)
    return value


def whole_slider(name: str, label: str, low: int, high: int, default: int, *, help: str | None = None) -> int:
    return int(slider(name, label, low, high, default, step=1, help=help))


@contextmanager
def sliders_last() -> Iterator[None]:
    """Mounts the block's sliders after all else, so that each acknowledges a value once it is drawn."""
    state = session()
    outer = state.mounts
    own = state.mounts = []
    try:
        yield
    finally:
        state.mounts = outer
    for mount in own:
        mount()


def _round_step(rough: float, whole: bool) -> float:
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (5, 2, 1) if power * factor <= rough * (1 + 1e-9))
    return max(step, 1) if whole else step
