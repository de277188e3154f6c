"""While a slider moves, send the browser only what changed.

Streamlit sends a fragment's every element on each run, and drawing them again is a third of a repaint.
So sliders answer to an empty fragment, the driver. It runs the live regions itself and drops the elements
that the browser already has; the browser keeps them, since it believes that at most the driver ran.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from . import internals
from .internals import Place
from .quiet_runs import QuietRuns
from .tab import per_tab


@dataclass
class _Region:
    """What the browser shows at each place."""

    digests: dict[Place, str] = field(default_factory=dict)
    inputs: dict[Place, object] = field(default_factory=dict)  # what a control was drawn from
    left_over: set[Place] = field(default_factory=set)  # not yet drawn in this run


@dataclass
class _Live:
    driver: str = ""
    regions: dict[str, _Region] = field(default_factory=dict)


class _Run(threading.local):
    """A change of page starts a second run beside the first, so this is not kept with the tab."""

    region: _Region | None = None
    patching = False


_run = _Run()


def _live() -> _Live:
    return per_tab("fitline live", _Live)


def driver() -> None:
    """Call once in each full run, before any region."""
    if internals.available():
        _driver()


def page_region(draw: Callable[[], None]) -> None:
    """The part of the screen that sliders change. Its other widgets rerun it as an ordinary fragment."""
    (_patched if internals.available() else _plain)(draw)


def side_region(draw: Callable[[], None]) -> None:
    """Sliders outside the page's region that change it too. Without a driver, they rerun the whole app."""
    if internals.available():
        _patched(draw)
    else:
        draw()


def control(inputs: object, draw: Callable[[], object]) -> None:
    """Draw one widget, unless a slider is moving and the browser has it already, from the same inputs."""
    if (own := _run.region) is None:
        draw()
        return
    place = internals.next_place()
    if _run.patching and own.inputs.get(place) == inputs:
        internals.skip_place()
        own.left_over.discard(place)
    else:
        draw()
        own.inputs[place] = inputs


def leave_next_as_it_is() -> bool:
    """While a slider moves, let the browser keep the next block with all its content. False if it cannot."""
    if (own := _run.region) is None or not _run.patching:
        return False
    if (place := internals.next_place()) not in own.digests:
        return False
    internals.skip_place()
    own.left_over = {other for other in own.left_over if not _is_within(other, place)}
    return True


def _is_within(place: Place, block: Place) -> bool:
    return place[: len(block)] == block


@st.fragment
def _plain(draw: Callable[[], None]) -> None:
    draw()


@st.fragment
def _driver() -> None:
    live = _live()
    if not internals.is_fragment_run():
        if not live.driver:
            internals.wrap_sending(lambda send: QuietRuns(send, lambda: live.driver))
        live.driver, live.regions = internals.current_fragment(), {}
        return
    _run.patching = True
    try:
        # The page before the sidebar, so that a sidebar slider is acknowledged after the charts.
        for fragment in reversed(list(live.regions)):
            internals.run_fragment(fragment)
    finally:
        _run.patching = False


@st.fragment
def _patched(draw: Callable[[], None]) -> None:
    live, fragment = _live(), internals.current_fragment()
    own = live.regions[fragment] = live.regions.get(fragment, _Region()) if _run.patching else _Region()
    shown, own.left_over = own.digests, set(own.digests)
    root = internals.next_place()[:-1]

    def has_changed(message: Any) -> bool:
        place, digest, is_block, is_component = internals.element_in(message)
        if not place or not _is_within(place, root):
            return True
        own.left_over.discard(place)
        if shown.get(place) == digest:
            return False
        if is_block and place in shown:  # a new block may drop its children
            shown.update({inner: "" for inner in shown if _is_within(inner, place)})
            own.inputs.clear()
        shown[place] = digest
        own.inputs.pop(place, None)
        if is_component:
            internals.answer_to(live.driver, message)
        return True

    _run.region = own
    try:
        with internals.sending_only(has_changed):
            draw()
    finally:
        _run.region = None
    if own.left_over:  # only an ordinary run can take an element away
        st.rerun()
