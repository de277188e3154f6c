"""Which piece of work each page of one tab shows, and which others are on offer."""

import time
from dataclasses import dataclass, field, replace
from functools import cache

from ..data.samples import SAMPLES, load_sample
from ..data.simulation import SIMULATIONS, simulate
from ..messages import FitlineError
from .autosave import Work, stored_work
from .document import Document, document_of, unused_name
from .history import History
from .journal import heading_of
from .store import Entry, Store, new_work_id
from .tables import Table

BUNDLED = (*SAMPLES, *SIMULATIONS)


@cache
def sample_document(name: str) -> Document:
    data = load_sample(name) if name in SAMPLES else simulate(SIMULATIONS[name])
    return document_of(Table(data), name)


@dataclass
class Desk:
    """Each sample has one standing piece of work, whose id is the sample's. Links and prompts make others."""

    store: Store | None = None
    chosen: Work | None = None  # None until the user chooses data: each page then shows its own example
    lessons: dict[str, Work] = field(default_factory=dict)  # pages that show a sample for now
    # A lesson that is not on disk is lost in a refresh. Its link brings it back when its page is next shown.
    lost_lessons: dict[str, str] = field(default_factory=dict)
    _open: list[Work] = field(default_factory=list)

    def for_page(self, address: str, example: str) -> Work:
        return self.lessons.get(address) or self.chosen or self.standing(example)

    def standing(self, sample: str) -> Work:
        try:
            return self.find(sample) or self._begin(sample, sample_document(sample))
        except FitlineError:  # it is damaged or newer, and stays as it is
            return next((work for work in self._open if work.document.sample == sample), None) or self.scene(
                sample
            )

    def scene(self, sample: str) -> Work:
        """Untouched work on a sample, so that a link or a prompt neither inherits nor overwrites anything."""
        return self._begin(new_work_id(), sample_document(sample))

    def find(self, work_id: str) -> Work | None:
        found = next((work for work in self._open if work.id == work_id), None)
        if found is None and self.store is not None and (found := stored_work(self.store, work_id)):
            self._open.append(found)
        return found

    def add(self, document: Document) -> Work:
        """Make this the user's data, beside all earlier work and under a name of its own."""
        name = unused_name(document.name, [entry.heading.name for entry in self.recent()])
        work = self._begin(new_work_id(), replace(document, name=name))
        self.choose(work)
        return work

    def choose(self, work: Work | None) -> None:
        self.chosen = work
        self.lessons.clear()
        self.lost_lessons.clear()
        if work is not None:
            work.chosen = True
            if self.store is not None:
                self.store.mark_used(work.id)
        self.put_away()

    def resume(self) -> None:
        """Choose the work that was used last."""
        entries = self.store.entries() if self.store else []
        if latest := next((entry for entry in entries if entry.heading.chosen), None):
            self.choose(self.find(latest.id))

    def recent(self) -> list[Entry]:
        """The latest first, with work that only this tab holds."""
        held = [
            Entry(work.id, heading_of(work.document, work.chosen), time.time())
            for work in reversed(self._open)
            if is_worth_saving(work) and not work.is_stored
        ]
        entries = [*held, *(self.store.entries() if self.store else ())]
        return [entry for entry in entries if entry.heading.is_listed]

    def save(self, work: Work, *, soon: bool = False) -> None:
        if is_worth_saving(work):
            (work.save_soon if soon else work.save)()

    def rename(self, work_id: str, name: str) -> None:
        if work := self.find(work_id):
            others = [entry.heading.name for entry in self.recent() if entry.id != work_id]
            work.history = work.history.renamed(unused_name(name, others))
            work.save()
            self.put_away()

    def delete(self, work_id: str) -> None:
        work = next((work for work in self._open if work.id == work_id), None)
        if work is None:
            if self.store is not None:
                self.store.delete(work_id)
            return
        work.delete()
        self._open.remove(work)
        self.lessons = {address: other for address, other in self.lessons.items() if other is not work}
        if self.chosen is work:
            self.chosen = None

    def put_away(self) -> None:
        """Free the memory of work that no page shows, unless this tab has its only copy."""
        shown = [self.chosen, *self.lessons.values()]
        for work in self._open:
            if work not in shown:
                self.save(work)
        self._open = [
            work
            for work in self._open
            if work in shown or work.id in BUNDLED or (is_worth_saving(work) and not work.is_saved)
        ]

    def shelve(self) -> str | None:
        """Free the chosen work too, if the store has all of it. Gives the id by which to find it again."""
        if (work := self.chosen) is None:
            return None
        work.save(every_step=True)
        if work.fault or not work.is_saved:
            return None
        self.chosen = None
        self.put_away()
        return work.id

    def unsaved(self) -> list[Work]:
        """What closing the tab would lose."""
        return [work for work in self._open if is_worth_saving(work) and (work.store is None or work.fault)]

    def _begin(self, work_id: str, document: Document) -> Work:
        self._open.append(Work(work_id, History(document), self.store))
        return self._open[-1]


def is_worth_saving(work: Work) -> bool:
    """A scene on a sample is not, until there is more to it than its link brings back."""
    document, past = work.document, work.history.past
    if work.is_stored or document.sample is None or document.kept:
        return True
    if not past:
        return False
    built = any(
        page.built and page.spec != past[0].document.page(at).spec for at, page in document.pages.items()
    )
    return work.id == document.sample or document.has_own_rows_or_models or (work.chosen and built)
