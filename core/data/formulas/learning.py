"""What a formula learns from the data, such as a mean or cut points, written into it as constants."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...arrays import Array
from ...formatting import day, exact
from ...memory import require_memory
from ...messages import FitlineError, Note, counted, quoted
from ...progress import step, stoppable
from .evaluation import WORKING_BYTES, Evaluation, Result, blamed_on, check_count, closest, evaluate
from .functions import ALIASES, FUNCTIONS, MANY
from .gaps import without_gaps
from .parsing import parse, pointing_at
from .tree import COMPARISONS, Call, MistakeError, Name, Node, Number, Text, call, level_positions, rewritten
from .values import Dates, Words, constant, is_blank, missing_in, numbers, words

MOST_BINS = 100
OTHER = "Other"
_TRUTHS = {"true": 1.0, "false": 0.0}
_SUMMARIES: dict[str, Callable[[Array], Any]] = {
    "mean": np.mean,
    "median": np.median,
    "min": np.min,
    "max": np.max,
    "sum": np.sum,
    "sd": lambda values: np.std(values, ddof=1) if len(values) > 1 else np.nan,
}
# Each with how it is written, and the fewest and most values that it takes.
LEARNED = {name: (f"{name}(x)", 1, 1) for name in (*_SUMMARIES, "count", "center", "standardize")} | {
    "quantile": ("quantile(x, 0.25)", 2, 2),
    "equal_bins": ("equal_bins(x, count)", 2, 2),
    "quantile_bins": ("quantile_bins(x, count)", 2, 2),
    "lump": ("lump(x, least rows, name)", 2, 3),
}


def compute(frame: pd.DataFrame, formula: str) -> "pd.Series[Any]":
    """A computed column. `attrs["notes"]` counts the rows that division by zero or its like left missing."""
    if not isinstance(frame, pd.DataFrame) or not isinstance(formula, str):
        raise FitlineError("compute takes a pandas DataFrame and a formula as text.")
    result = learn(formula, frame)[1]
    column = result.values.rename(formula)
    if result.notes:
        column.attrs["notes"] = tuple(map(str, result.notes))
    return column


def learn(formula: str, frame: pd.DataFrame, among: Array | None = None) -> tuple[Node, Result]:
    """The formula with constants from the rows `among` (a mask) in place, and its values in all rows."""
    require_memory(WORKING_BYTES * len(frame), "This formula")
    with pointing_at(formula), step("Calculating the formula"):
        learner = _Learner(frame, among)
        tree = stoppable(lambda: rewritten(parse(formula), learner.frozen))
        with step(start=0.5):
            result = stoppable(lambda: evaluate(tree, frame))
    return tree, replace(result, notes=(*learner.notes, *result.notes))


@dataclass(frozen=True, eq=False)
class _Learner:
    frame: pd.DataFrame
    among: Array | None
    notes: list[Note] = field(default_factory=list)

    def frozen(self, node: Node) -> Node:
        if isinstance(node, Name):
            return self._resolved(node)
        if not isinstance(node, Call):
            return node
        node = replace(node, function=ALIASES.get(node.function, node.function))
        # Of one column, mean() is a constant. Of several, it is each row's.
        if node.function in LEARNED and not (node.function in FUNCTIONS and len(node.arguments) > 1):
            check_count(node, *LEARNED[node.function])
            with blamed_on(node), np.errstate(all="ignore"):
                return replace(self._learned(node.function, *node.arguments), span=node.span)
        if node.function not in FUNCTIONS:
            meant = closest(node.function, filter(str.isidentifier, [*FUNCTIONS, *LEARNED, *ALIASES]))
            hint = f"Did you mean {quoted(meant)}?" if meant else "To multiply, write * before the bracket."
            start = node.span[0]
            span = (start, start + len(node.function))
            raise MistakeError(f"There is no function {quoted(node.function)}. {hint}", span)
        if node.function in ("lag", "diff") and len(node.arguments) > 2:
            node, lost = without_gaps(node, self.frame)
            if lost:
                rows = counted(lost, "row")
                self.notes.append(
                    Note("undefined", f"Skipped periods leave {rows} with no value to look back to.")
                )
            return node
        return self._with_literals_checked(node)

    def _resolved(self, node: Name) -> Node:
        if node.column in self.frame.columns:
            return node
        # A keyboard and a file may build the same letter from different characters.
        same = {unicodedata.normalize("NFC", name): name for name in self.frame if isinstance(name, str)}
        if (found := same.get(unicodedata.normalize("NFC", node.column))) is not None:
            return replace(node, column=found)
        truth = _TRUTHS.get(node.column.casefold())
        return node if truth is None else Number(truth, span=node.span)

    def _with_literals_checked(self, node: Call) -> Call:
        """A constant takes the kind of what it is compared with. A level that no row has gets a note."""
        arguments, subjects = list(node.arguments), dict[int, Any]()
        for own, at in [(0, 1), (1, 0)] if node.function in COMPARISONS else level_positions(node):
            literal = arguments[at]
            if not isinstance(literal, Text | Number) or isinstance(arguments[own], Text | Number):
                continue
            if isinstance(literal, Number) and not isinstance(arguments[own], Name):
                continue
            if own not in subjects:
                subjects[own] = Evaluation(self.frame).value(arguments[own], to_test=True)
            subject = subjects[own]
            if isinstance(subject, Dates) and isinstance(literal, Text):
                arguments[at] = Call("date", (literal,), span=literal.span)
                if is_blank(Evaluation(self.frame).value(arguments[at])):
                    raise MistakeError('Write a date as year, month and day: "2025-12-31".', literal.span)
            elif isinstance(subject, Words):
                text = literal.value if isinstance(literal, Text) else exact(literal.value)
                if text and pc.index(subject.texts, text).as_py() >= 0:
                    arguments[at] = Text(text, span=literal.span)
                elif not text:
                    raise MistakeError("To find empty cells, use ismissing(…).", literal.span)
                else:
                    meant = closest(text, subject.texts[:1000].to_pylist())
                    hint = f" Did you mean {quoted(meant)}?" if meant else ""
                    self.notes.append(Note("level", f"No row holds {quoted(text)}.{hint}"))
        return replace(node, arguments=tuple(arguments))

    def _learned(self, function: str, subject: Node, *settings: Node) -> Node:
        evaluation = Evaluation(self.frame)
        value = evaluation.value(subject)
        present = np.broadcast_to(~missing_in(value), len(self.frame))
        present = present if self.among is None else present & self.among
        if function == "count":
            return Number(float(np.count_nonzero(present)))
        if not present.any():
            raise MistakeError(f"There is no value for {quoted(function)} to work on.", subject.span)
        setting = constant(evaluation.value(settings[0])) if settings else 0.0
        if function == "lump":
            return _lumped(subject, words(value), present, setting, *settings[1:])
        dated = isinstance(value, Dates) and function in ("mean", "median", "min", "max", "quantile")
        with blamed_on(subject):
            cells = value.days if dated and isinstance(value, Dates) else numbers(value)
        cells = np.broadcast_to(cells, len(self.frame))
        cells = cells if present.all() else cells[present]
        if function in ("equal_bins", "quantile_bins"):
            return call("bins", subject, *_cuts(cells, setting, equal_widths=function == "equal_bins"))
        if function in ("center", "standardize"):
            centred = call("-", subject, _summary("mean", cells))
            return centred if function == "center" else call("/", centred, _summary("sd", cells))
        found = _summary(function, cells, setting)
        return call("date", day(found)) if dated else Number(found)


def _summary(function: str, cells: Array, share: float = 0.0) -> float:
    if not 0 <= share <= 1:
        raise MistakeError("A quantile lies from 0 to 1: 0.25 is the lower quartile.")
    value = float(np.quantile(cells, share) if function == "quantile" else _SUMMARIES[function](cells))
    if not np.isfinite(value):
        raise MistakeError(f"These values are too few or too large to give {quoted(function)}.")
    return value


def _cuts(cells: Array, count: float, *, equal_widths: bool) -> list[float]:
    if not count.is_integer() or not 2 <= count <= MOST_BINS:
        raise MistakeError(f"The number of bins is a whole number from 2 to {MOST_BINS}.")
    ordered, shares = np.sort(cells[np.isfinite(cells)]), np.arange(1, count) / count
    if not len(ordered) or ordered[0] == ordered[-1]:
        raise MistakeError("All values are the same, so they cannot be put in bins.")
    low, high = ordered[0], ordered[-1]
    cuts = low * (1 - shares) + high * shares if equal_widths else np.quantile(ordered, shares)
    # A cut at the lowest value would leave the first bin empty.
    cuts = np.where(cuts > low, cuts, ordered[np.searchsorted(ordered, low, "right")])

    def short(cut: float) -> float:
        """With as few digits as leave every row in its bin, since the cut becomes part of a name."""
        tries = (float(f"{cut:.{digits}g}") for digits in range(3, 16))
        same = (each for each in tries if np.searchsorted(ordered, each) == np.searchsorted(ordered, cut))
        return next(
            (each for each in same if abs(each - cut) <= high / 1e3 - low / 1e3), float(f"{cut:.15g}")
        )

    return sorted(set(map(short, cuts.tolist())))


def _lumped(subject: Node, value: Words, present: Array, least: float, other: Node | None = None) -> Node:
    codes = np.broadcast_to(value.codes, len(present))[present]
    counts = np.bincount(codes, minlength=len(value.texts))
    if (count := np.count_nonzero(counts >= max(least, 1))) >= MANY:
        raise MistakeError(f"{count:,} levels have {exact(least)} rows, too many to keep. Ask for more rows.")
    common = value.texts.filter(counts >= max(least, 1)).to_pylist()
    if not common:
        raise MistakeError(f"No level has {exact(least)} rows. The commonest has {counts.max():,}.")
    levels = call("category", subject)
    return call("if", call("oneof", levels, *common), levels, other or OTHER)
