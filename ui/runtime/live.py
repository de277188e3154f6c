"""While a slider moves, send the browser only what changed.

Streamlit sends a fragment's every element on each run, and drawing them again is a third of a repaint.
So sliders answer to an empty fragment, the driver. It runs the live regions itself and drops the elements
that the browser already has; the browser keeps them, since it believes that at most the driver ran.

This module and hush.py reach inside Streamlit, which is why requirements.txt holds it to one minor version.
tests/browser covers them.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState, get_script_run_ctx

from ..state.session import Region, session
from . import quiet_runs


@st.fragment
def driver() -> None:
    """Call once in each full run, before any region."""
    context: Any = get_script_run_ctx()
    live, own = session().live, context.fragment_ids_this_run
    if not own:
        if not live.driver:
            quiet_runs.install(context.session_id, live)
        live.driver, live.regions = str(ThreadState.get().fragment_id), {}
        return
    live.patching = True
    try:
        # The page before the sidebar, so that a sidebar slider is acknowledged after the charts.
        for fragment in reversed(list(live.regions)):
            context.fragment_ids_this_run = [fragment]
            with ThreadState.scoped(fragment_id=None):
                context.fragment_storage.lookup(fragment)()
    finally:
        live.patching, context.fragment_ids_this_run = False, own


@st.fragment
def region(draw: Callable[[], None]) -> None:
    """A part of the screen that sliders change. Its other widgets rerun it as an ordinary fragment."""
    context: Any = get_script_run_ctx()
    live, fragment, send = session().live, str(ThreadState.get().fragment_id), context._enqueue
    own = live.current = live.regions[fragment] = live.regions[fragment] if live.patching else Region()
    shown, own.left_over = own.digests, set(own.digests)

    def send_if_changed(message: Any) -> None:
        if place := tuple(message.metadata.delta_path):
            own.left_over.discard(place)
            digest = message.ref_hash or message.hash
            if shown.get(place) == digest:
                return
            if place in shown and message.delta.HasField("add_block"):  # a new block may drop its children
                shown.update({inner: "" for inner in shown if inner[: len(place)] == place})
                own.inputs.clear()
            shown[place] = digest
            own.inputs.pop(place, None)
            if message.delta.new_element.HasField("bidi_component"):
                message.delta.fragment_id = live.driver
        send(message)

    context._enqueue = send_if_changed
    try:
        draw()
    finally:
        context._enqueue = send
    if own.left_over:  # only an ordinary run can take an element away
        st.rerun()


def control(inputs: object, draw: Callable[[], object]) -> None:
    """Draw one widget, unless a slider is moving and the browser has it already, from the same inputs."""
    live, cursor = session().live, st._main._active_dg._cursor
    assert cursor is not None
    own, place = live.current, tuple(cursor.delta_path)
    if live.patching and own.inputs.get(place) == inputs:
        cursor.lock_element()
        own.left_over.discard(place)
    else:
        draw()
        own.inputs[place] = inputs
