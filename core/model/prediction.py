"""Predictions for new rows, with intervals and a reason wherever one is missing or doubtful."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..design.clocks import on_clock_of
from ..design.matrix import DesignMatrix
from ..design.rows import Columns, Rows
from ..memory import require_memory
from ..messages import FitlineError, listed, quoted
from ..solvers.blocks import Block, map_blocks, map_slices
from ..specs.terms import SEASONS, column_of
from .blame import Blame
from .covariance import Covariance
from .groups import predict_within_groups
from .inputs import Inputs, Ranges
from .row_notes import RowNote, note_column, noted_rows
from .solved import Solved

_COLUMNS = ("estimate", "conf_low", "conf_high", "pred_low", "pred_high")
_UNUSUAL = "Extrapolation: this combination of values is far from the fitted rows."
TYPICAL_WEIGHT = "The prediction interval assumes the median weight of the fitted rows."
_NO_ROWS = np.empty(0, np.intp)


def fitted_ranges(solved: Solved) -> Ranges:
    """The least and greatest value of each numeric predictor in the rows used, before any logarithm."""
    names = dict.fromkeys(map(column_of, solved.design.numbers))
    columns = ((name, solved.matrix.rows.numbers(name)) for name in names)
    return {name: (float(values.min()), float(values.max())) for name, values in columns}


def predict(
    solved: Solved, covariance: Covariance, inputs: Inputs, new: pd.DataFrame, level: float
) -> pd.DataFrame:
    critical = covariance.critical_value(level)
    columns = _conform(solved, inputs.fitted_ranges, inputs.rows(new))
    blame = Blame(inputs, new.columns, columns)
    require_memory(10 * 8 * len(new), "Predicting these rows")
    outside = _outside(inputs.fitted_ranges, columns)
    refusals = list(_refusals(solved, columns, outside, blame))
    rows = Rows(columns, np.delete(np.arange(len(new)), noted_rows(refusals)) if refusals else None)
    given = _precision_weights(solved, columns)
    weights = None if given is None else np.where(given > 0, given, solved.typical_weight)
    table, unfounded, (far, leverage) = _evaluate(solved, covariance, rows, critical, weights)

    refusals.append(RowNote(unfounded, ["No fitted row is like this one, so the model cannot tell."]))
    warnings = [
        note
        for name, at in outside.items()
        if len(at)
        for note in blame.outside(name, at[~np.isnan(columns.numbers(name)[at])])
    ]
    if len(far) and (unexplained := ~np.isin(far, noted_rows(refusals + warnings))).any():
        warnings.append(RowNote(far[unexplained & (leverage > solved.reach * (1 + 1e-6))], [_UNUSUAL]))
    if given is not None:
        warnings.append(RowNote(np.flatnonzero(~(given > 0)), [TYPICAL_WEIGHT]))
    if (name := solved.spec.exposure) is not None:
        warnings.append(_scale_by_exposure(table, columns, name, blame))
    if solved.spec.group is not None:
        warnings.append(predict_within_groups(solved, covariance, rows, table, level, weights))
    note = note_column(refusals + warnings, len(new))
    return pd.DataFrame(
        {**dict(zip(_COLUMNS, table, strict=True)), "note": note}, index=new.index, copy=False
    )


def _scale_by_exposure(table: Array, columns: Columns, name: str, blame: Blame) -> RowNote:
    """In place. Returns the note for the rows that have no exposure."""
    if name not in columns.frame.columns:
        return RowNote(np.arange(table.shape[1]), [f"The estimate is for {quoted(name)} = 1."])
    if columns.is_numeric(name):
        exposures = columns.numbers(name)
    else:
        exposures = pd.to_numeric(columns.series(name).astype(object), errors="coerce").to_numpy(np.float64)
    usable = np.isfinite(exposures) & (exposures >= 0)
    table *= np.where(usable, exposures, np.nan)
    return RowNote(
        np.flatnonzero(~usable), [f"The exposure {blame.called(name)} is missing, negative or not a number."]
    )


def _precision_weights(solved: Solved, columns: Columns) -> Array | None:
    name = solved.spec.weights
    if name is None or not (solved.family.has_dispersion and solved.method.trusts_scatter):
        return None
    if name not in columns.frame.columns:
        return np.full(len(columns.frame), np.nan)
    values = columns.numbers(name)
    return np.asarray(np.where(values > 0, values, np.nan) ** solved.spec.weight_power)


def _evaluate(
    solved: Solved, covariance: Covariance, rows: Rows, critical: float, weights: Array | None
) -> tuple[Array, Array, tuple[Array, Array]]:
    """The table's numbers, the rows that are not estimable, and those of high leverage, with it."""
    null_space, floor = solved.null_space, _ordinary_leverage(solved)
    table = np.empty((len(_COLUMNS), len(rows.columns.frame)))
    if rows.positions is not None:
        table[:] = np.nan
    noise = solved.dispersion if solved.family.has_dispersion and solved.method.trusts_scatter else np.nan
    scale = np.nan if solved.solution.separated else covariance.scale
    directions = replace(solved.whitening, dense=np.column_stack([solved.internal, solved.whitening.dense]))

    def work(block: Block) -> tuple[Array, Array, Array]:
        at = block.where if rows.positions is None else rows.positions[block.where]
        out = table[:, at] if rows.positions is None else np.empty((len(table), len(block.response)))
        unfounded = _NO_ROWS
        with np.errstate(over="ignore", invalid="ignore"):
            products = block.coordinates(directions)
            linear = np.add(products.dense[:, 0], solved.design.response_centre, out=out[0])
            coordinates = replace(products, dense=products.dense[:, 1:])
            squares = coordinates.squares()
            plain = covariance.root is None or solved.solution.separated
            variance = scale**2 * squares if plain else covariance.standard_errors(coordinates) ** 2
            if null_space.size:
                slack = 1e-5 * (1 + np.sqrt(squares))[:, None] * _null_scale(solved)
                unfounded = np.flatnonzero((np.abs(block.times(null_space)) > slack).any(axis=1))
                linear[unfounded] = np.nan
            own_noise = noise if weights is None else noise / weights[at]
            for low, high, spread in ((*out[1:3], variance), (*out[3:], variance + own_noise)):
                margin = np.multiply(np.sqrt(spread, out=spread), critical, out=spread)
                np.subtract(linear, margin, out=low)
                np.add(linear, margin, out=high)
            if (values := solved.family.in_own_units(out)) is not out or rows.positions is not None:
                table[:, at] = values
            far = np.flatnonzero(squares > floor)
        return block.where.start + unfounded, block.where.start + far, squares[far]

    found = map_blocks(DesignMatrix(solved.design, rows, with_response=False), work) if rows.n else []
    unfounded, far, leverage = map(np.concatenate, zip((_NO_ROWS,) * 3, *found, strict=True))
    if rows.positions is not None:
        unfounded, far = rows.positions[unfounded], rows.positions[far]
    return table, unfounded, (far, leverage)


def _null_scale(solved: Solved) -> Array:
    """How large the terms are that cancel in each redundant column."""
    return np.asarray(solved.root.norms @ np.abs(solved.solution.dependence))


def _ordinary_leverage(solved: Solved) -> float:
    """Up to here no combination of values is unusual, so that the pass for `reach` is mostly spared."""
    if not solved.has_tests or solved.solution.separated or len(solved.spec.predictors) < 2:
        return np.inf
    unweighted = (
        solved.family.is_quadratic and solved.spec.weights is None and solved.spec.frequencies is None
    )
    # This also keeps every corner of a balanced design ordinary.
    return 3 * solved.solution.df / solved.matrix.n if unweighted else 0


def _conform(solved: Solved, ranges: Ranges, new: pd.DataFrame) -> Columns:
    """The new rows, with text in a number or date column parsed, or else missing."""
    columns, known = Columns(new), solved.matrix.rows.columns
    if absent := [name for name in solved.spec.predictors if name not in new.columns]:
        raise FitlineError(f"The new rows lack {listed(map(quoted, absent))}, which the model needs.")
    columns.read_together(solved.spec.predictors)
    parsed = new
    dated = {name for name, dtype in new.dtypes.items() if dtype.kind == "M"}
    for name in ranges:
        if not columns.is_numeric(name) and columns.series(name).dtype.kind != "b":
            text, parsed = columns.series(name).astype(object), parsed.copy(deep=False)
            parsed[name] = (
                pd.to_datetime(text, errors="coerce", format="ISO8601")
                if known.is_date(name)
                else pd.to_numeric(text, errors="coerce")
            )
        elif name in dated and not known.is_date(name):
            raise FitlineError(f"{quoted(name)} holds dates in the new rows, but numbers in the fitted ones.")
        if (
            known.is_date(name)
            and (local := on_clock_of(known.series(name), given := parsed[name])) is not given
        ):
            parsed = parsed.copy(deep=False)
            parsed[name] = local
    return columns if parsed is new else Columns(parsed)


def _outside(ranges: Ranges, columns: Columns) -> dict[str, Array]:
    """Per predictor, the rows that are not within its range. Every missing or unusable number is there."""
    bounded = [(columns.numbers(name), *bounds) for name, bounds in ranges.items()]

    def search(where: slice) -> list[Array]:
        inside = ((values[where] >= low) & (values[where] <= high) for values, low, high in bounded)
        return [where.start + np.flatnonzero(~each) for each in inside]

    pieces = zip(*map_slices(len(columns.frame), search), strict=True)
    return dict(zip(ranges, map(np.concatenate, pieces), strict=True))


def _refusals(solved: Solved, columns: Columns, outside: dict[str, Array], blame: Blame) -> Iterator[RowNote]:
    for variable in solved.design.numbers:
        name = column_of(variable)
        at = outside[name]
        if len(at) and len(at := at[~np.isfinite(columns.numbers(variable)[at])]):
            is_number = np.isfinite(columns.numbers(name)[at])
            yield from blame.missing(name, at[~is_number])
            yield RowNote(at[is_number], [f"{blame.called(name)} is zero or less: no logarithm."])
    for season in solved.design.seasons:
        dates = columns.numbers(season.variable)
        if len(at := np.flatnonzero(~season.has_seen(dates) & np.isfinite(dates))):
            text = f"No fitted row has the same {SEASONS[season.by]} as this {blame.called(season.variable)}."
            yield RowNote(at, [text])
    for name, known in solved.design.levels.items():
        codes, levels = columns.categories(name)
        seen = set(known)
        unseen = [at for at, level in enumerate(levels) if level not in seen]
        if unseen:
            called = blame.called(name)
            texts = [f"{called} is {quoted(levels[at])}, which the model has not seen." for at in unseen]
            lookup = np.full(len(levels) + 1, -1)
            lookup[unseen] = np.arange(len(unseen))
            at = np.flatnonzero(lookup[codes] >= 0)
            yield RowNote(at, texts, lookup[codes[at]])
        if len(at := np.flatnonzero(codes < 0)):
            yield from blame.missing(name, at)
