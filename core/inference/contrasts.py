"""Differences between two settings of the predictors, worked out on the solver's well-conditioned columns."""

import math
from collections.abc import Mapping

import numpy as np

from ..arrays import Array
from ..design.basis import first_fastest
from ..design.layout import Design
from ..model.model import Model
from ..specs.terms import Variable


def design_row(
    design: Design, numbers: Mapping[Variable, float], shares: Mapping[str, Mapping[str, float]]
) -> Array:
    """The solver's columns at these numbers and this mix of each factor's levels; else 0 and the baseline."""
    row = np.ones(design.width)
    for term in design.terms:
        parts = [basis.values(np.array(numbers.get(basis.variable, 0.0)), term.style) for basis in term.bases]
        values = np.array([math.prod(picks) for picks in first_fastest(parts)]) - (term.shifts or 0)
        for name, coded in term.factors:
            mix = shares.get(name, {design.levels[name][0]: 1})
            values = np.outer([mix.get(level, 0) for level in coded], values).ravel()
        row[term.span.start : term.span.stop] = values
    return row


def estimate_contrasts(model: Model, contrasts: Array) -> tuple[Array, Array]:
    """Estimates and standard errors, one a row; NaN where the data do not determine the answer."""
    directions = model.dependencies
    free = np.abs(contrasts @ directions) > 1e-6 * (np.abs(contrasts) @ np.abs(directions))
    unknown = free.any(axis=1) | model.diverges(contrasts)
    errors = model.covariance.standard_errors(contrasts @ model.whitening)
    return np.where(unknown, np.nan, contrasts @ model.internal), np.where(unknown, np.nan, errors)
