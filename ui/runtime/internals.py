"""Every use of Streamlit's internals. They make it answer faster and free memory sooner, and nothing else.

`available` looks for each of them once. If any is missing, or FITLINE_PLAIN is 1, the app uses plain
fragments: slower, and still right. Call the other functions only where it is true.
"""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from importlib import import_module
from operator import attrgetter
from typing import Any, NamedTuple

import streamlit as st

Send = Callable[[Any], None]
Place = tuple[int, ...]

_CONTEXT = "streamlit.runtime.scriptrunner_utils.script_run_context"
_TOASTS = (2,)  # the root of what takes no place on the page
_NEWS_OF_RUNS = ("new_session", "session_status_changed", "script_finished")


@cache
def available() -> bool:
    """Ask first from inside a run."""
    if os.environ.get("FITLINE_PLAIN") == "1":
        return False
    try:
        _probe()
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        logging.getLogger(__name__).warning("Sliders will be slower on this Streamlit: %s", error)
        return False
    return True


def _probe() -> None:
    used = ("_enqueue", "fragment_ids_this_run", "fragment_storage.lookup", "uploaded_file_mgr.remove_file")
    attrgetter(*used, "session_id")(_context())
    attrgetter("_lock", "_state.name", "_rerun_data.is_auto_rerun", "_rerun_data.fragment_id_queue")(
        _context().script_requests
    )
    with _thread_state().scoped(fragment_id=None):
        current_fragment()
    attrgetter("delta_path", "lock_element")(st._main._active_dg._cursor)
    message = import_module("streamlit.proto.ForwardMsg_pb2").ForwardMsg()
    element_in(message)
    run_started_by(message)
    attrgetter("metadata.run.fragment_ids", "metadata.cacheable", "delta.fragment_id", *_NEWS_OF_RUNS)(
        message
    )
    if (sessions := _sessions()) is not None:
        own = sessions.get_session_info(_context().session_id)
        attrgetter("session._enqueue_forward_msg", "session._session_state")(own)
        attrgetter("_session_storage._cache.expire", "_session_storage._cache._data", "_storage_lock")(
            sessions
        )


@cache
def _context_module() -> Any:
    return import_module(_CONTEXT)


def _context() -> Any:
    return _context_module().get_script_run_ctx()


def _thread_state() -> Any:
    return _context_module().ThreadState


def _sessions() -> Any:
    """None under AppTest, which has no server."""
    instance = import_module("streamlit.runtime").get_instance()
    return instance._session_mgr if type(instance).__name__ == "Runtime" else None


def current_fragment() -> str:
    return str(_thread_state().get().fragment_id)


def is_fragment_run() -> bool:
    return bool(_context().fragment_ids_this_run)


def run_fragment(fragment: str) -> None:
    """From inside another fragment, as if the browser had asked for this one."""
    context = _context()
    own, context.fragment_ids_this_run = context.fragment_ids_this_run, [fragment]
    try:
        with _thread_state().scoped(fragment_id=None):
            context.fragment_storage.lookup(fragment)()
    finally:
        context.fragment_ids_this_run = own


def let_waiting_click_interrupt() -> None:
    """A click inside a fragment waits for the current run to end. A request for a full run does not."""
    requests = _context().script_requests
    with requests._lock:
        if requests._state.name == "RERUN" and not requests._rerun_data.is_auto_rerun:
            requests._rerun_data = replace(requests._rerun_data, fragment_id_queue=[])


@contextmanager
def sending_only(wanted: Callable[[Any], bool]) -> Iterator[None]:
    """Within the block, the run's other messages never reach the browser."""
    context = _context()
    send = context._enqueue
    context._enqueue = lambda message: wanted(message) and send(message)
    try:
        yield
    finally:
        context._enqueue = send


def wrap_sending(wrap: Callable[[Send], Send]) -> None:
    """For the rest of the session, on the server's event loop."""
    if (sessions := _sessions()) is not None and (found := sessions.get_session_info(_context().session_id)):
        found.session._enqueue_forward_msg = wrap(found.session._enqueue_forward_msg)


def next_place() -> Place:
    cursor: Any = st._main._active_dg._cursor
    return tuple(cursor.delta_path)


def skip_place() -> None:
    cursor: Any = st._main._active_dg._cursor
    cursor.lock_element()


class Element(NamedTuple):
    place: Place  # empty for a message that draws nothing
    digest: str
    is_block: bool
    is_component: bool


def element_in(message: Any) -> Element:
    place = tuple(message.metadata.delta_path)
    return Element(
        () if place[:1] == _TOASTS else place,
        message.ref_hash or message.hash,
        message.delta.HasField("add_block"),
        message.delta.new_element.HasField("bidi_component"),
    )


def answer_to(fragment: str, message: Any) -> None:
    """The widget in this message will rerun that fragment."""
    message.delta.fragment_id = fragment


def run_started_by(message: Any) -> list[str] | None:
    """The run's fragments, which a full run has none of. None for any other message."""
    return list(message.metadata.run.fragment_ids) if message.WhichOneof("type") == "new_session" else None


def ends_run(message: Any) -> bool:
    return bool(message.WhichOneof("type") == "script_finished")


def is_news_of_run(message: Any) -> bool:
    return message.WhichOneof("type") in _NEWS_OF_RUNS


def keep_out_of_cache(message: Any) -> None:
    message.metadata.cacheable = False


def drop_upload(file_id: str) -> None:
    """The server's own copy, which would otherwise stay as long as the session."""
    _context().uploaded_file_mgr.remove_file(_context().session_id, file_id)


def drop_expired_sessions() -> None:
    """Streamlit does so only when it next stores one, which on a quiet server is never."""
    if (sessions := _sessions()) is None:
        return
    with sessions._storage_lock:
        closed = sessions._session_storage._cache
        before = dict(closed._data)
        closed.expire()
        for session_id in before.keys() - closed._data.keys():
            # Its event loop still refers to the last session that it served.
            expired = before[session_id].session
            expired._session_state = type(expired._session_state)()
