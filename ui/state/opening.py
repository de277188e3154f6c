"""Bringing work to the screen: a file, a sample, or what was saved earlier. A refusal changes nothing."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from core.data.questions import LayoutError
from core.data.reading.options import ReadOptions
from core.messages import FitlineError, listed, quoted
from core.work.archive import is_saved_work, open_work
from core.work.desk import BUNDLED
from core.work.document import Document, document_of
from core.work.importing import carry_over, read_again
from core.work.tables import File, import_table

from .session import Refusal, RefusedFile, document, session
from .steps import PAGE, take_step
from .waiting import action, part_of_page


def open_file(file: File, place: str, carried: bool = False, options: ReadOptions | None = None) -> None:
    """With `carried`, the work on screen is done again on this file."""
    state = session()
    state.refused_file = None
    with _refusing(place, f"{file.name}: "):
        try:
            with action(f"Reading {file.name}", partial(open_file, file, place, carried, options)):
                opened = _document_in(file, carried, options)
        except LayoutError as error:
            error.__traceback__ = error.__context__ = None  # they hold all the cells
            start = options or (document().table.options if carried else ReadOptions())
            state.refused_file = RefusedFile(file, place, carried, start, error)
            return
        earlier = document()
        work = state.desk.add(opened)
        if carried:
            work.news = _what_was_carried(earlier, work.document)
        else:  # a new table waits on the Home page with its one question
            state.destination = _page_of(opened) if is_saved_work(file) else "home"


def _document_in(file: File, carried: bool, options: ReadOptions | None) -> Document:
    if carried:
        return carry_over(document().with_only_own_models(), file, options)
    return open_work(file.content) if is_saved_work(file) else document_of(import_table(file, options))


def _what_was_carried(old: Document, new: Document) -> str:
    said = [f"This is the work on {quoted(old.name)}, done again on {quoted(new.name)}."]
    if old.selection.excluded or any(kept.selection.excluded for kept in old.kept):
        said.append("No row of the new file is excluded.")
    if behind := [quoted(name) for name in old.names if name not in new.names]:
        said.append(f"Models that were kept on another sheet stay behind: {listed(behind)}.")
    return " ".join(said)


def open_refused(changes: Mapping[str, Any]) -> None:
    state = session()
    if refused := state.refused_file:
        options = replace(refused.options, **changes)
        open_file(refused.file, refused.place, refused.carried, options)


def forget_refused() -> None:
    """Its message stays where the file was brought."""
    state = session()
    if refused := state.refused_file:
        state.refusal, state.refused_file = (
            Refusal(refused.place, f"{refused.file.name}: {refused.error}"),
            None,
        )


def change_reading(label: str, changes: Mapping[str, Any], place: str) -> None:
    def changed(old: Document) -> Document:
        new, page = read_again(old, replace(old.table.options, **changes)), session().page
        return new.with_settings(page, {"tab": old.page(page).settings.get("tab")})  # on another sheet too

    take_step(label, changed, place=place)


def choose(work_id: str | None, place: str) -> bool:
    """None lets each page show its own example."""
    desk = session().desk
    with _refusing(place, "That work could not be opened. "):
        work = None
        if work_id is not None:
            with action("Opening that work", partial(choose, work_id, place)):
                work = desk.standing(work_id) if work_id in BUNDLED else desk.find(work_id)
            if work is None:
                raise FitlineError("It has been deleted.")
        desk.choose(work)
    return session().refusal is None


def resume(work_id: str, place: str) -> None:
    """On the page of its latest model."""
    state = session()
    if choose(work_id, place) and state.desk.chosen is not None:
        state.destination = _page_of(state.desk.chosen.document)


def fetch_latest(fetch: Callable[[], None]) -> None:
    """The work that the tab showed. Only Stop keeps it away: after another click the next run asks again."""
    with _refusing(PAGE, "Your latest work could not be opened. "):
        with part_of_page() as part:
            fetch()
        if part.stopped_work:
            raise FitlineError("You stopped that. It is still under Recent work on the Home page.")


def unshelve() -> None:
    state = session()

    def fetch() -> None:
        if (work := state.desk.find(state.shelved or "")) is None:
            raise FitlineError("It has been deleted.")
        state.desk.chosen = work

    fetch_latest(fetch)
    state.shelved = None


def _page_of(work: Document) -> str:
    if work.latest is not None and work.latest in session().links:
        return work.latest
    if work.kept:
        return "compare"
    return "data" if work.has_own_rows_or_models else "home"  # where its first question waits


@contextmanager
def _refusing(place: str, opening_words: str) -> Iterator[None]:
    state = session()
    with state.acting:
        state.refusal = None
        try:
            yield
        except FitlineError as error:
            state.refusal = Refusal(place, f"{opening_words}{error}")
