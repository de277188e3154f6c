"""The common new columns, chosen by menu. Each is only a way to write a formula."""

import calendar
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...messages import FitlineError
from ..formulas.tree import Name, Node, call, written
from ..typed import typed_number


class Proposal(NamedTuple):
    name: str
    formula: str


def _proposal(name: str, tree: Node) -> Proposal:
    return Proposal(name, written(tree))


def ratio(top: str, bottom: str) -> Proposal:
    return _proposal(f"{top} per {bottom}", call("/", Name(top), Name(bottom)))


def across(function: str, columns: Sequence[str]) -> Proposal:
    """Each row's "sum" or "mean"."""
    if len(columns) < 2:
        raise FitlineError("Choose two or more columns.")
    name = f"{function} of {columns[0]} and {columns[1] if len(columns) == 2 else 'others'}"
    return _proposal(name, call(function, *map(Name, columns)))


def transformed(how: str, column: str) -> Proposal:
    own = Name(column)
    name, tree = {
        "center": (f"{column} centred", call("-", own, call("mean", own))),
        "standardize": (f"{column} standardised", call("standardize", own)),
        "log1p": (f"log({column} + 1)", call("log", call("+", own, 1))),
        "sqrt": (f"sqrt({column})", call("sqrt", own)),
        "reciprocal": (f"1/{column}", call("/", 1, own)),
    }[how]
    return _proposal(name, tree)


def binned(column: str, function: str, count: int) -> Proposal:
    """By "equal_bins" or "quantile_bins"."""
    return _proposal(f"{column} group", call(function, Name(column), count))


def cut_at(column: str, points: str) -> Proposal:
    """A comma that is followed by just three digits marks thousands, as it does on screen."""
    texts = re.split(r"[;\s]+" if ";" in points else r",?\s+|,(?!\d{3}(?!\d))", points.strip(" ,;"))
    cuts = sorted({typed_number(text).value for text in texts if text})
    if not cuts:
        raise FitlineError("Type the cut points, such as 18, 40, 65.")
    return _proposal(f"{column} group", call("bins", Name(column), *cuts))


def recoded(column: str, names: Mapping[str, str], *, numeric: bool) -> Proposal:
    """`names` has every level's new name, blank for missing. If all are numbers, so is the new column."""
    if all(old == new.strip() for old, new in names.items()):
        raise FitlineError("Type a new value for a level. Levels with the same new value are merged.")
    as_numbers = all(re.fullmatch(r"(-?\d{1,15}(\.\d+)?)?", new.strip()) for new in names.values())
    pairs: list[Node | float | str] = []
    for old, typed in names.items():
        new = typed.strip()
        pairs += [
            float(old) if numeric else old,
            call("missing") if not new else float(new) if as_numbers else new,
        ]
    return _proposal(f"{column} recoded", call("recode", Name(column), *pairs))


def lumped(column: str, least: int) -> Proposal:
    return _proposal(f"{column} lumped", call("lump", Name(column), least))


def lagged(function: str, column: str, rows: int, order: str | None, groups: Sequence[str]) -> Proposal:
    """By "lag" or "diff"."""
    keys: list[Node] = [Name(order)] if order else [call("row")] if groups else []
    name = f"{column} lag {rows}" if function == "lag" else f"{column} change"
    return _proposal(name, call(function, Name(column), rows, *keys, *map(Name, groups)))


def date_part(part: str, column: str) -> Proposal:
    """A year is a number. The others come round again, so they are categories."""
    tree = call(part, Name(column))
    names = {
        "year": [],
        "quarter": ["Q1", "Q2", "Q3", "Q4"],
        "month": calendar.month_abbr[1:],
        "weekday": calendar.day_abbr[:],
    }[part]
    pairs: list[float | str] = []
    for code, name in enumerate(names, 1):
        pairs += [code, name]
    return _proposal(f"{column} {part}", call("recode", tree, *pairs) if pairs else tree)
