"""Turns for users who drag at the same time.

Python answers one move at a time. If every browser sent its next move at once, the moves would queue, and
each answer would show where a slider was long ago. So an answer books a free moment for the next move, and
the browser then sends its newest position.
"""

import threading
import time
from dataclasses import dataclass

_WITH_STREAMLITS_SHARE = 1.3  # a move's whole cost, over the part that is measured
_SHARE_OF_DELAY = 0.5  # moves that overlap book longer turns, until they no longer do
# A longer move is a pass over a large table, during which numpy lets other threads run.
_LONGEST_TURN_SECONDS = 0.05
_DRAWING_SECONDS = 0.045  # the browser waits this long anyway


class _Diary:
    def __init__(self) -> None:
        self._lock, self._free_from = threading.Lock(), 0.0

    def book(self, seconds: float) -> float:
        """Gives how long it is until the turn."""
        with self._lock:
            now = time.monotonic()
            start = max(self._free_from, now)
            self._free_from = start + seconds
        return start - now


_diary = _Diary()


@dataclass
class Turns:
    """Of one tab."""

    is_crowded: bool = False  # its last move was told to wait
    _began: tuple[float, float] = (0.0, 0.0)

    def begin_move(self) -> None:
        self._began = time.thread_time(), time.monotonic()

    def book_next(self) -> float:
        """Call as the move is answered. Gives the seconds to wait, which are none for a few users."""
        working, passed = time.thread_time() - self._began[0], time.monotonic() - self._began[1]
        turn = _WITH_STREAMLITS_SHARE * working + _SHARE_OF_DELAY * max(passed - working, 0)
        wait = _diary.book(min(turn, _LONGEST_TURN_SECONDS))
        self.is_crowded = wait > _DRAWING_SECONDS
        return wait if self.is_crowded else 0.0
