"""The steps that move a whole model: keeping it, deleting it, opening it again, and applying a remedy."""

from dataclasses import replace

from core.checks import Remedy
from core.messages import listed, quoted
from core.specs.editing import with_errors
from core.specs.spec import Spec, family_of
from core.work.document import Document, Kept
from core.work.preparing import on_rows_of

from .data import selection_in
from .models import on_page
from .session import document, session
from .simulation import PAGE_SETTINGS
from .slots import SHARED, with_settings
from .steps import MODEL_USERS, take_step

# How results are shown belongs to no one model.
_COMMON = (SHARED + "level", SHARED + "table_", SHARED + "step:")


def keep(model: Kept) -> None:
    def changed(old: Document) -> Document:
        new = old.keeping(model)
        new = replace(new, latest=None) if model.page is None else new.with_model(model.page, model.spec)
        return new.with_settings("compare", {"models": None})  # so that the newcomer is compared too

    take_step(f"Keep {quoted(model.name)}", changed)
    for address in MODEL_USERS:  # which must find it, even if it was kept on an example
        session().show_on(address)


def delete(name: str) -> None:
    take_step(f"Delete {quoted(name)}", lambda old: old.without_kept(name))


def reopen(model: Kept) -> None:
    """On its page, and on the rows that it was kept with."""
    address = model.page if model.page in session().links else None
    address, before = address or page_for(model.spec), document()
    rows_change = selection_in(before, address) != model.selection

    def changed(old: Document) -> Document:
        # Other rows change the model on every page.
        at_risk = [address, *old.pages] if rows_change else [address]
        new = on_rows_of(_keeping_built(old, at_risk, model), model).without_page(address)
        # A simulation is drawn again from its sliders.
        common = {
            name: old.settings.get(name)
            for name in (*old.settings, *model.settings)
            if name.startswith(_COMMON)
        }
        settings = {**dict.fromkeys(old.settings), **model.settings, **common}
        return with_settings(new, address, settings).with_model(address, model.spec)

    take_step(f"Open {quoted(model.name)}", changed, goes_back=True, then=address)
    _tell(
        before,
        f"Every page now uses the rows and columns that {quoted(model.name)} was kept with."
        if rows_change
        else "",
    )


def apply_remedy(remedy: Remedy, spec: Spec) -> None:
    """Here if this page has the controls for it, or else on the page that builds such models."""
    state = session()
    origin, address, before = state.page, state.page, document()
    if not _can_show(remedy.spec, spec):
        address = page_for(remedy.spec)

    def changed(old: Document) -> Document:
        new = replace(old, selection=old.selection.without(tuple(int(str(row)) for row in remedy.exclude)))
        if address != origin:
            same_sample = {name: old.page(origin).settings.get(name) for name in PAGE_SETTINGS}
            new = _keeping_built(new, [address], None).without_page(address)
            new = new.with_settings(address, {**same_sample, "tab": "checks"})
        return new.with_model(address, remedy.spec)

    take_step(remedy.label, changed, is_remedy=True, then=address)
    _tell(before, "")
    state.scrolls += 1  # to the before and after


def _can_show(wanted: Spec, spec: Spec) -> bool:
    """Whether this page, which shows `spec`, has the controls for the change."""
    state = session()
    controls = state.drawn.spec_controls
    return (
        wanted == spec
        or ("errors" in controls and with_errors(wanted) == with_errors(spec))
        or ("huber" in controls and replace(wanted, method=spec.method) == spec)
        or state.pages[state.page].can_change(spec, wanted)
    )


def page_for(spec: Spec) -> str:
    if spec.penalty is not None and (spec.penalty.l1_ratio or spec.penalty.tuned):
        return "regularization"
    if family_of(spec).takes_exposure:
        return "counts"
    return "logistic" if family_of(spec).has_classes else "multiple"


def _keeping_built(old: Document, addresses: list[str], arriving: Kept | None) -> Document:
    """A model that the user built on one of these pages is kept, rather than lost to the one that arrives."""
    new = old
    for address in dict.fromkeys(addresses):
        there = on_page(document(), address)
        if there is None or not old.page(address).built:
            continue
        others = [*new.kept, arriving] if arriving else new.kept
        # Other rows make another model only of the one that the user was last working on.
        is_latest = address == old.latest
        if not any(there.is_same_model(each) if is_latest else there.spec == each.spec for each in others):
            new = new.keeping(there)
    return new


def _tell(before: Document, about_rows: str) -> None:
    """What the last step did besides what was asked."""
    state, said = session(), [about_rows] if about_rows else []
    if added := [quoted(name) for name in document().names if name not in before.names]:
        said.append(f"So that nothing is lost, what you had built is kept as {listed(added)}.")
    if state.refusal is None:
        state.work.news = " ".join(filter(None, [*said[:1], state.work.news, *said[1:]]))
