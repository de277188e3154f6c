"""Where a control's value lives in the document: among a page's settings, or in a part of its Spec."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from core.messages import FitlineError
from core.specs.spec import Spec
from core.work.document import Document, Settings

from .data import roles
from .session import document, session
from .steps import amend, take_step

T = TypeVar("T")
SHARED = "data."  # begins the name of a setting that belongs to the data, not to one page


def spelled(value: object) -> str:
    """As a link has it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def setting(name: str) -> Any:
    """None if the control is at its default."""
    settings = document().settings if name.startswith(SHARED) else document().page(session().page).settings
    return settings.get(name)


def with_settings(old: Document, address: str, values: Settings) -> Document:
    shared = {name: value for name, value in values.items() if name.startswith(SHARED)}
    own = {name: value for name, value in values.items() if name not in shared}
    return old.with_settings(None, shared).with_settings(address, own)


def set_controls(label: str, **values: object) -> None:
    """A step that sets controls of this page. None returns one to its default."""
    take_step(label, lambda old: with_settings(old, session().page, values))


def reset_on_change(context: object, *names: str) -> None:
    """Return these controls to their defaults whenever the context that gave them meaning changes."""
    mark, now = f"_for_{names[0]}", repr(context)
    if (before := setting(mark)) != now:
        stale = dict.fromkeys(names if before else ())
        amend(lambda old: with_settings(old, session().page, {**stale, mark: now}))


class Slot(Protocol):
    @property
    def name(self) -> str: ...

    def value(self, suited: Callable[[Any], T | None], default: T) -> T:
        """`suited` gives what a saved or linked value means to the control, or None if nothing."""

    def change(self, value: Any, label: str, gesture: str | None = None) -> None: ...


@dataclass(frozen=True)
class Setting:
    """A value that no longer suits the data gives way to the default."""

    name: str
    is_step: bool = True  # False for a choice of what to look at

    def value(self, suited: Callable[[Any], T | None], default: T) -> T:
        saved = setting(self.name)
        found = None if saved is None else suited(saved)
        return default if found is None else found

    def change(self, value: Any, label: str, gesture: str | None = None) -> None:
        def changed(old: Document) -> Document:
            return with_settings(old, session().page, {self.name: value})

        if self.is_step:
            take_step(f"Change {label}", changed, gesture=gesture)
        else:
            session().gesture = gesture
            amend(changed)


def view(name: str) -> Setting:
    return Setting(name, is_step=False)


class Draft:
    """The page's Spec while its controls are drawn. It changes only by an edit, never to suit the controls.

    `first` is the model that the page opens on, and that a link starts from. `borrowed` replaces it where a
    page takes up the user's work on another. `numbers` names the predictors that the page can show only as
    numbers: once one of them has been made categories, the page starts again.
    """

    def __init__(
        self,
        first: Callable[[], Spec],
        borrowed: Callable[[], Spec | None] = lambda: None,
        numbers: Callable[[Spec], Iterable[str]] = lambda _: (),
    ) -> None:
        self._address = session().page
        own = document().page(self._address).spec
        if own is not None and any(name not in roles().numbers for name in numbers(own)):
            own = None
            amend(lambda old: old.with_page(self._address, spec=None, built=False))
        self.spec = own or borrowed() or first()
        # What the link so far would give. An upload has no link.
        self._linked = None if document().sample is None else first()

    def part(self, name: str, read: Callable[[Spec], Any], edit: Callable[[Spec, Any], Spec]) -> "SpecPart":
        return SpecPart(name, self, read, edit)

    def step(
        self, label: str, edit: Callable[[Spec], Spec], gesture: str | None = None, **shared: str
    ) -> None:
        """For a callback. `shared` names columns for other pages to open on."""

        def changed(old: Document) -> Document:
            edited = old.with_model(self._address, edit(old.page(self._address).spec or self.spec))
            return edited.with_settings(None, {SHARED + name: column for name, column in shared.items()})

        take_step(label, changed, gesture=gesture)

    def follow(self, part: "SpecPart", suited: Callable[[Any], Any]) -> None:
        """Take this part from the link that led here, and add it to the link that leads back."""
        state = session()
        state.drawn.spec_controls.add(part.name)
        if part.name in state.link:
            wanted = suited(state.link[part.name])
            amend(lambda old: old.with_settings(self._address, {part.name: None}))
            with suppress(FitlineError):
                if wanted is not None:
                    self.spec = part.edit(self.spec, wanted)
                    amend(lambda old: old.with_model(self._address, self.spec))
            del state.link[part.name]
        if self._linked is not None and part.read(self._linked) != (value := part.read(self.spec)):
            state.drawn.link[part.name] = value
            with suppress(FitlineError):
                self._linked = part.edit(self._linked, value)


@dataclass(frozen=True)
class SpecPart:
    name: str
    draft: Draft
    read: Callable[[Spec], Any]
    edit: Callable[[Spec, Any], Spec]

    def value(self, suited: Callable[[Any], T | None], default: T) -> T:
        self.draft.follow(self, suited)
        found: T | None = self.read(self.draft.spec)
        return default if found is None else found

    def change(self, value: Any, label: str, gesture: str | None = None) -> None:
        shared = {self.name: value} if self.name in ("y", "x") and value else {}
        self.draft.step(f"Change {label}", lambda spec: self.edit(spec, value), gesture, **shared)


def slot_of(place: str | Slot) -> Slot:
    return Setting(place) if isinstance(place, str) else place
