"""The only ways in which the document changes: a step, an amendment, Undo and Redo."""

from collections.abc import Callable
from functools import partial

from core.messages import FitlineError, quoted
from core.work.autosave import Work
from core.work.consequences import changes_to_models, edits_taken_back
from core.work.document import Document
from core.work.history import History, Step

from .data import rows_of, selection_in
from .session import Detour, Refusal, session
from .waiting import action

Change = Callable[[Document], Document]
MODEL_USERS = ("compare", "predict", "report")  # the pages that take a model from the others
PAGE = "page"  # the place of a refusal that no nearer one shows


def take_step(
    label: str,
    change: Change,
    *,
    place: str = PAGE,
    gesture: str | None = None,
    is_remedy: bool = False,
    goes_back: bool = False,
    then: str | None = None,
) -> None:
    """A refusal shows at `place`, and leaves everything as it was. `then` is a page to turn to.

    `goes_back` marks a return to an earlier table, which tells the user what edits that costs.
    """
    state = session()
    work, state.gesture = state.work, gesture
    again = partial(
        take_step, label, change, place=place, is_remedy=is_remedy, goes_back=goes_back, then=then
    )
    try:
        with action(f"The step {quoted(label)}", again):
            changed = change(work.document)
            if changed.selection != work.document.selection:
                state.forget_results()  # each selection of rows is a copy of the table
                rows_of(selection_in(changed, state.page))  # refuses a step that would leave none
    except FitlineError as error:
        state.refusal = Refusal(place, str(error))
        return
    if _latest(changed) != _latest(work.document):
        for address in MODEL_USERS:  # or they would stay on an older model that was once picked there
            changed = changed.with_settings(address, {"model": None})
    besides = edits_taken_back(work.document, changed) if goes_back else []
    besides += changes_to_models(work.document, changed, {at: page.title for at, page in state.pages.items()})
    work.history = work.history.after(Step(label, changed, state.page, is_remedy, gesture))
    state.refusal, work.news = None, " ".join([*besides, "Undo brings that back."]) if besides else ""
    state.undone_detours.clear()
    if state.desk.chosen is None and changed.has_own_rows_or_models:  # working on an example is choosing it
        state.desk.choose(work)
    if then is not None:
        go_to(then)


def _latest(work: Document) -> object:
    return work.latest, work.page(work.latest or "").spec, work.names[-1:]


def amend(change: Change) -> None:
    """For what is remembered without being a step, such as the open tab."""
    work = session().work
    work.history = work.history.amended(change(work.document))


def next_undo() -> Step | Detour | None:
    state = session()
    if past := state.work.history.past:
        return past[-1]
    last = state.detours[-1] if state.detours else None
    return last if last and last.after is state.work else None


def next_redo() -> Step | Detour | None:
    state = session()
    if state.undone_detours and state.undone_detours[-1].page == state.page:
        return state.undone_detours[-1]
    future = state.work.history.future
    return future[-1] if future else None


def undo() -> None:
    state = session()
    if (step := next_undo()) is None:
        return
    state.toast = f"Undone: {step.label}"
    if isinstance(step, Detour):
        state.undone_detours.append(state.detours.pop())
        _turn(step, step.before)
    elif _move_to(state.work.history.undone()):
        go_to(step.page)


def redo() -> None:
    state = session()
    if (step := next_redo()) is None:
        return
    state.toast = f"Redone: {step.label}"
    if isinstance(step, Detour):
        state.detours.append(state.undone_detours.pop())
        _turn(step, step.after)
    elif pages := _move_to(state.work.history.redone()):
        go_to(step.page if step.page in pages else pages[0])


def go_to(address: str) -> None:
    """Turn to another page on the same work, once this run's callbacks are done."""
    state = session()
    if address == state.page or address not in state.links:
        return
    state.show_on(address)
    state.destination = address


def _move_to(history: History) -> list[str]:
    """Gives the pages on which the user has to be to see the change."""
    state = session()
    before, after = state.work.document, history.document
    state.work.history, state.refusal, state.work.news = history, None, ""
    state.axes.clear()

    def own(document: Document, address: str) -> object:
        page = document.page(address)
        return page.spec if page.built else None, {**page.settings, "tab": None}

    if before.table != after.table:
        return []
    return [
        address for address in {**before.pages, **after.pages} if own(before, address) != own(after, address)
    ]


def _turn(detour: Detour, work: Work | None) -> None:
    state = session()
    state.desk.lessons.pop(detour.page, None)
    if work is not None:
        state.desk.lessons[detour.page] = work
    elif state.desk.chosen is detour.after:
        state.desk.chosen = None
    state.axes.clear()
