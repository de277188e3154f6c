"""Differences between two settings of the predictors, worked out on the solver's well-conditioned columns."""

import numpy as np
import pandas as pd

from ..arrays import Array
from ..model.model import Model


def estimate_contrasts(model: Model, contrasts: Array) -> tuple[Array, Array]:
    """Estimates and standard errors, one a row; NaN where the data do not determine the answer."""
    directions = model.dependencies
    free = np.abs(contrasts @ directions) > 1e-6 * (np.abs(contrasts) @ np.abs(directions))
    unknown = free.any(axis=1) | model.diverges(contrasts)
    errors = model.covariance.standard_errors(contrasts @ model.whitening)
    return np.where(unknown, np.nan, contrasts @ model.internal), np.where(unknown, np.nan, errors)


def contrast_tests(
    model: Model, names: object, contrasts: Array, level: float, shift: Array | float = 0.0
) -> pd.DataFrame:
    """The coefficient table's columns, with `shift` added to each estimate."""
    estimates, errors = estimate_contrasts(model, contrasts)
    return model.covariance.tests(names, estimates + shift, errors, level, contrast_df(model, contrasts))


def contrast_df(model: Model, contrasts: Array) -> Array | float:
    """Of each contrast's t."""
    covariance = model.covariance
    return (
        covariance.df if covariance.satterthwaite is None else covariance.df_of(contrasts @ model.whitening)
    )
