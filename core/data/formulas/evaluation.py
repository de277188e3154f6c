"""A formula's value in each row of a table."""

import difflib
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Array
from ...messages import Note, counted, quoted
from ...progress import checkpoint
from ..dataset import UNSETTLED
from .functions import CAUSES, FUNCTIONS, Function
from .tree import Call, MistakeError, Name, Node, Number, Text, nodes, written_name
from .values import Value, Words, missing_in, series_of, texts_of, value_of

WORKING_BYTES = 40  # for each row, while a formula is calculated
_TESTS = ("=", "<>", "oneof", "contains", "ismissing")


@dataclass(frozen=True, eq=False)
class Result:
    values: "pd.Series[Any]"
    notes: tuple[Note, ...]  # how many rows were left missing, and why


def evaluate(tree: Node, frame: pd.DataFrame) -> Result:
    """`tree` has had its constants learned: see `learning.frozen`."""
    evaluation = Evaluation(frame)
    value = evaluation.value(tree)
    values, notes, told = series_of(value, frame.index), [], np.empty(0, np.intp)
    for cause, lost in evaluation.lost.items():
        rows = lost[0] if len(lost) == 1 else np.unique(np.concatenate(lost))
        rows = rows[~np.isin(rows, told)] if len(told) else rows
        # A division by zero in the branch that if() did not take costs no row.
        if len(rows := rows[pd.isna(values.array[rows])]):
            notes.append(Note("undefined", CAUSES[cause].format(rows=counted(len(rows), "row"))))
            told = np.concatenate([told, rows])
    return Result(values, tuple(notes))


def is_rowwise(tree: Node) -> bool:
    called = (FUNCTIONS.get(node.function) for node in nodes(tree) if isinstance(node, Call))
    return all(function.rowwise for function in called if function)


@contextmanager
def blamed_on(node: Node) -> Iterator[None]:
    try:
        yield
    except MistakeError as mistake:
        mistake.span = mistake.span or node.span
        raise


def closest(name: str, known: Iterable[str]) -> str | None:
    folded = {unicodedata.normalize("NFKC", each).casefold(): each for each in known}
    wanted = unicodedata.normalize("NFKC", name).casefold()
    close = difflib.get_close_matches(wanted[:100], folded, 1) or [each for each in folded if wanted in each]
    return folded[close[0]] if close else None


def check_count(node: Call, usage: str, least: int, most: int) -> None:
    if not least <= len(node.arguments) <= most:
        given = counted(len(node.arguments), "value")
        raise MistakeError(f"{quoted(node.function)} does not work with {given}. Write {usage}.", node.span)


@dataclass(frozen=True, eq=False)
class Evaluation:
    frame: pd.DataFrame
    lost: dict[str, list[Array]] = field(default_factory=dict)  # by cause, positions that it left missing

    def value(self, node: Node, *, to_test: bool = False) -> Value:
        checkpoint()
        if isinstance(node, Number):
            return np.asarray(node.value)
        if isinstance(node, Text):
            return Words(np.asarray(0), texts_of([node.value])) if node.value else np.asarray(np.nan)
        if isinstance(node, Name):
            return value_of(self._column(node), to_test=to_test)
        function = self._function(node)
        if node.function == "row":
            return np.arange(1.0, len(self.frame) + 1)
        operands = []
        for argument in node.arguments:
            with blamed_on(argument):
                value = self.value(argument, to_test=node.function in _TESTS)
                operands.append(function.takes(value) if function.takes else value)
        with blamed_on(node):
            return self._run(function, operands)

    def _run(self, function: Function, operands: list[Any]) -> Value:
        # The processor's own flags tell of an undefined result, so clean rows cost no second pass.
        flags: list[str] = []
        with np.errstate(all="call", under="ignore", call=lambda kind, _: flags.append(kind)):
            result = function.run(*operands)
        if function.converts:
            self._lose(function.cause, self._positions(missing_in(result) & ~missing_in(operands[0])))
        elif flags and isinstance(result, np.ndarray | np.floating):
            rows = self._positions(~np.isfinite(result) if function.cause else np.isinf(result))
            for operand in operands if function.cause else ():
                rows = rows[~np.isnan(np.broadcast_to(operand, len(self.frame))[rows])]
            self._lose(None if set(flags) == {"overflow"} else function.cause, rows)
            if not np.ndim(result):
                return np.asarray(result if np.isfinite(result) else np.nan)
            np.put(np.asarray(result), rows, np.nan)
        return result

    def _positions(self, mask: Array) -> Array:
        return np.flatnonzero(np.broadcast_to(mask, len(self.frame)))

    def _lose(self, cause: str | None, rows: Array) -> None:
        self.lost.setdefault(cause or "large", []).append(rows)

    def _function(self, node: Call) -> Function:
        if node.function not in FUNCTIONS:
            raise MistakeError(f"There is no function {quoted(node.function)}.", node.span)
        function = FUNCTIONS[node.function]
        check_count(node, function.usage, function.least, function.most)
        return function

    def _column(self, node: Name) -> "pd.Series[Any]":
        name = node.column
        if name not in self.frame.columns:
            meant = closest(name, map(str, self.frame.columns))
            hint = 'Text goes in quotation marks: "like this".'
            if meant is not None:
                hint = f"Did you mean {quoted(written_name(meant))}?"
            raise MistakeError(f"There is no column {quoted(name)}. {hint}", node.span)
        if question := self.frame.attrs.get(UNSETTLED, {}).get(name):
            raise MistakeError(question, node.span)
        column = self.frame[name]
        if column.ndim > 1:
            raise MistakeError(f"Several columns are named {quoted(name)}. Rename all but one.", node.span)
        return column
