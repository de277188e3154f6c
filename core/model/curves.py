"""A model's predictions along one predictor, with the others held at chosen values."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from ..arrays import Array
from ..data.preparing.replay import SETTINGS
from ..design.cases import median
from ..design.matrix import DesignMatrix
from ..design.rows import Columns, Rows
from ..messages import FitlineError
from ..solvers.blocks import sum_blocks
from ..specs.terms import column_of
from .model import Model

# A value for each predictor, or for each input of the predictors: a number (days, for a date) or a level.
Held = Mapping[str, float | str]
MOST_LEVELS_DRAWN = 30
_MOST_SEASONAL_DATES = 800
_MOST_VALUES = 60


def typical_values(model: Model, names: Iterable[str] | None = None) -> dict[str, float | str]:
    """Each number's median and each category's commonest level in the rows used. By default, predictors'."""
    rows, typical = model.matrix.rows, dict[str, float | str]()
    some = slice(None, None, rows.n // 20_000 + 1)
    frequencies = model.matrix.frequencies(some)
    for name in model.spec.predictors if names is None else names:
        if name in model.inputs.levels:
            typical[name] = next(iter(common_levels(model, name, 1)), "")
            continue
        cells = rows.numbers(name, some)
        present = ~np.isnan(cells)
        counts = None if frequencies is None else frequencies[present]
        middle = median(cells[present], counts) if present.any() else model.inputs.ranges[name][0]
        values = _seasonal_dates(model, name, determined_values(model, name))
        typical[name] = middle if values is None else float(values[np.abs(values - middle).argmin()])
    return typical


def common_levels(model: Model, name: str, most: int = MOST_LEVELS_DRAWN) -> list[str]:
    """The commonest levels, in the model's order."""
    levels = model.inputs.levels[name]
    if len(levels) <= most:
        return list(levels)
    counts = model.inputs.level_counts(name)
    common = sorted(counts, key=lambda level: -counts[level])[:most]
    return [level for level in levels if level in common]


def determined_values(model: Model, name: str) -> Array | None:
    """The only values that a number can take, or None if it can take any.

    A column of 0 and 1 has no values between. A curve with more bends than the rows fix has only theirs.
    """
    if name in model.inputs.yes_or_no:
        return np.array([0.0, 1.0])
    own = model.design.terms_of.get(name, [])
    bases = {basis for term in own for basis in term.bases if column_of(basis.variable) == name}
    is_curve = len({basis.variable for basis in bases}) > 1 or any(basis.degree > 1 for basis in bases)
    if not is_curve or not any(np.isin(term.span, model.solution.redundant).any() for term in own):
        return None
    values = np.unique(model.numbers(name))
    evenly = np.linspace(0, len(values) - 1, min(len(values), _MOST_VALUES))
    return values.take(evenly.round().astype(int))


def _seasonal_dates(model: Model, name: str, otherwise: Array | None) -> Array | None:
    """The rows' own latest dates: an even grid would skip seasons, or fall in one that has no row."""
    if any(season.variable == name for season in model.design.seasons):
        return np.unique(model.numbers(name))[-_MOST_SEASONAL_DATES:]
    return otherwise


def sweep(model: Model, name: str, points: int = 60) -> Array:
    if name in model.inputs.levels:
        return np.array(common_levels(model, name), dtype=object)
    values = _seasonal_dates(model, name, determined_values(model, name))
    return np.linspace(*model.inputs.ranges[name], points) if values is None else values


def held_frame(held: Held, count: int, varied: Mapping[str, Array]) -> pd.DataFrame:
    frame = pd.DataFrame(
        {name: varied.get(name, value) for name, value in held.items()}, pd.RangeIndex(count)
    )
    frame.attrs[SETTINGS] = True
    return frame


def effect_curve(
    model: Model, name: str, held: Held, level: float = 0.95, by: str | None = None, points: int = 60
) -> pd.DataFrame:
    """Predictions with `x` for the varied predictor and, given `by`, a `group` for each separate line."""
    xs = sweep(model, name, points)
    if by is None:
        return model.predict(held_frame(held, len(xs), {name: xs}), level).assign(x=xs)
    if by in model.inputs.levels:
        groups = np.array(common_levels(model, by, 8), dtype=object)
    elif by in model.inputs.yes_or_no:
        groups = sweep(model, by)
    else:
        groups = np.unique(np.nanquantile(model.numbers(by), [0.1, 0.5, 0.9], method="nearest"))
    varied = {name: np.tile(xs, len(groups)), by: np.repeat(groups, len(xs))}
    return model.predict(held_frame(held, len(xs) * len(groups), varied), level).assign(
        x=varied[name], group=varied[by]
    )


def fitted_curve(model: Model, level: float, points: int = 60) -> pd.DataFrame:
    """Of a model with one numeric predictor."""
    (name,) = model.spec.predictors
    return effect_curve(model, name, {name: 0}, level, points=points)


def partners(model: Model, name: str) -> list[str]:
    """What shares an interaction with this, among the columns that charts vary."""
    behind = model.inputs.varied_for
    terms = (term for term in model.design.terms if len(term.variables) > 1)
    crossed = ({each for part in term.variables for each in behind[column_of(part)]} for term in terms)
    sharing = set[str]().union(*(names for names in crossed if name in names))
    return [other for other in model.inputs.varied if other != name and other in sharing]


def profile(model: Model, names: Sequence[str], held: Held, level: float) -> list[pd.DataFrame]:
    """The prediction at `held`, then a curve for each name, all from one call to predict."""
    sweeps = [_sweep_to(model, name, held[name]) for name in names]
    ends = np.cumsum([1, *map(len, sweeps)])
    varied = {}
    for name, xs, start in zip(names, sweeps, ends, strict=False):
        varied[name] = np.full(ends[-1], held[name], dtype=xs.dtype)
        varied[name][start : start + len(xs)] = xs
    predicted = model.predict(held_frame(held, ends[-1], varied), level)
    curves = [
        predicted[start : start + len(xs)].assign(x=xs) for xs, start in zip(sweeps, ends, strict=False)
    ]
    return [predicted[:1], *curves]


def _sweep_to(model: Model, name: str, value: float | str) -> Array:
    """Over the fitted range, and on to a value that lies outside it."""
    xs = sweep(model, name, 30)
    if isinstance(value, str) or xs[0] <= value <= xs[-1]:
        return xs
    return np.union1d(xs, np.linspace(np.clip(value, xs[0], xs[-1]), value, 15))


def adjusted_points(model: Model, name: str, held: Held, positions: Array) -> Array:
    """Each row's response as it would be with the other predictors at `held`: the curve plus its residual."""
    values = {name: model.matrix.rows.subset(positions).numbers(name)}
    on_curve = model.predict(held_frame(held, len(positions), values)).estimate.to_numpy()
    return model.family.moved(model.matrix.subset(positions).observed(), model.linear[positions], on_curve)


def mean_columns(model: Model) -> Array:
    """The average of each of the solver's columns."""
    frequencies = model.matrix.frequencies()
    counts = np.ones(model.n) if frequencies is None else frequencies
    (total,) = sum_blocks(model.matrix, lambda block: (block.transposed_times(counts[block.where]),))
    return np.asarray(total / model.matrix.cases)


def contributions(model: Model, held: Held, means: Array) -> tuple[float, pd.DataFrame]:
    """The average linear predictor, and how far each term moves this one from it. They sum to it."""
    if model.solution.separated:
        raise FitlineError("Some coefficients have no finite estimate, so neither have the contributions.")
    if np.isnan(model.predict(held_frame(held, 1, {})).estimate.iloc[0]):
        raise FitlineError("These values cannot be predicted, so there are no contributions to show.")
    rows = Rows(Columns(model.inputs.rows(held_frame(held, 1, {}))))
    block = DesignMatrix(model.design, rows, with_response=False).block(slice(0, 1))
    moves = (block.transposed_times(np.ones(1)) - means) * model.internal
    terms = model.design.terms
    table = {
        "term": [str(term.term) for term in terms],
        "contribution": [moves[term.span].sum() for term in terms],
    }
    return float(means @ model.internal + model.design.response_centre), pd.DataFrame(table)
