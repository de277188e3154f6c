"""Models that were fitted to rows of their own can be ranked only on the rows that they share."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..comparison import Comparison, compare_on_own_tables
from ..data.dataset import Dataset
from ..folds import TEN_FOLDS, Folds
from ..messages import FitlineError, Note, listed, quoted
from ..model.model import Model
from ..specs.families import simplest_family
from ..specs.spec import Spec
from .aligning import aligned

Entry = tuple[str, Dataset, Model]  # a name, the rows that the model was offered, and its fit
_UNLIKE = (
    "Not ranked with the others, which explain another column: {names}.",
    "Not ranked with the others, which model another kind of response or another event: {names}.",
    "Not ranked with the others, which weight the rows differently: {names}.",
)


@dataclass(frozen=True, eq=False)
class Ranking:
    comparison: Comparison | None  # None if they share no row
    notes: tuple[Note, ...]  # which models are left out, and which rows
    twins: tuple[tuple[str, ...], ...] = ()  # each a set of models that differ only in their rows


def rank_models(entries: Sequence[Entry], folds: Folds = TEN_FOLDS) -> Ranking:
    """The largest set that predicts one thing in one way is ranked; of equal sets, the last model's."""
    if not entries:
        raise FitlineError("There is no model to compare. Choose one or more.")
    own = [(data.frame, replace(model.spec, event=model.event)) for _, data, model in entries]
    fits = dict(zip((name for name, _, _ in entries), aligned(own), strict=True))
    aims = {name: _aim(spec) for name, (_, spec) in fits.items()}
    ((common, _),) = Counter(reversed(aims.values())).most_common(1)
    ranked = [entry for entry in entries if aims[entry[0]] == common]
    notes = _left_out(aims, common)
    extra = [] if folds.column is None else [folds.column]
    fits = {name: fits[name] for name, _, _ in ranked}
    frame = shared_rows([(rows, [*spec.columns, *extra]) for rows, spec in fits.values()])
    if frame.empty:
        text = "These models have rows of their own and share none, so they cannot be ranked."
        return Ranking(None, (Note("rows", text), *notes))
    tables = {name: _on_shared_rows(rows, frame) for name, (rows, _) in fits.items()}
    comparison = compare_on_own_tables(tables, {name: spec for name, (_, spec) in fits.items()}, folds)
    shared = comparison.models[comparison.best].n
    if all(model.n == shared for _, _, model in ranked):
        return Ranking(comparison, (*notes, *comparison.notes))
    text = (
        f"For this ranking only, the models are refitted to the {shared:,} rows that they share. "
        "The regression table shows each model on its own rows."
    )
    others = (note for note in comparison.notes if note.kind != "rows")
    twins = _twins({name: model for name, _, model in ranked}, comparison)
    notes += [Note("twins", f"{twins_verdict(names)}.") for names in twins]
    return Ranking(comparison, (Note("rows", text), *notes, *others), twins)


def twins_verdict(names: Sequence[str]) -> str:
    return f"{listed(map(quoted, names))} differ only in their rows, so this comparison cannot rank them"


def _twins(own: Mapping[str, Model], comparison: Comparison) -> tuple[tuple[str, ...], ...]:
    """Models with different rows that became one model when they were refitted."""

    def are_alike(first: str, second: str) -> bool:
        errors = (comparison.validations[name].error for name in (first, second))
        one, other = (comparison.models[name] for name in (first, second))
        return math.isclose(*errors) and np.allclose(one.predicted(), other.predicted(), 1e-9, 1e-9 * scale)

    scale = float(np.ptp(comparison.models[comparison.best].observed()))
    sets: dict[str, list[str]] = {}
    for name in own:
        sets.setdefault(next((first for first in sets if are_alike(first, name)), name), []).append(name)
    return tuple(
        tuple(names)
        for first, names in sets.items()
        if not all(own[name].row_labels.equals(own[first].row_labels) for name in names)
    )


def _on_shared_rows(own: pd.DataFrame, shared: pd.DataFrame) -> pd.DataFrame:
    """With its own codebook and inputs, from which validation learns a computed column's constants again."""
    if own is shared:
        return own
    table = own.loc[shared.index]
    for name in shared.columns.difference(own.columns):
        table[name] = shared[name]
    return table


def _aim(spec: Spec) -> tuple[object, ...]:
    return (
        spec.response_column,
        (simplest_family(spec.family), spec.event),
        (spec.weights_name, spec.frequencies),
    )


def _left_out(aims: Mapping[str, tuple[object, ...]], common: tuple[object, ...]) -> list[Note]:
    reasons: dict[str, list[str]] = {}
    for name, aim in aims.items():
        unlike = [reason for reason, own, usual in zip(_UNLIKE, aim, common, strict=True) if own != usual]
        if unlike:
            reasons.setdefault(unlike[0], []).append(quoted(name))
    return [Note("unranked", reason.format(names=listed(names))) for reason, names in reasons.items()]


def shared_rows(tables: Sequence[tuple[pd.DataFrame, Collection[str]]]) -> pd.DataFrame:
    """Each frame comes with the columns that its model needs.

    A row is shared if every frame has it under the same number, with the same values in the columns that
    are needed. So two readings of one file share rows, and two sheets or two simulations do not.
    """
    first, *others = {id(frame): frame for frame, _ in tables}.values()
    if not others:
        return first
    needed = dict.fromkeys(name for _, names in tables for name in names)
    shared = first[[name for name in needed if name in first.columns]]
    for frame in others:
        shared = shared[shared.index.isin(frame.index)]
        own = frame.loc[shared.index, [name for name in needed if name in frame.columns]]
        agrees = pd.Series(True, shared.index)
        for name in own.columns.intersection(shared.columns):
            agrees &= _are_equal(shared[name], own[name])
        shared = shared.join(own[own.columns.difference(shared.columns)])[agrees]
    return shared


def _are_equal(first: pd.Series, second: pd.Series) -> pd.Series:
    if first.dtype != second.dtype:
        first, second = first.astype(object), second.astype(object)
    return (first == second) | (first.isna() & second.isna())
