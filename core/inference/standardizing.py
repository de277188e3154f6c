"""Coefficients in standard deviations."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..design.cases import standard_deviation
from ..design.layout import Design, Units, build_design
from ..design.matrix import DesignMatrix
from ..model.fitting import fit_rows
from ..model.model import Model
from ..solvers.blocks import one_blas_thread
from ..solvers.triangular import solve

STANDARDIZED_CONVENTION = (
    "Each number column, and a numeric response, is centred and divided by its standard deviation in the "
    "rows used, after any logarithm and before powers and interactions are formed; categories keep their "
    "codes, and nothing is centred where that would change the fit."
)


@one_blas_thread()
def standardized(model: Model, level: float = 0.95) -> pd.DataFrame:
    """The coefficient table of the same fit under STANDARDIZED_CONVENTION."""
    spec, rows = replace(model.spec, penalty=None), model.matrix.rows
    design = model.design if model.spec.penalty is None else build_design(spec, rows)
    anchored = {name for term in design.terms if term.style == "anchored" for name in term.variables}
    units = {name: _units(model, rows.numbers(name), centred=name not in anchored) for name in design.numbers}
    df = None
    if not model.is_shrunk:
        table = (fit_rows(spec, rows, units=units) if anchored else _in_units(model, units)).coefficients
        df = table["df"].to_numpy() if "df" in table else None
        estimates, errors = table["estimate"].to_numpy(copy=True), table["std_error"].to_numpy()
    else:
        estimates, errors = _rescaled(model, design, units), np.full(design.width, np.nan)
    if model.family.is_quadratic:
        origin, unit = _units(model, model.matrix.observed(), centred=spec.intercept)
        estimates[0] -= origin
        estimates, errors = estimates / unit, errors / unit
    return model.covariance.tests([column.name for column in design.columns], estimates, errors, level, df)


def _in_units(model: Model, units: Units) -> Model:
    """Centred columns are the same in any units, so only the way back to the user's differs."""
    rows = model.matrix.rows
    twin = Model(DesignMatrix(build_design(model.spec, rows, units), rows), model.solution)
    vars(twin).update(whitening=model.whitening, covariance=model.covariance)
    return twin


def _units(model: Model, values: Array, *, centred: bool) -> tuple[float, float]:
    frequencies = model.matrix.frequencies()
    spread = standard_deviation(values, frequencies) if values.max() > values.min() else 1.0
    return float(np.average(values, weights=frequencies)) if centred else 0.0, spread


def _rescaled(model: Model, design: Design, units: Units) -> Array:
    """A refit in other units would be penalised differently, so the same fit is re-expressed instead."""
    internal = solve(design.to_user, model.estimates)
    for term in design.terms:
        if term.style == "anchored":
            internal[term.span] *= math.prod(units[basis.variable][1] for basis in term.bases)
    return np.asarray(build_design(design.spec, model.matrix.rows, units).to_user @ internal)
