"""Turns for users who drag at the same time.

Python answers one move at a time. If every browser sent its next move at once, the moves would queue, and
each answer would show where a slider was long ago. So an answer says how long to wait, and the browser then
sends its newest position to a server that is free.
"""

import threading
import time
from collections.abc import Hashable

_STILL_DRAGGING_SECONDS = 2.5
# A longer move is a pass over a large table, during which numpy lets other threads run.
_MOST_SECONDS_A_MOVE = 0.05
_WITH_STREAMLITS_SHARE = 1.45  # a move's whole cost and some slack, over the part that is measured
_DRAWING_SECONDS = 0.045  # the browser waits this long anyway

_lock = threading.Lock()
_latest: dict[Hashable, tuple[float, float]] = {}  # by user: when they last moved, and what their moves cost


def note_move(user: Hashable, seconds: float) -> None:
    """Moves that overlap take longer, which lengthens the pauses until they no longer do."""
    now, cost = time.monotonic(), min(seconds, _MOST_SECONDS_A_MOVE)
    with _lock:
        _latest[user] = now, (cost + _latest.get(user, (now, cost))[1]) / 2
        for gone in [each for each, (at, _) in _latest.items() if now - at > _STILL_DRAGGING_SECONDS]:
            del _latest[gone]


def pause_seconds(user: Hashable) -> float:
    """Long enough for each of the others to have a move answered. Zero for up to three or four users."""
    since = time.monotonic() - _STILL_DRAGGING_SECONDS
    with _lock:
        others = sum(cost for each, (at, cost) in _latest.items() if each != user and at > since)
    seconds = _WITH_STREAMLITS_SHARE * others
    return seconds if seconds > _DRAWING_SECONDS else 0.0
