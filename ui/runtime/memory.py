"""Measuring the server's memory, and giving back what a tab no longer needs."""

import ctypes
import gc
import math
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType

import numpy as np
import psutil
import pyarrow as pa
import streamlit as st

from . import internals

_SPARE_SECONDS = 3


@cache
def machine_bytes() -> int:
    """Or the container's, where that has less."""
    total = int(psutil.virtual_memory().total)
    with suppress(OSError, ValueError):
        return min(total, int(Path("/sys/fs/cgroup/memory.max").read_text("ascii")))
    return total


def used_bytes() -> int:
    return int(psutil.Process().memory_info().rss)


def bytes_in(value: object) -> int:
    """Of the arrays and files that it refers to, each counted once. All else is small beside them."""
    size, seen, unvisited = 0, {}, [value]
    while unvisited:
        each = unvisited.pop()
        if id(each) in seen or isinstance(each, type | ModuleType | FunctionType):
            continue
        seen[id(each)] = each
        if isinstance(each, np.ndarray) and isinstance(each.base, np.ndarray):
            unvisited.append(each.base)
        elif isinstance(each, np.ndarray | pa.ChunkedArray):
            size += each.nbytes
        elif isinstance(each, bytes | str):
            size += len(each)
        else:
            unvisited += gc.get_referents(each)
    return size


def sweep_soon() -> None:
    """Once the current run has let go of the last page."""
    _sweeps.request(_SPARE_SECONDS)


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
        self._planned: set[int] = set()  # each is a time, in steps of _SPARE_SECONDS

    def request(self, seconds: float) -> None:
        now = time.monotonic()
        if (turn := math.ceil((now + seconds) / _SPARE_SECONDS)) not in self._planned:
            self._planned.add(turn)
            timer = threading.Timer(turn * _SPARE_SECONDS - now, self._run, [turn])
            timer.daemon = True
            timer.start()

    def _run(self, turn: int) -> None:
        self._planned.discard(turn)
        sweep()


_sweeps = _Sweeps()


def sweep() -> None:
    if internals.available():
        internals.drop_expired_sessions()
    # Freezing spared the imports from collection, and with them every tab that was open at the time.
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)  # glibc keeps what its threads have freed
