"""A piece of work that is open in one tab, kept in step with the store and so with the other tabs."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import Context
from dataclasses import dataclass, field
from functools import partial

from ..messages import FitlineError, quoted
from ..progress import step, stoppable
from .document import Document, unused_name
from .history import History, Step
from .journal import Heading, heading_of
from .merging import Conflict, differ_in_substance, merged
from .parts import parts_of
from .store import Store, new_work_id

# The longest that a drag's latest value waits to be written.
_DRAG_SECONDS = 1.0
_REST_FACTOR = 20
_MOST_QUICK_CELLS = 1_000_000
_DELETED = "This work was deleted from the server, in another tab or because it had expired."


@dataclass(eq=False)
class Work:
    id: str
    history: History
    store: Store | None  # None: autosave is off
    chosen: bool = False  # it is the user's own data, and not only a page's example
    fault: str = ""  # why the latest changes are not on disk
    news: str = ""  # what has happened to it that the user may not expect, until their next step
    _saved: History | None = None
    _heading: Heading | None = None
    _lock: threading.RLock = field(default_factory=threading.RLock)
    _timer: threading.Timer | None = None
    _next_try: float = 0

    @property
    def document(self) -> Document:
        return self.history.document

    @property
    def is_stored(self) -> bool:
        return self._heading is not None

    @property
    def is_saved(self) -> bool:
        """The store has it just as it is."""
        return (
            self._saved is self.history and self._heading is not None and self._heading.chosen == self.chosen
        )

    def save(self, every_step: bool = False) -> None:
        """First takes in what another tab has saved. With `every_step`, all that Undo can reach is kept."""
        if self.store is None or time.monotonic() < self._next_try:
            return
        if not self.is_saved and self.document.table.data.frame.size > _MOST_QUICK_CELLS:
            with step("Saving your work"):  # Stop ends the wait; in its own context the writing goes on
                stoppable(partial(Context().run, self._save_alone, self.store))
            if time.monotonic() < self._next_try:
                return
        with self._lock, self._noting_faults():
            self._catch_up()
            if every_step or not self.is_saved:
                with self.store.locked():
                    self._catch_up()
                    self._write(self.store, every_step)
            self.fault = ""

    def save_soon(self) -> None:
        """For a drag, which must not wait for the disk."""
        if self.store is None or time.monotonic() < self._next_try:
            return
        if self._lock.acquire(blocking=False):
            try:
                with self._noting_faults():
                    self._catch_up()
            finally:
                self._lock.release()
        if self._timer is None and not self.is_saved:
            self._timer = threading.Timer(_DRAG_SECONDS, self._save_alone, [self.store])
            self._timer.start()

    def delete(self) -> None:
        with self._lock:
            if self.store is not None:
                self.store.delete(self.id)
            self.store = None  # or a waiting write would bring it back

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        except FitlineError as error:
            # A large table that does not fit must not be packed again at every click.
            self.fault, self._next_try = str(error), start + _REST_FACTOR * (time.monotonic() - start)

    def _catch_up(self) -> None:
        if self.store is None or (heading := self.store.heading(self.id)) == self._heading:
            return
        if heading is None:
            raise FitlineError(_DELETED)
        if self._saved is None:  # two tabs began on one sample
            self._go_on_as_a_copy(self.store)
            return
        heading, theirs = self.store.read(self.id, parts_of(self.document))
        base, mine = self._saved.document, self.document
        try:
            both = merged(base, mine, theirs.document)
        except Conflict:
            self._go_on_as_a_copy(self.store)
            return
        if differ_in_substance(mine, both):
            self.news = "Another tab has changed this work. This tab now shows those changes too."
            # As a step, so that undoing an earlier one here cannot quietly drop the other tab's.
            self.history = self.history.after(Step("Changes from another tab", both))
        else:
            self.history = self.history.amended(both)
        self._saved, self._heading = (self.history if both == theirs.document else theirs), heading
        self.chosen |= heading.chosen

    def _go_on_as_a_copy(self, store: Store) -> None:
        old = self.document.name
        name = unused_name(f"{old} (copy)", [entry.heading.name for entry in store.entries()])
        self.history = self.history.renamed(name)
        self.id, self._heading, self._saved = new_work_id(), None, None
        self.news = (
            f"Another tab changed the same part of {quoted(old)}. So that neither change is lost, this tab "
            f"goes on in a copy, {quoted(name)}. The Home page lists both."
        )

    def _write(self, store: Store, every_step: bool = False) -> None:
        history = self.history
        heading = heading_of(history.document, self.chosen, revision=secrets.token_hex(8))
        store.write(self.id, heading, history, every_step)
        self._saved, self._heading = history, heading

    def _save_alone(self, store: Store) -> None:
        """On a thread of its own, which must not change what a page is drawing. The next run merges."""
        self._timer = None
        with self._lock, self._noting_faults():
            if self.store is not None and not self.is_saved:
                with store.locked():
                    if store.heading(self.id) == self._heading:
                        self._write(store)


def stored_work(store: Store, work_id: str) -> Work | None:
    if store.heading(work_id) is None:
        return None
    heading, history = store.read(work_id, {})
    return Work(work_id, history, store, heading.chosen, _saved=history, _heading=heading)
