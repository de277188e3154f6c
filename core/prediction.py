"""Predictions for new rows, with intervals and a reason wherever one is missing or doubtful."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from .covariance import Covariance
from .fitted import Fitted
from .matrix import DesignMatrix
from .messages import FitlineError, listed, quoted
from .rows import Columns, Rows
from .solvers.blocks import Array, Block, map_blocks
from .terms import Log, Variable, column_of

Ranges = dict[Variable, tuple[float, float]]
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
    linear, error, leverage, unfounded = _evaluate(fitted, covariance, rows)

    unfounded = unfounded == 1
    linear[unfounded] = np.nan
    refusals.append(_remark(unfounded, "No fitted row is like this one, so the model cannot tell."))
    if not any((codes >= 0).all() for codes, _ in warnings):
        inside = ~np.logical_or.reduce([unfounded, *(codes >= 0 for codes, _ in warnings)])
        unusual = inside & _beyond_fitted_leverage(fitted, leverage)
        warnings.append(
            _remark(unusual, "Extrapolation: this combination of values is unlike any fitted row.")
        )

    noise = np.full(len(new), fitted.dispersion if fitted.family.estimates_dispersion else np.nan)
    if fitted.spec.weights is not None and fitted.family.estimates_dispersion:
        weights = np.full(len(new), np.nan)
        if fitted.spec.weights in new.columns:
            weights = columns.numbers(fitted.spec.weights)
        noise /= np.where(weights > 0, weights, 1)
        warnings.append(_remark(~(weights > 0), "The prediction interval assumes a weight of 1."))
    confidence, prediction = critical * error, critical * np.sqrt(error**2 + noise)
    unlink: Callable[[Array], Array] = np.exp if isinstance(fitted.spec.response, Log) else fitted.family.mean
    with np.errstate(over="ignore", invalid="ignore"):
        table = {
            "estimate": unlink(linear),
            "conf_low": unlink(linear - confidence),
            "conf_high": unlink(linear + confidence),
            "pred_low": unlink(linear - prediction),
            "pred_high": unlink(linear + prediction),
        }
    return pd.DataFrame({**table, "note": _join(refusals + warnings, len(new))}, index=new.index, copy=False)


def _evaluate(fitted: Fitted, covariance: Covariance, rows: Rows) -> Array:
    """Per row of the frame: linear predictor, its standard error, leverage, and 1 if not estimable."""
    results = np.full((4, len(rows.columns.frame)), np.nan)
    null_space = fitted.null_space

    def work(block: Block) -> None:
        at = block.where if rows.positions is None else rows.positions[block.where]
        with np.errstate(over="ignore", invalid="ignore"):
            coordinates = block.times(fitted.whitening)
            squares = np.einsum("ij,ij->i", coordinates, coordinates)
            plain = covariance.root is None
            results[0, at] = block.times(fitted.internal) + fitted.design.response_centre
            results[1, at] = (
                covariance.scale * np.sqrt(squares) if plain else covariance.standard_errors(coordinates)
            )
            results[2, at] = squares
            if null_space.size:
                slack = 1e-5 * (1 + np.sqrt(squares))[:, None] * _null_scale(fitted)
                results[3, at] = (np.abs(block.times(null_space)) > slack).any(axis=1)

    if rows.n:
        map_blocks(DesignMatrix(fitted.design, rows, with_response=False), work)
    if fitted.solution.separated:
        results[1] = np.nan
    return results


def _null_scale(fitted: Fitted) -> Array:
    """How large the terms are that cancel in each redundant column."""
    assert fitted.solution.r is not None
    return np.asarray(np.linalg.norm(fitted.solution.r, axis=0) @ np.abs(fitted.solution.dependence))


def _beyond_fitted_leverage(fitted: Fitted, leverage: Array) -> Array:
    """JMP's rule for an unusual combination: more leverage than any fitted row has."""
    if not fitted.has_inference or fitted.solution.separated:
        return np.zeros(len(leverage), bool)
    unweighted = fitted.family.estimates_dispersion and fitted.spec.weights is None
    # The floor keeps every corner of a balanced design ordinary, and usually spares the pass.
    floor = 3 * fitted.solution.df / fitted.matrix.n if unweighted else 0
    if not (leverage > floor).any():
        return np.zeros(len(leverage), bool)
    return np.asarray(leverage > max(floor, fitted.farthest_row * (1 + 1e-6)))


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
    combination, texts = np.zeros(count, np.intp), [""]
    for codes, options in remarks:
        at = np.flatnonzero(codes >= 0)
        local, pairs = pd.factorize(combination[at] * len(options) + codes[at])
        combination[at] = len(texts) + local
        texts += [f"{texts[pair // len(options)]} {options[pair % len(options)]}".lstrip() for pair in pairs]
    return pd.array(texts, dtype="str").take(combination)
