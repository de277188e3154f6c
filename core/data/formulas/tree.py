"""A formula as a tree, and as text again."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from ...formatting import exact

# Anything but spaces and signs, so that names in every script work, with their combining marks.
NAME_CHARACTER = r"""[^\s()\[\]{},;+\-*/^=<>!&|%"'`“”‘’≤≥≠×÷−\\]"""
BARE_NAME = rf"(?![0-9]|\.[0-9]){NAME_CHARACTER}+"
BRACKETED_NAME = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
# The higher, the more tightly an operator binds. Every language that formulas are spelled in agrees.
BINDING = {"or": 1, "and": 2, "not": 3, **dict.fromkeys(COMPARISONS, 4)}
BINDING |= {"+": 5, "-": 5, "*": 6, "/": 6, "negative": 7, "^": 8}
WHOLE = 9


@dataclass(frozen=True)
class _Placed:
    span: tuple[int, int] = field(default=(0, 0), compare=False, kw_only=True)  # in the typed text


@dataclass(frozen=True)
class Number(_Placed):
    value: float


@dataclass(frozen=True)
class Text(_Placed):
    value: str


@dataclass(frozen=True)
class Name(_Placed):
    column: str


@dataclass(frozen=True)
class Call(_Placed):
    """A function or an operator."""

    function: str
    arguments: tuple["Node", ...]


Node: TypeAlias = Number | Text | Name | Call


class MistakeError(Exception):
    """What is wrong with a part of a formula. Whoever has the formula's text makes it a FormulaError."""

    def __init__(self, problem: str, span: tuple[int, int] | None = None) -> None:
        super().__init__(problem)
        self.problem, self.span = problem, span


def call(function: str, *arguments: Node | float | str) -> Call:
    """Plain values among the arguments become numbers and texts."""
    return Call(function, tuple(map(_node, arguments)))


def _node(value: Node | float | str) -> Node:
    if isinstance(value, Node):
        return value
    return Text(value) if isinstance(value, str) else Number(float(value))


def nodes(tree: Node) -> Iterator[Node]:
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, Call):
            waiting.extend(reversed(node.arguments))


def columns_in(tree: Node) -> tuple[str, ...]:
    return tuple(dict.fromkeys(node.column for node in nodes(tree) if isinstance(node, Name)))


def rewritten(tree: Node, change: Callable[[Node], Node]) -> Node:
    """With `change` applied to every node, the innermost first."""
    if isinstance(tree, Call):
        tree = replace(tree, arguments=tuple(rewritten(each, change) for each in tree.arguments))
    return change(tree)


def level_positions(node: Call) -> list[tuple[int, int]]:
    """Pairs of arguments in which the second names a level of the first."""
    count = len(node.arguments)
    if node.function in ("=", "<>"):
        return [(0, 1), (1, 0)]
    if node.function == "recode":
        return [(0, at) for at in range(1, count - 1, 2)]
    return [(0, at) for at in range(1, count)] if node.function == "oneof" else []


def binding(node: Node) -> int:
    if isinstance(node, Number) and exact(node.value).startswith("-"):
        return BINDING["negative"]
    return BINDING.get(node.function, WHOLE) if isinstance(node, Call) else WHOLE


def least_bindings(node: Call) -> list[int]:
    """How tightly each operand of an operator must bind to need no brackets."""
    own, count = BINDING[node.function], len(node.arguments)
    if node.function == "^":
        return [WHOLE, BINDING["negative"]]
    if node.function in COMPARISONS or count == 1:
        return [own + 1] * count
    return [own] + [own + 1] * (count - 1)


def written_name(column: str) -> str:
    if re.fullmatch(BARE_NAME, column) and column.casefold() not in ("and", "or", "not"):
        return column
    if re.fullmatch(BRACKETED_NAME, f"[{column}]"):
        return f"[{column}]"
    return "`" + column.replace("`", "``") + "`"


def written(node: Node, number: Callable[[float], str] = exact) -> str:
    """Text that parses to the same tree."""
    if isinstance(node, Number):
        return number(node.value)
    if isinstance(node, Text):
        return '"' + node.value.replace('"', '""') + '"'
    if isinstance(node, Name):
        return written_name(node.column)
    parts = [written(each, number) for each in node.arguments]
    if node.function not in BINDING:
        return f"{node.function}({', '.join(parts)})"
    parts = [
        part if binding(each) >= least else f"({part})"
        for part, each, least in zip(parts, node.arguments, least_bindings(node), strict=True)
    ]
    if node.function in ("negative", "not"):
        return f"not {parts[0]}" if node.function == "not" else f"-{parts[0]}"
    return ("^" if node.function == "^" else f" {node.function} ").join(parts)
