"""Long work on behalf of a tab: its progress box, and what happens when it is stopped.

Stop is a button outside every fragment, so a click starts a full run. Streamlit then ends the old run at its
next message, which is the next word of progress. Leaving the page or closing the tab does the same.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from core.progress import BEAT_SECONDS, Job, Stopped, step, watching

from ..render import markup
from ..runtime import internals
from .budget import within_budget
from .session import Interrupted, Session, session

T = TypeVar("T")
_PATIENCE_SECONDS = 0.5  # shorter work shows nothing, and so runs to its end
_QUICK_SECONDS = 0.25  # after Stop, the parts of a page that are ready this soon still appear
_ANY_WORK = "The calculation"


def show_progress(job: Job | None, seconds: float = 0) -> None:
    """None clears the box."""
    waiting = session().waiting
    if waiting.spot is not None:
        waiting.shows_progress = job is not None
        waiting.spot.write(markup.waiting(job, seconds))


class _Listener:
    def __init__(self, is_drawing: bool) -> None:
        self._is_drawing, self._start = is_drawing, time.monotonic()
        self._due = self._start + _PATIENCE_SECONDS
        self.words = ""

    def __call__(self, job: Job) -> None:
        now, self.words = time.monotonic(), job.words
        if self._is_drawing and session().waiting.is_paused and now > self._start + _QUICK_SECONDS:
            raise Stopped
        if now < self._due:
            return
        self._due = now + BEAT_SECONDS
        if self._is_drawing and internals.available():
            internals.let_waiting_click_interrupt()
        show_progress(job, now - self._start)


@dataclass
class Part:
    stopped_work: str = ""  # what the part was doing, if it had to be left unfinished


@contextmanager
def part_of_page() -> Iterator[Part]:
    """After Stop, a part that is still slow is left unfinished, and the rest of the page is drawn."""
    waiting, listener, part = session().waiting, _Listener(is_drawing=True), Part()
    waiting.is_drawing = True
    try:
        with watching(listener), within_budget(session()):
            yield part
    except Stopped:
        part.stopped_work = listener.words or _ANY_WORK


@contextmanager
def action(words: str, again: Callable[[], object]) -> Iterator[None]:
    """Something that the user asked for, which changes nothing unless it ends. `again` asks for it anew."""
    state = session()
    with state.acting:
        state.waiting.interrupted = None
        try:
            with watching(_Listener(is_drawing=False)), within_budget(state), step(words):
                yield
        except Exception:
            raise
        except BaseException:  # Streamlit's way of ending a run
            state.waiting.interrupted = Interrupted(words, state.page, state.shown, again)
            raise


class Background:
    """Work on a thread of its own, which cannot see the session. It ends with Stop, the page or the tab."""

    def __init__(self, words: str) -> None:
        self._tab: Session = session()
        self._words, self._stops, self._start = words, self._tab.waiting.stops, time.monotonic()
        self._job: Job | None = None

    @property
    def is_stopped(self) -> bool:
        return self._tab.waiting.stops != self._stops

    def run(self, work: Callable[[], T]) -> T:
        with watching(self._listen), within_budget(self._tab), step(self._words):
            return work()

    def show_progress(self) -> None:
        if (seconds := time.monotonic() - self._start) > _PATIENCE_SECONDS:
            show_progress(self._job, seconds)

    def _listen(self, job: Job) -> None:
        self._job = job
        if self.is_stopped:
            raise Stopped


def stop() -> None:
    waiting = session().waiting
    waiting.is_paused |= waiting.is_drawing
    waiting.stops += 1


def carry_on() -> None:
    session().waiting.is_paused = False


def begin_page() -> None:
    """Stop holds until the user changes what the page has to show."""
    state = session()
    waiting, history = state.waiting, state.work.history
    tab = history.document.page(state.page).settings.get("tab")
    scene = state.page, state.work.id, id(history.past), tab
    if waiting.scene[:1] != scene[:1]:
        waiting.stops += 1
    waiting.is_paused &= scene == waiting.scene
    waiting.scene = scene


def end_page() -> None:
    waiting = session().waiting
    waiting.is_drawing = False
    if waiting.shows_progress:
        show_progress(None)


def repeat_interrupted() -> None:
    """On the page where it was asked for."""
    state = session()
    if (interrupted := state.waiting.interrupted) is None:
        return
    here = state.page, state.shown
    state.page, state.shown = interrupted.page, interrupted.work
    try:
        interrupted.again()
    finally:
        state.page, state.shown = here


def forget_interrupted() -> None:
    session().waiting.interrupted = None
