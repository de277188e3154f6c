"""The one slider of every page. Unlike st.slider, it acts while it is dragged."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import streamlit as st

from core.data.typed import Box
from core.messages import FitlineError
from core.work.document import as_number

from ..render.markup import asset
from ..runtime import live
from ..state.session import document, session
from ..state.simulation import Dial
from ..state.slots import SHARED, Slot, slot_of
from .controls import widget_key

# How far a typed value may pass an open-ended slider: the years 1000 to 2999, and a number that can be cubed.
_ALL_DATES, _ALL_NUMBERS = (-354_285, 376_200), (-1e100, 1e100)


def slider(
    place: str | Slot,
    label: str,
    low: float,
    high: float,
    default: float,
    *,
    step: float | None = None,
    log: bool = False,
    date: bool = False,
    open_ended: bool = False,
    playable: bool = False,
    colour: str | None = None,
    help: str | None = None,
) -> float:
    """Without a step, the range is widened to round numbers. A whole step allows only whole values.

    With `open_ended`, a typed value may lie beyond the ends.
    """
    whole = isinstance(step, int)
    if step is None and not log:
        step = _round_step((high - low or abs(low) or 1) / 200, date)
        low, high = (float(f"{end * step:.15g}") for end in (math.floor(low / step), math.ceil(high / step)))
    high = max(high, low + (step or 0))
    state, slot = session(), slot_of(place)
    least, most = (_ALL_DATES if date else _ALL_NUMBERS) if open_ended else (low, high)
    box = Box(min(least, low), max(most, high), whole, date, file_day_first() if date else None)

    def within(saved: object) -> float | None:
        number = as_number(saved)
        return None if number is None else box.nearest(number)

    value = slot.value(within, box.nearest(round(default) if date else default))
    if state.drawn.hidden:
        return value
    if not open_ended:  # a Spec keeps its value, such as a kept alpha, however far out that is
        low, high = low if log and value <= 0 else min(low, value), max(high, value)
        box = replace(box, low=low, high=high)

    spot = st.container()
    # A tab may repeat a slider. A component's key may not hold a double underscore, and a column's name may.
    state.drawn.sliders[slot.name] += 1
    identity = widget_key(
        f"{slot.name}/{'' if slot.name.startswith(SHARED) else state.drawn.sliders[slot.name]}"
    )
    widget = "slider-" + hashlib.sha256(identity.encode()).hexdigest()[:16]
    digits = 4 if log else max(4, math.ceil(math.log10(max(abs(low), abs(high)) / (step or 1))))
    data = {"label": label, "help": help, "colour": colour, "value": value, "low": low, "high": high}
    data |= {
        "step": step,
        "digits": min(digits, 17),
        "log": log,
        "date": date,
        "playable": playable,
    }

    def moved() -> None:
        move, message = st.session_state[widget]["move"], ""
        if "value" in move:
            slot.change(within(move["value"]), label, f"{slot.name}/{move.get('gesture')}")
        elif "typed" in move:
            try:
                typed, message = box.read(str(move["typed"]))
                slot.change(typed, label)
            except FitlineError as error:
                message = str(error)
        # Any other move says that the drag is over, so that this run does what the drag put off.
        state.answers[widget] = move.get("ticket"), message

    def draw() -> None:
        component = st.components.v2.component(
            "fitline_slider",
            html=asset("slider.html"),
            css=asset("slider.css"),
            js=asset("courier.js") + asset("slider.js"),
        )
        component(key=widget, data=data, on_move_change=moved)

    def mount() -> None:
        move = st.session_state.get(widget, {}).get("move") or {}
        if move and move.get("ticket") != state.answers.get(widget, (None,))[0]:
            moved()  # a lost connection stopped the run that brought it
            st.rerun()
        data["ticket"], data["message"] = state.answers.get(widget, (None, ""))
        data["pause"] = state.turns.book_next() if state.dragged == slot.name else 0
        with spot:
            live.control((widget, data), draw)

    state.mounts.append(mount)
    return value


def whole_slider(
    place: str | Slot, label: str, low: int, high: int, default: int, *, help: str | None = None
) -> int:
    return int(slider(place, label, low, high, default, step=1, help=help))


def dial_slider(dial: Dial, *, colour: str | None = None, help: str | None = None) -> None:
    slider(dial.name, dial.label, dial.low, dial.high, dial.default, step=dial.step, colour=colour, help=help)


def file_day_first() -> bool | None:
    """Whether the user's file writes the day before the month, if that is known."""
    settled = document().table.data.settled
    return None if settled is None else settled.day_first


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
