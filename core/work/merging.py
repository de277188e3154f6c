"""Two tabs have changed one document."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, TypeVar

from .document import Document, PageState

T = TypeVar("T")


class Conflict(Exception):
    """Both changed the same thing."""


def merged(base: Document, mine: Document, theirs: Document) -> Document:
    """With the changes of both. Of two values for one control, such as the open tab, mine stays."""
    if mine.table != theirs.table and base not in (mine, theirs):
        raise Conflict  # the other's changes were made to another table
    all_three = (base, mine, theirs)
    pages = {
        address: _merged_page(*(each.page(address) for each in all_three))
        for address in {**theirs.pages, **mine.pages}
    }
    kept = _merged_values(*({model.name: model for model in each.kept} for each in all_three), strict=True)
    by_rule: dict[str, Any] = {
        "pages": {address: page for address, page in pages.items() if page != PageState()},
        "kept": tuple(kept.values()),
        "settings": _merged_values(base.settings, mine.settings, theirs.settings),
        "latest": _either(base.latest, mine.latest, theirs.latest, strict=False),
    }
    others = {
        field.name: _either(*(getattr(each, field.name) for each in all_three), strict=True)
        for field in fields(Document)
        if field.name not in by_rule
    }
    return Document(**by_rule, **others)


def differ_in_substance(first: Document, second: Document) -> bool:
    """In the rows or in any model that the user made, rather than only in what is on show."""

    def substance(document: Document) -> Document:
        built = {address: PageState(page.spec) for address, page in document.pages.items() if page.built}
        return replace(document, pages=built, latest=None)

    return substance(first) != substance(second)


def _merged_page(base: PageState, mine: PageState, theirs: PageState) -> PageState:
    built = _either(*(page.spec if page.built else None for page in (base, mine, theirs)), strict=True)
    settings = _merged_values(base.settings, mine.settings, theirs.settings)
    if built is not None:
        return PageState(built, True, settings)
    return PageState(None if mine.built else mine.spec, False, settings)


def _merged_values(
    base: Mapping[str, T], mine: Mapping[str, T], theirs: Mapping[str, T], *, strict: bool = False
) -> dict[str, T]:
    values = {
        key: _either(base.get(key), mine.get(key), theirs.get(key), strict=strict)
        for key in {**theirs, **mine}
    }
    return {key: value for key, value in values.items() if value is not None}


def _either(base: T, mine: T, theirs: T, *, strict: bool) -> T:
    if mine == base:
        return theirs
    if strict and theirs not in (base, mine):
        raise Conflict
    return mine
