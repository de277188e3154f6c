"""The server's memory, shared out among browsers. docs/sharing.md states the rules."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

from core.memory import guarded_by
from core.messages import FitlineError
from core.work.environment import amount

from ..runtime import memory
from .session import Session

_SHARE_OF_MACHINE, _SHARE_FOR_ONE = 3 / 4, 2 / 3
_IDLE_MINUTES = 15


@dataclass(frozen=True)
class Budget:
    total_bytes: float
    browser_bytes: float
    idle_seconds: float


class _Claim(NamedTuple):
    """Memory that a running job was allowed, and may not have taken yet."""

    tab: Session
    size: int
    used_before: int

    def outstanding(self, used: int) -> int:
        return min(max(self.used_before + self.size - used, 0), self.size)


_lock = threading.RLock()
_browsers = WeakKeyDictionary[Session, str]()
_claims: dict[object, _Claim] = {}


def budget() -> Budget:
    total = amount(os.environ, "FITLINE_MEMORY_MB", 10**6) or _SHARE_OF_MACHINE * memory.machine_bytes()
    each = amount(os.environ, "FITLINE_BROWSER_MEMORY_MB", 10**6) or _SHARE_FOR_ONE * total
    return Budget(total, min(each, total), 60 * (amount(os.environ, "FITLINE_IDLE_MINUTES") or _IDLE_MINUTES))


def enrol(tab: Session, browser: str) -> None:
    """Tabs of one browser share its allowance."""
    with _lock:
        _browsers[tab] = browser


@contextmanager
def within_budget(tab: Session) -> Iterator[None]:
    """Inside the block, work that announces a large allocation gets room for it or is refused."""
    job = object()

    def claim(size: int, what: str) -> None:
        with _lock:
            _claims.pop(job, None)
            _make_room_in_allowance(tab, size, what)
            _make_room_on_server(tab, size, what)
            _claims[job] = _Claim(tab, size, memory.used_bytes())

    try:
        with guarded_by(claim):
            yield
    finally:
        _claims.pop(job, None)


def _promised(tabs: list[Session] | None = None) -> int:
    used = memory.used_bytes()
    return sum(claim.outstanding(used) for claim in [*_claims.values()] if tabs is None or claim.tab in tabs)


def _make_room_in_allowance(tab: Session, size: int, what: str) -> None:
    allowed = budget().browser_bytes
    if memory.used_bytes() + _promised() + size <= allowed:  # so no one browser can be over
        return
    secret = _browsers.get(tab)
    own = [tab, *(other for other, its in _browsers.items() if secret and its == secret and other is not tab)]

    def held() -> int:
        holdings = [(each.desk, each.cache, each.refused_file) for each in own]
        return memory.bytes_in(holdings) + _promised(own)

    if held() + size <= allowed:
        return
    _drop_results(own, tab)
    if (holding := held()) + size <= allowed:
        return
    if size > allowed:
        cause = f"one user may have {_told(allowed)} here. Use fewer rows, columns or categories."
    else:
        cause = (
            f"your open work already holds {_told(holding)} of the {_told(allowed)} that one user may have "
            "here. Close your other Fitline tabs, or use fewer rows, columns or categories."
        )
    raise FitlineError(f"{what} needs about {_told(size)} of memory, and {cause}")


def _make_room_on_server(tab: Session, size: int, what: str) -> None:
    def free() -> float:
        return budget().total_bytes - memory.used_bytes() - _promised()

    if size <= free():
        return
    _drop_results(list(_browsers), tab)
    memory.sweep()
    if size > (left := free()):
        raise FitlineError(
            f"{what} needs about {_told(size)} of memory, and only {_told(max(left, 0))} is free on this "
            "server. Try again when others have finished, or use fewer rows, columns or categories."
        )


def _drop_results(tabs: list[Session], asking: Session) -> None:
    """They are computed again when they are next shown."""
    asking.cache.drop_earlier()
    for tab in tabs:
        if tab is not asking:
            tab.forget_results()


def _told(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"
