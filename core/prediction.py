"""Predictions for new rows, with intervals and a reason wherever one is missing or doubtful."""

from collections.abc import Callable, Iterator
from functools import reduce

import numpy as np
import pandas as pd

from .covariance import Covariance
from .fitted import Fitted
from .matrix import DesignMatrix
from .messages import FitlineError, listed, quoted
from .rows import Columns, Rows
from .solvers.blocks import Array, Block, map_blocks
from .terms import Log, column_of

_COLUMNS = ("estimate", "conf_low", "conf_high", "pred_low", "pred_high")
Ranges = dict[str, tuple[float, float]]
# Each row's remark as a position in the texts, or -1 for none.
_Remarks = tuple[Array, list[str]]


def fitted_ranges(fitted: Fitted) -> Ranges:
    """The least and greatest value of each numeric predictor in the rows used, before any logarithm."""
    names = dict.fromkeys(column_of(basis.variable) for term in fitted.design.terms for basis in term.bases)
    columns = ((name, fitted.matrix.rows.numbers(name)) for name in names)
    return {name: (float(values.min()), float(values.max())) for name, values in columns}


def predict(
    fitted: Fitted, covariance: Covariance, ranges: Ranges, new: pd.DataFrame, level: float
) -> pd.DataFrame:
    critical = covariance.critical_value(level)
    columns = _conform(fitted, new)
    refusals, warnings = list(_refusals(fitted, columns)), list(_extrapolations(ranges, columns))
    refused = np.logical_or.reduce([codes >= 0 for codes, _ in refusals]) if refusals else None
    rows = Rows(columns, None if refused is None else np.flatnonzero(~refused))
    weights = _precision_weights(fitted, columns)
    table, leverage, unfounded = _evaluate(fitted, covariance, rows, critical, weights)

    refusals.append(_remark(unfounded, "No fitted row is like this one, so the model cannot tell."))
    if not any((codes >= 0).all() for codes, _ in warnings):
        unusual = _beyond_fitted_leverage(fitted, leverage)
        unusual &= ~reduce(np.logical_or, (codes >= 0 for codes, _ in warnings), unfounded)
        warnings.append(
            _remark(unusual, "Extrapolation: this combination of values is far from the fitted rows.")
        )
    if weights is not None:
        warnings.append(_remark(~(weights > 0), "The prediction interval assumes a weight of 1."))
    note = _join(refusals + warnings, len(new))
    return pd.DataFrame(
        {**dict(zip(_COLUMNS, table, strict=True)), "note": note}, index=new.index, copy=False
    )


def _precision_weights(fitted: Fitted, columns: Columns) -> Array | None:
    name = fitted.spec.weights
    if name is None or not fitted.family.estimates_dispersion:
        return None
    return columns.numbers(name) if name in columns.frame.columns else np.full(len(columns.frame), np.nan)


def _evaluate(
    fitted: Fitted, covariance: Covariance, rows: Rows, critical: float, weights: Array | None
) -> tuple[Array, Array, Array]:
    """Per row of the frame: the table's numbers, the leverage, and whether the row is not estimable."""
    count, null_space = len(rows.columns.frame), fitted.null_space
    results, unfounded = np.empty((len(_COLUMNS) + 1, count)), np.zeros(count, bool)
    if rows.positions is not None:
        results[:] = np.nan
    noise = fitted.dispersion if fitted.family.estimates_dispersion else np.nan
    scale = np.nan if fitted.solution.separated else covariance.scale
    unlink: Callable[[Array], Array] = np.exp if isinstance(fitted.spec.response, Log) else fitted.family.mean
    directions = np.column_stack([fitted.internal, fitted.whitening])

    def work(block: Block) -> None:
        at = block.where if rows.positions is None else rows.positions[block.where]
        with np.errstate(over="ignore", invalid="ignore"):
            products = block.times(directions)
            linear, coordinates = products[:, 0] + fitted.design.response_centre, products[:, 1:]
            results[-1, at] = squares = np.einsum("ij,ij->i", coordinates, coordinates)
            plain = covariance.root is None or fitted.solution.separated
            variance = scale**2 * squares if plain else covariance.standard_errors(coordinates) ** 2
            if null_space.size:
                slack = 1e-5 * (1 + np.sqrt(squares))[:, None] * _null_scale(fitted)
                unfounded[at] = (np.abs(block.times(null_space)) > slack).any(axis=1)
                linear[unfounded[at]] = np.nan
            results[0, at] = unlink(linear)
            own_noise = noise if weights is None else noise / np.where(weights[at] > 0, weights[at], 1)
            for row, spread in ((1, variance), (3, variance + own_noise)):
                margin = critical * np.sqrt(spread)
                results[row, at], results[row + 1, at] = unlink(linear - margin), unlink(linear + margin)

    if rows.n:
        map_blocks(DesignMatrix(fitted.design, rows, with_response=False), work)
    return results[:-1], results[-1], unfounded


def _null_scale(fitted: Fitted) -> Array:
    """How large the terms are that cancel in each redundant column."""
    assert fitted.solution.r is not None
    return np.asarray(np.linalg.norm(fitted.solution.r, axis=0) @ np.abs(fitted.solution.dependence))


def _beyond_fitted_leverage(fitted: Fitted, leverage: Array) -> Array:
    """An unusual combination of values has more leverage than the fitted rows reach."""
    if not fitted.has_inference or fitted.solution.separated or len(fitted.spec.predictors) < 2:
        return np.zeros(len(leverage), bool)
    unweighted = fitted.family.estimates_dispersion and fitted.spec.weights is None
    # The floor keeps every corner of a balanced design ordinary, and usually spares the pass.
    floor = 3 * fitted.solution.df / fitted.matrix.n if unweighted else 0
    if not (leverage > floor).any():
        return np.zeros(len(leverage), bool)
    return np.asarray(leverage > max(floor, fitted.reach * (1 + 1e-6)))


def _conform(fitted: Fitted, new: pd.DataFrame) -> Columns:
    """The new rows, with text in a number or date column parsed, or else missing."""
    columns, known = Columns(new), fitted.matrix.rows.columns
    if absent := [name for name in fitted.spec.predictors if name not in new.columns]:
        raise FitlineError(f"The new rows lack {listed(map(quoted, absent))}, which the model needs.")
    parsed = new.copy(deep=False)
    for name in {column_of(basis.variable) for term in fitted.design.terms for basis in term.bases}:
        series = columns.series(name)
        if not columns.is_numeric(name) and series.dtype.kind != "b":
            text = series.astype(object)
            parsed[name] = (
                pd.to_datetime(text, errors="coerce", format="ISO8601")
                if known.is_date(name)
                else pd.to_numeric(text, errors="coerce")
            )
        elif columns.is_date(name) and not known.is_date(name):
            raise FitlineError(f"{quoted(name)} holds dates in the new rows, but numbers in the fitted ones.")
    return Columns(parsed)


def _refusals(fitted: Fitted, columns: Columns) -> Iterator[_Remarks]:
    for variable in dict.fromkeys(basis.variable for term in fitted.design.terms for basis in term.bases):
        name = column_of(variable)
        if not (finite := np.isfinite(columns.numbers(variable))).all():
            texts = [
                f"{quoted(name)} is missing or not a number.",
                f"{quoted(name)} is zero or less: no logarithm.",
            ]
            yield np.where(finite, -1, np.isfinite(columns.numbers(name))), texts
    for name, known in fitted.design.levels.items():
        codes, levels = columns.categories(name)
        unseen = np.flatnonzero(~pd.Index(levels, dtype=object).isin(known))
        texts = [f"{quoted(name)} is {quoted(levels[at])}, which the model has not seen." for at in unseen]
        lookup = np.full(len(levels) + 1, -1)
        lookup[[*unseen, -1]] = np.arange(len(unseen) + 1)
        if ((remarks := lookup[codes]) >= 0).any():
            yield remarks, [*texts, f"{quoted(name)} is missing."]


def _extrapolations(ranges: Ranges, columns: Columns) -> Iterator[_Remarks]:
    for name, (low, high) in ranges.items():
        values = columns.numbers(name)
        if (outside := (values < low) | (values > high)).any():
            yield _remark(outside, f"Extrapolation: {quoted(name)} is outside the fitted range.")


def _remark(applies: Array, text: str) -> _Remarks:
    return applies.astype(np.int8) - 1, [text]


def _join(remarks: list[_Remarks], count: int) -> "pd.api.extensions.ExtensionArray":
    """Each row's remarks as one text, built once per distinct combination."""
    combination, texts = np.zeros(count, np.int32), [""]
    for codes, options in remarks:
        at = np.flatnonzero(codes >= 0)
        local, pairs = pd.factorize(combination[at].astype(np.intp) * len(options) + codes[at])
        combination[at] = len(texts) + local
        texts += [f"{texts[pair // len(options)]} {options[pair % len(options)]}".lstrip() for pair in pairs]
    return pd.array(texts, dtype="str").take(combination)
