"""Giving a closed tab's memory back."""

import ctypes
import gc
import sys
import threading
from collections.abc import Callable

import pyarrow as pa
import streamlit as st

from . import internals

_SPARE_SECONDS = 3


def when_closed(release: Callable[[], None]) -> None:
    """Call in each full run. `release` runs when the connection drops, and must survive a return."""
    _watch(release)


def _closed(release: Callable[[], None]) -> None:
    release()
    # What the tab's widgets refer to stays for as long as Streamlit waits for the browser to return.
    wait = float(st.get_option("server.disconnectedSessionTTL")) + _SPARE_SECONDS
    _sweeps.request(wait)


@st.cache_resource(scope="session", on_release=_closed, show_spinner=False)
def _watch(_release: Callable[[], None]) -> Callable[[], None]:
    return _release


class _Sweeps:
    """Tabs that close together share one sweep, since it holds up every user for a tenth of a second."""

    def __init__(self) -> None:
        self._waiting, self._again = False, False

    def request(self, seconds: float) -> None:
        if self._waiting:
            self._again = True
            return
        self._waiting = True
        timer = threading.Timer(seconds, self._run, [seconds])
        timer.daemon = True
        timer.start()

    def _run(self, seconds: float) -> None:
        again, self._waiting, self._again = self._again, False, False
        _sweep()
        if again:
            self.request(seconds)


_sweeps = _Sweeps()


def _sweep() -> None:
    if internals.available():
        internals.drop_expired_sessions()
    # Freezing spared the imports from collection, and with them every tab that was open at the time.
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)  # glibc keeps what its threads have freed
