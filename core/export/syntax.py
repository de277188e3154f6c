"""Text, comments and the other small parts of a script, in R and in Python."""

import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

_WIDTH = 100


def comment(text: str) -> list[str]:
    printable = "".join(c if c.isprintable() else " " for c in text)
    return textwrap.wrap(printable, _WIDTH, initial_indent="# ", subsequent_indent="#   ")


def comma_separated(items: Iterable[object]) -> str:
    """Over several lines if long."""
    return "\n    ".join(line.rstrip() for line in _lines(map(str, items), ", ")).removesuffix(",")


def summed(terms: Iterable[str], line_break: str) -> str:
    """With plus signs, over several lines if long."""
    return line_break.join(_lines(terms, " + ")).removesuffix(" + ")


def _lines(items: Iterable[str], after_each: str) -> list[str]:
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(item) > _WIDTH - 25:
            lines.append("")
        lines[-1] += item + after_each
    return lines


@dataclass(frozen=True, kw_only=True)
class Syntax:
    """One for each language. The strings are templates."""

    field: Callable[[str], str]  # a column of `data`
    name: Callable[[str], str]  # the same within a model formula
    formula: Callable[[str, Iterable[str]], str]  # from a response and terms
    reserved: frozenset[str]  # names that mean something else in a formula
    log: str
    power_sign: str
    functions: Mapping[str, str]
    position: str  # of a {field} among {levels}, from 0
    as_number: str
    factor: str  # a {field} with these {levels}
    repeat: str  # each row, as often as a field says
    sort: str  # the rows by a field, with ties as they stand
    assign: str
    rename: str  # {old} {new}
    column: str
    loop: str
    # How far apart the singular values of the user's columns may lie for the language's own fit.
    most_condition: float
    # For a kind of Basis that the language has a function for: its term, from the basis and its variable.
    bases: Mapping[type, Callable[[Any, str], str]]
