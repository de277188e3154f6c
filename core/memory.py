"""Work says how much memory it is about to take, so that a shared server can make room or refuse."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Guard = Callable[[int, str], None]  # raises FitlineError to refuse

_TRIFLE_BYTES = 20_000_000
_guard: ContextVar[Guard | None] = ContextVar("memory guard", default=None)


def require_memory(bytes_needed: float, what: str) -> None:
    """Call before allocating. `what` begins a sentence: "Reading this file". Only the app ever refuses."""
    if bytes_needed > _TRIFLE_BYTES and (guard := _guard.get()) is not None:
        guard(int(bytes_needed), what)


@contextmanager
def guarded_by(guard: Guard) -> Iterator[None]:
    token = _guard.set(guard)
    try:
        yield
    finally:
        _guard.reset(token)
