"""Keep a slider's quick runs from the browser, which draws the whole page again on hearing of any run.

Their elements are sent together, to be drawn in one frame. Like live.py, this reaches inside Streamlit.
"""

import asyncio
from collections.abc import Callable
from typing import Any

from streamlit import runtime

from ..state.session import Live

# A slower run is announced after all, so that its progress shows.
_LONGEST_HOLD_SECONDS = 0.1
_NEWS_OF_RUNS = ("new_session", "session_status_changed", "script_finished")


class Hush:
    """Stands in for a session's way of sending, on the server's event loop."""

    def __init__(self, send: Callable[[Any], None], live: Live) -> None:
        self._send, self._live = send, live
        self._held: list[Any] = []
        self._timer: asyncio.TimerHandle | None = None
        self._hushed = self._heard_of_fragment = False

    def __call__(self, message: Any) -> None:
        kind = message.WhichOneof("type")
        if kind == "new_session":
            self._start(list(message.metadata.run.fragment_ids))
        if self._timer is None:
            self._pass_on(message)
        else:
            self._held.append(message)
            if kind == "script_finished":
                self._release(announce=False)

    def _start(self, fragments: list[str]) -> None:
        self._release(announce=True)  # a run that was cut short: the next one carries on its status
        # A browser that loses its connection asks for the page afresh only if it last heard of a fragment.
        self._hushed = self._heard_of_fragment and fragments == [self._live.driver]
        self._heard_of_fragment = bool(fragments)
        if self._hushed:
            self._timer = asyncio.get_running_loop().call_later(_LONGEST_HOLD_SECONDS, self._release, True)

    def _release(self, announce: bool) -> None:
        if self._timer is None:
            return
        self._timer.cancel()
        held, self._held, self._timer, self._hushed = self._held, [], None, not announce
        for message in held:
            message.metadata.cacheable = False  # the browser empties its cache only as runs end
            self._pass_on(message)

    def _pass_on(self, message: Any) -> None:
        if not (self._hushed and message.WhichOneof("type") in _NEWS_OF_RUNS):
            self._send(message)


def install(session_id: str, live: Live) -> None:
    sessions = getattr(runtime.get_instance(), "_session_mgr", None)  # AppTest has none
    if found := sessions and sessions.get_session_info(session_id):
        found.session._enqueue_forward_msg = Hush(found.session._enqueue_forward_msg, live)
