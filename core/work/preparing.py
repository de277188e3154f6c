"""Steps that prepare the table. The pages' models and the filters follow along; kept models never do."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from ..data.preparing.editing import Editor, Renaming
from ..data.preparing.replay import shaped
from ..data.preparing.steps import Column, Preparation, Reshaping, ToGroups, ToLong
from ..data.reading.statistics_files import level_names
from ..messages import FitlineError, quoted
from ..specs.editing import baseline, factors, with_baseline, with_categories, with_predictors
from ..specs.spec import Spec, family_of
from ..specs.terms import Factor, Interaction, column_of
from .document import Document, Kept, Settings
from .tables import Selection, Table


def editor_of(selection: Selection) -> Editor:
    """Constants are learned from the rows in use, so an excluded slip of the pen does not move a mean."""
    in_use = selection.rows().frame.index if selection.filters or selection.excluded else None
    return Editor(shaped(selection.table.data, selection.preparation), selection.preparation.columns, in_use)


def add_column(document: Document, name: str, formula: str) -> Document:
    return _with_columns(document, editor_of(document.selection).adding(name, formula))


def edit_column(document: Document, column: str, **changes: Any) -> Document:
    """`changes` are fields of the Column. A new type starts the levels afresh, as the file names them."""
    editor = editor_of(document.selection)
    old = editor.column(column)
    if changes.get("kind", old.kind) != old.kind:
        source, levels = document.table.source, tuple[tuple[str, str], ...]()
        if changes["kind"] == "category" and source and old.source:
            levels = level_names(source.content, old.source)
        changes = {"levels": levels, "order": (), **changes}
    columns, renaming = editor.changing(column, replace(old, **changes))
    changed = _renamed(_with_columns(document, columns), renaming)
    if order := changes.get("order"):  # the newer choice of baseline is the one that holds
        first = dict(changes.get("levels", old.levels)).get(order[0], order[0])
        changed = _with_specs(changed, lambda spec: _rebased(spec, renaming.new, first))
    if changes.get("kind") == "category" != old.kind:
        changed = _with_specs(changed, lambda spec: _as_categories(spec, renaming.new))
    return changed


def remove_column(document: Document, name: str) -> Document:
    """A made column. It leaves the pages' models too."""
    if any(condition.column == name for condition in document.selection.filters):
        raise FitlineError(f"A filter uses {quoted(name)}. Remove the filter first.")
    return _on_present_columns(_with_columns(document, editor_of(document.selection).removing(name)))


def reshape(document: Document, shape: ToLong | ToGroups) -> Document:
    """The filters and exclusions so far choose the rows that are reshaped."""
    old = document.selection
    preparation = Preparation((), Reshaping(shape, old.preparation, old.filters, old.excluded))
    return _on_present_columns(replace(document, selection=Selection(old.table, preparation=preparation)))


def undo_reshaping(document: Document) -> Document:
    if (step := document.selection.preparation.reshaping) is None:
        return document
    earlier = Selection(document.table, step.filters, step.excluded, step.before)
    return _on_present_columns(replace(document, selection=earlier))


def on_other_reading(selection: Selection, table: Table) -> Selection:
    """The same file, read another way. Constants are learned again wherever their columns have changed."""
    new = replace(selection, table=table)
    if step := selection.preparation.reshaping:
        before = on_other_reading(Selection(selection.table, step.filters, step.excluded, step.before), table)
        new = replace(
            new, preparation=replace(new.preparation, reshaping=replace(step, before=before.preparation))
        )
    if not selection.preparation:
        return new
    then, now = (shaped(each.table.data, each.preparation).frame for each in (selection, new))
    if step and selection.excluded and len(then) != len(now):
        raise FitlineError("That would number the reshaped rows anew. Restore the excluded rows first.")
    changed = [name for name in now.columns if name not in then.columns or not now[name].equals(then[name])]
    columns = editor_of(new).relearned(map(new.preparation.name_of, changed))
    return replace(new, preparation=replace(new.preparation, columns=columns))


def on_rows_of(document: Document, kept: Kept) -> Document:
    """On a kept model's rows and columns. What was prepared since stays too, as far as the two agree."""
    now, then = document.selection.preparation, kept.selection.preparation
    moved = document.on_rows(kept.selection)
    if now == then or moved.table != document.table:
        return moved
    if now.reshaping == then.reshaping:
        needed = kept.selection.for_columns(kept.spec.columns).preparation
        names = [*kept.spec.columns, *(condition.column for condition in kept.selection.filters)]
        names += [name for column in needed.columns for name in (column.name, *column.inputs)]
        with suppress(FitlineError):
            both = document.with_rows(filters=(), excluded=())
            for column in sorted(map(then.column, dict.fromkeys(names)), key=_in_order_of(then)):
                both = _with_definition(both, column)
            both = both.with_rows(filters=kept.selection.filters, excluded=kept.selection.excluded)
            if both.selection.for_columns(kept.spec.columns).preparation == needed:
                return both
    return _on_present_columns(moved)


def _in_order_of(preparation: Preparation) -> Callable[[Column], int]:
    return lambda column: preparation.columns.index(column) if column.is_made else -1


def _with_definition(document: Document, wanted: Column) -> Document:
    """With this column as it was, under the label that it has now."""
    columns = document.selection.preparation.columns
    if wanted.is_made:
        made = [column for column in columns if column.is_made]
        same = [each for each in made if each.name == wanted.name] or [
            each for each in made if each.frozen == wanted.frozen
        ]
        if not same:
            return _with_columns(document, (*columns, wanted))
    else:
        same = [each for each in columns if each.source == wanted.source]
        same = same or [Column(wanted.source or "", wanted.source)]
    wanted = replace(wanted, label=same[0].label, unit=same[0].unit)
    columns, renaming = editor_of(document.selection).changing(same[0].name, wanted)
    exact = tuple(wanted if column.name == wanted.name else column for column in columns)
    return _renamed(_with_columns(document, exact), renaming)


def renamed_spec(spec: Spec, renaming: Renaming) -> Spec:
    """The same model under the new names."""

    def renamed(value: Any) -> Any:
        if isinstance(value, str):
            return renaming.name(value)
        if isinstance(value, Interaction):
            return Interaction(*map(renamed, value.parts))
        if isinstance(value, Factor) and value.baseline is not None:
            value = replace(value, baseline=renaming.level(value.column, str(value.baseline)))
        inner = {
            name: renamed(getattr(value, name)) for name in ("column", "variable") if hasattr(value, name)
        }
        return replace(value, **inner)

    # But for its method, each of a Spec's optional texts names a column: weights, clusters and so on.
    roles = [field.name for field in fields(spec) if field.type == str | None and field.name != "method"]
    changes = {role: renamed(name) for role in roles if (name := getattr(spec, role)) is not None}
    if spec.event is not None:
        changes["event"] = renaming.level(spec.response_column, str(spec.event))
    return replace(spec, response=renamed(spec.response), terms=tuple(map(renamed, spec.terms)), **changes)


def _renamed(document: Document, renaming: Renaming) -> Document:
    if renaming.old == renaming.new and not renaming.levels:
        return document

    def settings(old: Settings) -> Settings:
        """Controls hold a column's name as their value, or after the colon in their own name."""

        def value(each: Any) -> Any:
            if isinstance(each, list):
                return list(map(value, each))
            return renaming.name(each) if isinstance(each, str) else each

        parts = {key: key.partition(":") for key in old}
        return {
            head + colon + renaming.name(tail): value(old[key]) for key, (head, colon, tail) in parts.items()
        }

    filters = tuple(map(renaming.filter, document.selection.filters))
    changed = _with_specs(document.with_rows(filters=filters), lambda spec: renamed_spec(spec, renaming))
    pages = {
        address: replace(page, settings=settings(page.settings)) for address, page in changed.pages.items()
    }
    return replace(changed, pages=pages, settings=settings(changed.settings))


def _with_columns(document: Document, columns: tuple[Column, ...]) -> Document:
    return document.with_rows(preparation=replace(document.selection.preparation, columns=columns))


def _with_specs(document: Document, change: Callable[[Spec], Spec | None]) -> Document:
    """A page whose model gives None starts again."""
    for address, page in document.pages.items():
        if page.spec is not None:
            spec = change(page.spec)
            document = document.with_page(address, spec=spec, built=page.built and spec is not None)
    lost = document.latest is not None and document.page(document.latest).spec is None
    return replace(document, latest=None) if lost else document


def _on_present_columns(document: Document) -> Document:
    present = set(document.selection.prepared().frame.columns)
    return _with_specs(document, lambda spec: _within(spec, present)).with_fresh_defaults()


def _within(spec: Spec, present: Collection[str]) -> Spec | None:
    if all(name in present for name in spec.columns):
        return spec
    if not (staying := [name for name in spec.predictors if name in present]):
        return None
    spec = with_predictors(spec, staying)
    return spec if all(name in present for name in spec.columns) else None


def _rebased(spec: Spec, name: str, level: str) -> Spec:
    return spec if baseline(spec, name) is None else with_baseline(spec, name, level)


def _as_categories(spec: Spec, name: str) -> Spec | None:
    """Categories have no logarithm or powers, and only a model of classes can take them as its response."""
    if name == spec.response_column:
        return spec if family_of(spec).has_classes else None
    if name in factors(spec) or all(part == name for part in spec.parts if column_of(part) == name):
        return spec
    return with_categories(spec, [*factors(spec), name], [name])
