"""All that a user has done with a table, as one immutable value. Each method gives a changed copy."""

import math
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import Any, TypeAlias

from ..messages import FitlineError, listed, quoted
from ..model.fitting import fit_spec
from ..model.model import Model
from ..specs.spec import Spec
from .tables import File, Selection, Table

# A control's id, and its value as JSON holds it.
Settings: TypeAlias = Mapping[str, Any]


def as_number(setting: Any) -> float | None:
    try:
        return float(setting) if math.isfinite(float(setting)) else None
    except (TypeError, ValueError, OverflowError):
        return None


@dataclass(frozen=True)
class PageState:
    spec: Spec | None = None  # None until the page has shown a model
    built: bool = False  # the spec is the user's, not merely the one that the page opened on
    settings: Settings = field(default_factory=dict)


@dataclass(frozen=True)
class Kept:
    """A model with its own rows. Nothing that the user does later changes it."""

    name: str
    spec: Spec
    selection: Selection
    page: str | None = None  # where it was made
    settings: Settings = field(default_factory=dict)  # of that page and of the simulation, to open it again

    def is_same_model(self, other: "Kept") -> bool:
        own, others = (each.selection.for_columns(each.spec.columns) for each in (self, other))
        return self.spec == other.spec and own == others


@dataclass(frozen=True)
class Sheet:
    """The work on one sheet of a workbook."""

    selection: Selection
    pages: Mapping[str, PageState] = field(default_factory=dict)
    latest: str | None = None  # the page whose model Compare, Predict and Report take


@dataclass(frozen=True)
class Document(Sheet):
    name: str = ""
    sample: str | None = None  # the id of the bundled sample or simulation, if it is on one
    settings: Settings = field(default_factory=dict)  # that every page shares
    kept: tuple[Kept, ...] = ()
    other_sheets: Mapping[str, Sheet] = field(default_factory=dict)
    new_rows: File | None = None  # to predict

    @property
    def table(self) -> Table:
        return self.selection.table

    @property
    def names(self) -> list[str]:
        """Of the kept models."""
        return [kept.name for kept in self.kept]

    def fit(self, name: str) -> Model:
        """A kept model, on the rows that it was kept with."""
        if name not in self.names:
            known = f"The kept models are {listed(map(quoted, self.names), 20)}."
            raise FitlineError(
                f"No model is kept as {quoted(name)}. {known if self.kept else 'None was kept.'}"
            )
        kept = self.kept[self.names.index(name)]
        return fit_spec(kept.selection.rows().frame, kept.spec)

    @property
    def has_own_rows_or_models(self) -> bool:
        """Whether there is more to it than the controls of a page."""
        rows = self.selection
        return bool(self.kept or rows.filters or rows.excluded or rows.preparation or self.new_rows)

    def page(self, address: str) -> PageState:
        return self.pages.get(address) or PageState()

    def with_page(self, address: str, **changes: Any) -> "Document":
        return replace(self, pages={**self.pages, address: replace(self.page(address), **changes)})

    def with_settings(self, address: str | None, values: Settings) -> "Document":
        """Of a page, or without one those that all share. None returns a control to its default."""
        old = self.settings if address is None else self.page(address).settings
        settings = {name: value for name, value in {**old, **values}.items() if value is not None}
        if settings == old:
            return self
        if address is None:
            return replace(self, settings=settings)
        return self.with_page(address, settings=settings)

    def with_rows(self, **changes: Any) -> "Document":
        return replace(self, selection=replace(self.selection, **changes))

    def on_sheet(self, name: str, fresh: Sheet | None = None) -> "Document":
        """The work on this sheet waits for the user's return. `fresh` serves if there is none on that one."""
        sheets = {**self.other_sheets, self.table.sheet: Sheet(self.selection, self.pages, self.latest)}
        sheet = sheets.pop(name, None) or fresh
        assert sheet is not None
        return replace(
            self, selection=sheet.selection, pages=sheet.pages, latest=sheet.latest, other_sheets=sheets
        )

    def on_rows(self, selection: Selection) -> "Document":
        selection = replace(selection, move=None)  # which its page's settings hold
        if self.sample is not None:  # its table is the sample, or is drawn from the settings
            return replace(self, selection=replace(selection, table=self.table))
        return replace(self.on_sheet(selection.table.sheet, Sheet(selection)), selection=selection)

    def showing(self, address: str, spec: Spec) -> "Document":
        """A page has shown this model. That displaces no other, so looking at a page changes nothing."""
        shown = self if self.page(address).spec == spec else self.with_page(address, spec=spec)
        if shown.latest is None and not shown.kept:
            return replace(shown, latest=address)
        return shown

    def with_model(self, address: str, spec: Spec) -> "Document":
        """The user has built this model."""
        return replace(self.with_page(address, spec=spec, built=True), latest=address)

    def starting_on(self, address: str) -> "Document":
        """The user has said what to explain. The model that this page then proposes is theirs."""
        return replace(self.with_fresh_defaults().with_page(address, spec=None, built=True), latest=address)

    def with_only_own_models(self) -> "Document":
        """The latest model counts as the user's. Other pages that they only looked at will start afresh."""
        if self.latest is None:
            return self.with_fresh_defaults()
        return self.with_page(self.latest, built=True).with_fresh_defaults()

    def with_fresh_defaults(self) -> "Document":
        """Pages on which the user has built nothing will choose their first model again."""
        pages = {
            address: page if page.built else replace(page, spec=None) for address, page in self.pages.items()
        }
        return replace(self, pages=pages)

    def without_page(self, address: str) -> "Document":
        pages = {other: page for other, page in self.pages.items() if other != address}
        return replace(self, pages=pages, latest=None if self.latest == address else self.latest)

    def keeping(self, model: Kept) -> "Document":
        """Never in place of another model."""
        if any(kept.name == model.name and kept.is_same_model(model) for kept in self.kept):
            return self
        return replace(self, kept=(*self.kept, replace(model, name=unused_name(model.name, self.names))))

    def without_kept(self, name: str) -> "Document":
        """The model does not linger as the latest one, though its page still shows it."""
        gone = [kept.spec for kept in self.kept if kept.name == name]
        lingers = self.latest is not None and self.page(self.latest).spec in gone
        rest = tuple(kept for kept in self.kept if kept.name != name)
        return replace(self, kept=rest, latest=None if lingers else self.latest)


def unused_name(name: str, taken: Container[str]) -> str:
    numbered = (f"{name} {number}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def document_of(table: Table, sample: str | None = None) -> Document:
    return Document(Selection(table), name=table.data.name, sample=sample)
