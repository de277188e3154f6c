"""How rows are dealt into folds for cross-validation."""

import heapq
from dataclasses import dataclass
from functools import cached_property, reduce
from numbers import Integral

import numpy as np
import pandas as pd

from .arrays import Array
from .design.matrix import DesignMatrix
from .messages import FitlineError, counted, listed, quoted
from .progress import checkpoint, stoppable
from .solvers.blocks import map_slices

SCHEMES = ("random", "group", "time")
MAX_FOLDS = 100
_MOST_TO_SHUFFLE = 200_000  # rows
_GROUPS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Folds:
    """`column` holds the groups that stay together, or the times. Without it, time is the rows' order."""

    count: int = 10
    scheme: str = "random"
    column: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.count, Integral) or not 2 <= self.count <= MAX_FOLDS:
            raise FitlineError(f"The number of folds runs from 2 to {MAX_FOLDS}, not {self.count}.")
        if self.scheme not in SCHEMES:
            raise FitlineError(f"{quoted(self.scheme)} is no kind of fold. The kinds are {listed(SCHEMES)}.")
        if self.scheme == "group" and self.column is None:
            raise FitlineError("Folds by group need the column that names each row's group.")
        if self.scheme == "random" and self.column is not None:
            raise FitlineError(f'Random folds would ignore {quoted(self.column)}. Choose "group" or "time".')
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise FitlineError(f"A seed is a whole number, zero or more, not {self.seed}.")


TEN_FOLDS = Folds()


@dataclass(frozen=True, eq=False)
class Split:
    """Each row's part. A part is tested on a fit to the others or, if `ordered`, to the earlier ones."""

    labels: Array
    parts: int
    folds: Folds
    weights: Array | None

    @property
    def ordered(self) -> bool:
        return self.folds.scheme == "time"

    @property
    def tested(self) -> range:
        return range(self.ordered, self.parts)

    @cached_property
    def sizes(self) -> Array:
        """The total weight of each tested part."""
        return self._weights_by_part[self.tested.start :]

    def training_parts(self, part: int) -> list[int]:
        return [other for other in range(part if self.ordered else self.parts) if other != part]

    def training_rows(self, part: int) -> Array:
        return np.flatnonzero(self.labels < part if self.ordered else self.labels != part)

    def test_rows(self, part: int) -> Array:
        return np.flatnonzero(self.labels == part)

    def training_means(self, values: Array) -> Array:
        """For each part, the mean over the rows that it is tested against; NaN if it is not tested."""
        totals, means = self._totals(values), np.full(self.parts, np.nan)
        for part in self.tested:
            others = self.training_parts(part)
            means[part] = totals[others].sum() / self._weights_by_part[others].sum()
        return means

    def pooled(self, means: Array) -> tuple[Array, Array]:
        """The mean over the tested parts (the first axis) and its standard error, as cv.glmnet has them."""
        shares = self.sizes / self.sizes.sum()
        mean = shares @ means
        with np.errstate(invalid="ignore", over="ignore"):
            return mean, np.sqrt(shares @ np.square(means - mean) / (len(shares) - 1))

    @cached_property
    def _weights_by_part(self) -> Array:
        return self._totals(None)

    def _totals(self, values: Array | None) -> Array:
        """The weighted sum in each part. In runs, bincount's wider copy of the labels stays in the cache."""

        def of_run(where: slice) -> Array:
            factors = [each[where] for each in (values, self.weights) if each is not None]
            return np.bincount(
                self.labels[where], reduce(np.multiply, factors) if factors else None, self.parts
            )

        return np.asarray(np.sum(map_slices(len(self.labels), of_run), axis=0))


def split_rows(matrix: DesignMatrix, folds: Folds) -> Split:
    """With too few rows, groups or times for the folds asked for, each gets a fold of its own."""
    events = matrix.observed() == 1 if matrix.design.family.has_classes else None
    generator, ordered = np.random.default_rng(folds.seed), folds.scheme == "time"
    if folds.scheme == "random":
        labels = _at_random(matrix.n, folds.count, events, generator)
    elif ordered:
        labels = _in_order(_keys(matrix, folds), folds.count + 1)
    else:
        labels = _by_group(_keys(matrix, folds), folds.count, generator)
    split = Split(labels, int(labels.max()) + 1, folds, matrix.weights())
    if len(split.tested) < 2:
        units = "rows" if folds.column is None else f"different values of {quoted(folds.column)}"
        raise FitlineError(f"Cross-validation needs at least {2 + ordered} {units}.")
    if events is not None:
        _refuse_one_class(matrix, split, events)
    return split


def _at_random(n: int, count: int, events: Array | None, generator: np.random.Generator) -> Array:
    """Folds of equal size, each with its share of the events."""
    dealt = np.tile(np.arange(count, dtype=np.uint8), n // count + 1)[:n]
    if events is None:
        return _shuffled(dealt, generator)
    labels, first = np.empty(n, np.uint8), int(events.sum())
    labels[events], labels[~events] = (_shuffled(part, generator) for part in (dealt[:first], dealt[first:]))
    return labels


def _shuffled(labels: Array, generator: np.random.Generator) -> Array:
    """For many rows it is quicker, and as random, to draw labels freely and then even out their numbers."""
    if len(labels) <= _MOST_TO_SHUFFLE:
        return generator.permutation(labels)
    count = int(labels.max()) + 1
    drawn = generator.integers(count, size=len(labels), dtype=np.uint8)
    surplus = [np.count_nonzero(drawn == label) - np.count_nonzero(labels == label) for label in range(count)]
    moving = [
        generator.choice(np.flatnonzero(drawn == label), extra, replace=False)
        for label, extra in enumerate(surplus)
        if extra > 0
    ]
    if moving:
        wanted = np.repeat(np.arange(count), np.maximum(np.negative(surplus), 0))
        drawn[np.concatenate(moving)] = generator.permutation(wanted)
    return drawn


def _by_group(groups: Array, count: int, generator: np.random.Generator) -> Array:
    """Largest group first, each into the fold that has the fewest rows so far."""
    codes = stoppable(lambda: pd.factorize(groups)[0])
    sizes = np.bincount(codes)
    shuffled = generator.permutation(len(sizes))
    order = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    loads, chosen = [(0, fold) for fold in range(count)], []
    for some in np.array_split(sizes[order], len(order) // _GROUPS_AT_ONCE + 1):
        checkpoint()
        for size in some.tolist():
            load, fold = loads[0]
            heapq.heapreplace(loads, (load + size, fold))
            chosen.append(fold)
    labels = np.empty(len(sizes), np.uint8)
    labels[order] = chosen
    return np.asarray(labels[codes])


def _in_order(times: Array, count: int) -> Array:
    """Runs of about equal length. Rows with the same time stay together."""
    ordered = np.sort(times)
    starts = np.unique(ordered[np.arange(count) * len(times) // count])
    if len(starts) < count and len(distinct := np.unique(ordered)) > len(starts):
        starts = np.unique(distinct[np.arange(count) * len(distinct) // count])
    return (np.searchsorted(starts, times, side="right") - 1).astype(np.uint8)


def _keys(matrix: DesignMatrix, folds: Folds) -> Array:
    rows, name = matrix.rows, folds.column
    if name is None:
        return np.arange(matrix.n)
    if rows.columns.is_numeric(name):
        keys = rows.take(rows.columns.numbers(name))
        missing = np.isnan(keys)
    elif folds.scheme == "time" and not getattr(rows.columns.series(name).dtype, "ordered", False):
        raise FitlineError(f"{quoted(name)} holds text, which has no order in time. Choose dates or numbers.")
    else:
        keys = rows.take(rows.columns.categories(name)[0])
        missing = keys < 0
    if missing.any():
        raise FitlineError(
            f"{quoted(name)} is missing in {counted(missing.sum(), 'row')}, so it cannot place every row in "
            "a fold. Filter out those rows, or choose another column."
        )
    return keys


def _refuse_one_class(matrix: DesignMatrix, split: Split, events: Array) -> None:
    for name, rows in ((matrix.design.event, events), (matrix.design.non_event, ~events)):
        counts = np.bincount(split.labels[rows], minlength=split.parts)
        if not all(counts[split.training_parts(part)].any() for part in split.tested):
            raise FitlineError(
                f"One fold would be fitted without any row that is {quoted(name)}. Cross-validation needs "
                "more such rows, or folds that spread them."
            )
