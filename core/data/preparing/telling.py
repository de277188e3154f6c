"""A preparation in sentences, for the report and for whatever else leaves the app."""

from collections.abc import Iterable, Iterator

from ...formatting import exact
from ...messages import listed, quoted
from ..formulas.parsing import parse
from ..formulas.tree import Node, Number, nodes, written
from ..reading.cells import named_rows
from .reshaping import told
from .steps import Column, Preparation, lineage

_KINDS = {
    "number": "{name} counts as numbers.",
    "category": "{name} counts as categories.",
    "date": "{name} counts as dates.",
}
_MOST_LISTED = 30


def sentences(preparation: Preparation, columns: Iterable[str] | None = None) -> list[str]:
    """In the order in which things are done. Given `columns`, only what bears on them."""
    said = []
    if step := preparation.reshaping:
        said += sentences(step.before)
        said += [f"Kept the rows where {condition}." for condition in step.filters]
        said += [f"Excluded {named_rows(step.excluded)}."] if step.excluded else []
        said.append(told(step.shape))
    needed = None if columns is None else lineage(preparation.columns, columns)
    for column in preparation.columns:
        if needed is None or column.name in needed:
            said += _of_column(column)
    return said


def with_constants(formula: str, frozen: str) -> str | None:
    """The formula as new rows get it, if it has learned anything from the data."""

    def constants(tree: Node) -> list[Node]:
        return [node for node in nodes(tree) if isinstance(node, Number)]

    typed, learned = parse(formula), parse(frozen)
    if constants(typed) == constants(learned):
        return None
    return written(learned, lambda value: exact(value, 7))


def _of_column(column: Column) -> Iterator[str]:
    name = quoted(column.name)
    if column.is_made:
        learned = with_constants(column.formula, column.frozen)
        yield f"{name} = {column.formula}, which is {learned}." if learned else f"{name} = {column.formula}."
    elif column.source != column.name:
        yield f"{name} is the column {quoted(column.source)}."
    if column.missing:
        yield f"In {name}, these stand for missing: {listed(map(quoted, column.missing), _MOST_LISTED)}."
    if column.kind:
        yield _KINDS[column.kind].format(name=name)
    if column.levels:
        pairs = listed((f"{old} = {quoted(new)}" for old, new in column.levels), _MOST_LISTED)
        yield f"The levels of {name} are named: {pairs}."
    if column.order:
        order = (dict(column.levels).get(level, level) for level in column.order)
        yield f"The levels of {name} come in this order: {listed(map(quoted, order), _MOST_LISTED)}."
