"""How long work says what it is doing and how far it is, and how it is stopped.

Work calls `step`, `tracked`, `advance` and `checkpoint` wherever it is, and they cost nothing unless someone
watches. A watcher hears of them on its own thread, and stops the work by raising an exception there.
"""

import threading
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent import futures
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")
Item = TypeVar("Item")
Progress = Callable[[float], None] | None  # is given the fraction done
BEAT_SECONDS = 0.1  # a wait is broken into pieces no longer than this


class Stopped(BaseException):
    """Ends the helper threads of a job whose watcher has stopped it. No `except Exception` swallows it."""


@dataclass
class Job:
    listen: Callable[["Job"], None]
    words: str = ""
    done: float | None = None  # None while the work cannot tell, as in an iteration
    passes: int = 0  # over the rows, since the words changed: the measure of work that cannot tell
    pass_done: float = 0.0
    span: tuple[float, float] = (0.0, 1.0)  # the part of the whole that the current step makes up
    stopped: bool = False
    thread: int = field(default_factory=threading.get_ident)


_job: ContextVar[Job | None] = ContextVar("job", default=None)


def _own_job() -> Job | None:
    """Helper threads can be stopped, but only the job's own thread says how far it is."""
    job = _job.get()
    return job if job is not None and job.thread == threading.get_ident() else None


@contextmanager
def watching(listen: Callable[[Job], None]) -> Iterator[None]:
    token = _job.set(Job(listen))
    try:
        yield
    finally:
        _job.reset(token)


def reporting_to(progress: Progress) -> AbstractContextManager[None]:
    """For a public function's `progress` argument."""
    return nullcontext() if progress is None else _reporting(progress)


@contextmanager
def _reporting(progress: Callable[[float], None]) -> Iterator[None]:
    told = 0.0

    def listen(job: Job) -> None:
        nonlocal told
        if job.done is not None and told < job.done < 1:
            told = job.done
            progress(told)

    with watching(listen):
        yield
    progress(1.0)


def checkpoint() -> None:
    """Where the work may end. Call it at least a few times a second, on any thread."""
    if (job := _job.get()) is None:
        return
    if job.stopped:
        raise Stopped
    if job.thread == threading.get_ident():
        try:
            job.listen(job)
        except BaseException:
            job.stopped = True
            raise


def advance(done: float) -> None:
    """This fraction of the current step is done."""
    if job := _own_job():
        start, stop = job.span
        job.done = max(job.done or 0.0, start + min(done, 1.0) * (stop - start))
    checkpoint()


def advance_pass(done: float) -> None:
    """This fraction of a pass over the rows is done. Zero begins another."""
    if job := _own_job():
        job.passes, job.pass_done = job.passes + (done == 0), done
    checkpoint()


@contextmanager
def step(words: str = "", start: float = 0.0, stop: float = 1.0) -> Iterator[None]:
    """The part of the current step from `start` to `stop`. `words` say what it does: "Reading the cells"."""
    if (job := _own_job()) is None:
        yield
        return
    outer_words, (low, high), is_part = job.words, job.span, (start, stop) != (0, 1)
    is_new_job = bool(words) and not is_part and job.span == (0, 1)
    if words:
        job.words, job.passes = words, 0
    if is_new_job:
        job.done = None
    job.span = low + start * (high - low), low + stop * (high - low)
    try:
        if is_part:
            advance(0.0)
        else:
            checkpoint()
        yield
    finally:
        job.words, job.span = outer_words, (low, high)
        if is_new_job:
            job.done, job.passes = None, 0


def tracked(items: Collection[Item]) -> Iterator[Item]:
    """Each item, as an equal part of the current step."""
    job = _own_job()
    low, high = job.span if job else (0.0, 1.0)
    for at, item in enumerate(items):
        if job:
            job.span = low + (high - low) * at / len(items), low + (high - low) * (at + 1) / len(items)
        advance(0.0)
        yield item
        advance(1.0)
    if job:
        job.span = low, high
        if job.span == (0, 1):  # whatever follows is other work
            job.done = None


def awaited(future: futures.Future[T]) -> T:
    checkpoint()
    while not futures.wait([future], BEAT_SECONDS).done:
        checkpoint()
    return future.result()


@contextmanager
def on_threads(work: Callable[[Item], T], items: Sequence[Item], threads: int) -> Iterator[Iterator[T]]:
    """Starts the work, and gives its results in order. After the block, no more items are begun."""
    pool = futures.ThreadPoolExecutor(threads)
    try:
        pending = deque(pool.submit(copy_context().run, work, item) for item in items)
        yield (awaited(pending.popleft()) for _ in items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def stoppable(call: Callable[[], T]) -> T:
    """One long call into a library that lets other threads run. If stopped, it ends unobserved."""
    if _own_job() is None:
        return call()
    with on_threads(lambda _: call(), [None], 1) as results:
        return next(results)
