"""Keep a slider's quick runs from the browser, which draws the whole page again on hearing of any run.

Their elements are sent together, to be drawn in one frame.
"""

import asyncio
from collections.abc import Callable
from typing import Any

from . import internals

# A slower run is announced after all, so that its progress shows.
_LONGEST_HOLD_SECONDS = 0.1


class QuietRuns:
    """Stands in for a session's way of sending, on the server's event loop."""

    def __init__(self, send: internals.Send, driver: Callable[[], str]) -> None:
        self._send, self._driver = send, driver
        self._held: list[Any] = []
        self._timer: asyncio.TimerHandle | None = None
        self._quiet = self._heard_of_fragment = self._awaits_an_end = False

    def __call__(self, message: Any) -> None:
        if (fragments := internals.run_started_by(message)) is not None:
            self._start(fragments)
        if self._timer is None:
            self._pass_on(message)
        else:
            self._held.append(message)
            if internals.ends_run(message):
                self._release(announce=False)

    def _start(self, fragments: list[str]) -> None:
        self._release(announce=True)  # a run that was cut short: the next one carries on its status
        # A browser that loses its connection asks for the page afresh only if it last heard of a fragment.
        self._quiet = self._heard_of_fragment and fragments == [self._driver()]
        # Streamlit drops the end of a run that the next one overtakes. The browser must hear of some end.
        self._quiet &= not self._awaits_an_end
        self._heard_of_fragment = bool(fragments)
        if self._quiet:
            self._timer = asyncio.get_running_loop().call_later(_LONGEST_HOLD_SECONDS, self._release, True)

    def _release(self, announce: bool) -> None:
        if self._timer is None:
            return
        self._timer.cancel()
        held, self._held, self._timer, self._quiet = self._held, [], None, not announce
        for message in held:
            internals.keep_out_of_cache(message)  # the browser empties its cache only as runs end
            self._pass_on(message)

    def _pass_on(self, message: Any) -> None:
        if self._quiet and internals.is_news_of_run(message):
            return
        if internals.run_started_by(message) is not None:
            self._awaits_an_end = True
        elif internals.ends_run(message):
            self._awaits_an_end = False
        self._send(message)
