"""A preparation taken to another file of the same kind, such as next month's."""

from collections.abc import Iterable
from dataclasses import replace

from ..dataset import Dataset
from .replay import prepared
from .reshaping import numbered_run, pattern_of
from .steps import Preparation, ToGroups, ToLong


def columns_needed(preparation: Preparation, names: Iterable[str]) -> list[str]:
    """What a file must have to give these columns, and all the made ones."""
    inputs = (name for column in preparation.columns for name in column.inputs)
    sources = [source for name in (*names, *inputs) if (source := preparation.column(name).source)]
    if (step := preparation.reshaping) is None:
        return list(dict.fromkeys(sources))
    shape, filtered = step.shape, [condition.column for condition in step.filters]
    if isinstance(shape, ToGroups):
        return columns_needed(step.before, [*shape.by, *shape.columns, *filtered])
    repeated = [name for name in sources if name not in (shape.names_to, shape.values_to)]
    return columns_needed(step.before, [*repeated, *filtered, *(() if _is_run(shape) else shape.columns)])


def carried(preparation: Preparation, old: Dataset, new: Dataset) -> Preparation:
    """Row numbers belong to the old file. Columns for new years join those that are stacked."""
    if (step := preparation.reshaping) is None:
        return preparation
    before, shape = carried(step.before, old, new), step.shape
    if isinstance(shape, ToLong) and _is_run(shape):
        left_out = set(prepared(old, step.before).frame.columns) - set(shape.columns)
        names = (name for name in prepared(new, before).frame.columns if name not in left_out)
        run = tuple(name for name in names if pattern_of(name) == pattern_of(shape.columns[0]))
        shape = replace(shape, columns=run if len(run) > 1 else shape.columns)
    return replace(preparation, reshaping=replace(step, shape=shape, before=before, excluded=()))


def _is_run(shape: ToLong) -> bool:
    return len(numbered_run(shape.columns)) == len(shape.columns)
